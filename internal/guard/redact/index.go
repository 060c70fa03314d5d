package redact

// Up to fewNeedles, trying each costs less than an index. One has keys of up to longestLead bytes.
const fewNeedles, longestLead = 32, 4

// index keeps the cost of a text from growing with the number of secrets.
func (r *Redactor) index() {
	if len(r.needles) <= fewNeedles {
		return
	}
	r.byLead, r.lead = map[string][]needle{}, min(longestLead, len(r.needles[len(r.needles)-1].text))
	for _, n := range r.needles {
		for size := 1; size <= r.lead; size++ {
			r.byLead[n.text[:size]] = append(r.byLead[n.text[:size]], n)
		}
	}
}

// candidates returns, the longest first, at least the needles that text starts by spelling.
func (r *Redactor) candidates(text []byte, more bool) []needle {
	if r.byLead == nil || more && cutEscape(text) {
		return r.needles
	}
	plain := 0
	for plain < min(r.lead, len(text)) && !escapes(text[plain]) {
		plain++
	}
	if plain > 0 {
		return r.byLead[string(text[:plain])]
	}
	// An escape may stand for itself, or for what it decodes to once or twice.
	found := r.byLead[string(text[:1])]
	for _, twice := range [...]bool{false, true} {
		if decoded, size := unescape(text, twice); size > 0 && decoded != "" && r.starts[decoded[0]] {
			if found != nil {
				return r.needles
			}
			found = r.byLead[decoded[:1]]
		}
	}
	return found
}
