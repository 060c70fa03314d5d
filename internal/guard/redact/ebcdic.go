package redact

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// xmlInEBCDIC is "<?xm", which every EBCDIC code page writes alike.
const xmlInEBCDIC = "\x4c\x6f\xa7\x94"

// isEBCDIC reports whether a label may name one of the code pages of IBM's mainframes.
func isEBCDIC(label string) bool {
	return (strings.Contains(label, "ebcdic") || pageNumber(label) != "") && standardName(label) == ""
}

// pageNumber returns the "37" of a label such as ibm037, ibm-37 or cp037, and "" for any other kind of label.
func pageNumber(label string) string {
	for _, maker := range [...]string{"ibm", "x-ibm", "csibm", "cp", "ccsid"} {
		if number, found := strings.CutPrefix(label, maker); found {
			return strings.TrimLeft(number, "-_0")
		}
	}
	return ""
}

// ebcdicPage returns nil unless a label names an EBCDIC code page that can be decoded.
func ebcdicPage(label string) encoding.Encoding {
	number := pageNumber(label)
	switch {
	case number == "37", slices.Contains([]string{"ebcdic-cp-us", "ebcdic-cp-ca"}, label):
		return charmap.CodePage037
	case number == "1047":
		return charmap.CodePage1047
	case number == "1140":
		return charmap.CodePage1140
	}
	return nil
}

// hideInEBCDIC applies hide to a body in any other code page, and leaves it in that one. It is read as page 37,
// with which the others share their letters, their digits and most punctuation, and which maps every byte.
func hideInEBCDIC(body []byte, hide func([]byte) []byte) []byte {
	text, _ := charmap.CodePage037.NewDecoder().Bytes(body) // Every byte is a character.
	clean := hide(text)
	if bytes.Equal(clean, text) {
		return body
	}
	encoder := encoding.ReplaceUnsupported(charmap.CodePage037.NewEncoder())
	body, _ = encoder.Bytes(clean) // What it cannot write is replaced.
	return body
}
