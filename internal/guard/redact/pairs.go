package redact

// A pairFilter passes over the places where no needle can start, judging by two bytes. Most text has many of
// a needle's first byte, and to stop at each would take most of the time.
//
// A pair may start a needle if the entries of its two bytes have a bit in common. Needles share the bits.
type pairFilter struct{ first, second [256]uint32 }

// anySecond is the bit of a first byte that any byte may follow.
const anySecond = 1

func (f *pairFilter) fill(needles []needle) {
	for c := range 256 {
		f.second[c] = anySecond
		if escapes(byte(c)) { // It may stand for anything.
			f.first[c] = anySecond
			f.second[c] = ^uint32(0)
		}
		if breaksLine(byte(c)) { // Base64 may go on after it.
			f.second[c] = ^uint32(0)
		}
	}
	for i, n := range needles {
		if len(n.text) == 1 {
			f.first[n.text[0]] |= anySecond
			continue
		}
		bit := uint32(2) << (i % 31)
		f.first[n.text[0]] |= bit
		f.second[n.text[1]] |= bit
	}
}

// next returns the first place from i on where a needle may start. The last byte is always such a place.
func (f *pairFilter) next(text []byte, i int) int {
	for ; i+1 < len(text); i++ {
		if f.first[text[i]]&f.second[text[i+1]] != 0 {
			break
		}
	}
	return i
}
