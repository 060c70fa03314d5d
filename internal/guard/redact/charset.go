package redact

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Body applies hide to a body, and to the text that it spells in its declared charset.
// A body that hides a secret behind its charset comes back in UTF-8, with a content type that says so.
func Body(contentType string, body []byte, hide func([]byte) []byte) (string, []byte) {
	text, decoded := Decode(contentType, body)
	if !decoded {
		if isEBCDIC(declaredCharset(contentType, body)) {
			body = hideInEBCDIC(body, hide)
		}
		return contentType, hide(body)
	}
	clean := hide(text)
	if bytes.Equal(clean, text) {
		return contentType, hide(body) // The declaration may be wrong.
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return mediaType + "; charset=utf-8", clean
}

// Decode returns a body in UTF-8, if it is declared to be in another charset. Otherwise it returns the body
// itself, and false. It is here so that the text which is shown is always the text in which secrets were sought.
func Decode(contentType string, body []byte) (text []byte, decoded bool) {
	decoder := decoderFor(declaredCharset(contentType, body), body)
	if decoder == nil {
		return body, false
	}
	text, _, err := transform.Bytes(decoder, body)
	if err != nil {
		return body, false
	}
	return text, true
}

// KeepsASCII reports whether a body that starts so writes ASCII as ASCII does, by what it declares.
// In one that does not, only [Body] finds a secret.
func KeepsASCII(contentType string, start []byte) bool {
	label := declaredCharset(contentType, start)
	isWide := strings.HasPrefix(label, "utf-32") || strings.HasPrefix(standardName(label), "utf-16")
	return !isWide && !isEBCDIC(label)
}

// standardName returns the name that browsers have for a charset, or "" if they do not know it.
func standardName(label string) string {
	charset, err := htmlindex.Get(label)
	if err != nil {
		return ""
	}
	name, _ := htmlindex.Name(charset) // It came from the index.
	return name
}

// decoderFor returns nil if the charset is UTF-8 or unknown, or if the body is in UTF-8 in spite of it.
func decoderFor(label string, body []byte) transform.Transformer {
	if label == "utf-16" || label == "utf-32" {
		// With no byte order mark, the zero of a first character such as "{" tells the order.
		if bytes.HasPrefix(body, []byte{0}) {
			label += "be"
		} else {
			label += "le"
		}
	}
	switch label {
	case "":
		return nil
	case "utf-32be":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM).NewDecoder()
	case "utf-32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		charset = ebcdicPage(label)
	}
	if charset == nil {
		return nil
	}
	switch standardName(label) {
	case "utf-8", "replacement":
		return nil
	case "iso-2022-jp":
		// It always passes for UTF-8.
	case "utf-16le", "utf-16be":
		// These often do too. But .NET declares UTF-16 in XML that it then sends in UTF-8.
		if isMarkupInUTF8(body) {
			return nil
		}
	default:
		// Text in the others almost never does, and many servers label UTF-8 with their default charset.
		if utf8.Valid(body) {
			return nil
		}
	}
	return unicode.BOMOverride(charset.NewDecoder())
}

// isMarkupInUTF8 finds XML and JSON that are not in UTF-16, where their punctuation would come with zeros.
func isMarkupInUTF8(body []byte) bool {
	return bytes.IndexAny(body, "<{[") == 0 && bytes.IndexByte(body, 0) < 0 && utf8.Valid(body)
}

// declaredCharset returns, in lower case, what a byte order mark says, or else the content type or the body's start.
// The mark comes first, as in a browser, since servers label each file of text with their default charset.
func declaredCharset(contentType string, body []byte) string {
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // One that cannot be read declares nothing.
	switch {
	case bytes.HasPrefix(body, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(body, []byte("\x00\x00\xfe\xff")):
		return "utf-32"
	case bytes.HasPrefix(body, []byte("\xff\xfe")), bytes.HasPrefix(body, []byte("\xfe\xff")):
		return "utf-16"
	case parameters["charset"] != "":
		return strings.ToLower(parameters["charset"])
	case bytes.HasPrefix(body, []byte("<?xml")):
		return strings.ToLower(xmlEncoding(body))
	case bytes.HasPrefix(body, []byte(xmlInEBCDIC)):
		return "ebcdic"
	case strings.HasSuffix(mediaType, "json"), strings.HasSuffix(mediaType, "xml"):
		return charsetOfMarkup(body)
	}
	return ""
}

// charsetOfMarkup tells UTF-16 and UTF-32 by the zeros around the character that opens JSON or XML.
func charsetOfMarkup(body []byte) string {
	opens := func(size int) bool {
		character := bytes.Trim(body[:min(size, len(body))], "\x00")
		return len(body) >= size && len(character) == 1 && bytes.ContainsAny(character, `{["<`)
	}
	switch {
	case opens(4):
		return "utf-32"
	case opens(2):
		return "utf-16"
	}
	return ""
}

// xmlEncoding returns the encoding that an XML declaration names.
func xmlEncoding(body []byte) string {
	declared := ""
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(label string, _ io.Reader) (io.Reader, error) {
		declared = label
		return nil, errors.ErrUnsupported
	}
	_, _ = decoder.RawToken() // Only the declaration is wanted.
	return declared
}
