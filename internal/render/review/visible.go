package review

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// blanks are the characters that Unicode counts as graphic and not ignorable, but that fonts draw as nothing.
const blanks = "\u2800" + // braille pattern blank
	"\ufffc" + // object replacement character
	"\U00013441\U00013442" + // Egyptian hieroglyphs full blank and half blank
	"\U00016fe4" + // Khitan small script filler
	"\U0001d159" // musical symbol null notehead

// Visible spells out, as JSON would, each character that a program reads but that a screen hides, draws as
// a plain space or reorders text by. Spaces, tabs and line breaks (LF or CR LF) stay as they are.
func Visible(text string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if !isHidden(r) || strings.HasPrefix(text[i:], "\r\n") {
			continue
		}
		out.WriteString(text[copied:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
		copied = i + len(string(r))
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

func isHidden(r rune) bool {
	if r <= '~' {
		return r < ' ' && r != '\n' && r != '\t'
	}
	// This covers controls, format characters, unusual spaces, and private or unassigned code points.
	if !unicode.IsPrint(r) {
		return true
	}
	// With the format characters, these two tables make up Default_Ignorable_Code_Point.
	if unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return true
	}
	return strings.ContainsRune(blanks, r)
}
