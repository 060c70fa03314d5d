package output

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out the characters that would control a terminal, or reorder
// what it shows, so that a description's text stays text.
func Printable(text string) string {
	steers := func(r rune) bool {
		if r == '\n' || r == '\t' {
			return false
		}
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError
	}
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if steers(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// OneLine is Printable for text that must not start lines of its own.
func OneLine(text string) string { return Printable(strings.Join(strings.Fields(text), " ")) }

// Clip keeps the whole characters among the first most bytes of text, and marks the cut.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Abridge is Clip that also gives the size of a text that it cuts, followed by unit.
func Abridge(text string, most int, unit string) string {
	if len(text) <= most {
		return text
	}
	return Clip(text, most) + " (" + strconv.Itoa(len(text)) + " " + unit + ")"
}
