package redact

const (
	// fewNeedles is the most needles for which trying each costs less than an index.
	fewNeedles = 32
	// longestPrefix is the size of the index's longest keys.
	longestPrefix = 4
)

// index keeps the cost of a text from growing with the number of secrets.
func (r *Redactor) index() {
	if len(r.needles) <= fewNeedles {
		return
	}
	shortest := r.needles[len(r.needles)-1]
	r.byPrefix = map[string][]needle{}
	r.prefixSize = min(longestPrefix, len(shortest.text))
	for _, n := range r.needles {
		for size := 1; size <= r.prefixSize; size++ {
			r.byPrefix[n.text[:size]] = append(r.byPrefix[n.text[:size]], n)
		}
	}
}

// candidates returns, the longest first, at least the needles that text starts by spelling.
func (r *Redactor) candidates(text []byte, more bool) []needle {
	if r.byPrefix == nil || more && cutEscape(text) {
		return r.needles
	}
	plain := 0
	for plain < min(r.prefixSize, len(text)) && !escapes(text[plain]) && !breaksLine(text[plain]) {
		plain++
	}
	if plain > 0 {
		return r.byPrefix[string(text[:plain])]
	}
	// An escape may stand for itself, or for what it decodes to once or twice.
	found := r.byPrefix[string(text[:1])]
	for _, twice := range [...]bool{false, true} {
		decoded, size := unescape(text, twice)
		if size > 0 && decoded != "" && r.starts[decoded[0]] {
			if found != nil {
				return r.needles
			}
			found = r.byPrefix[decoded[:1]]
		}
	}
	return found
}
