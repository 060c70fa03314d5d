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
	"golang.org/x/text/transform"
)

// Body applies hide to a body, and to the text that it spells in its declared charset.
// A body that hides a secret behind its charset comes back in UTF-8, with a content type that says so.
func Body(contentType string, body []byte, hide func([]byte) []byte) (string, []byte) {
	text, decoded := Decode(contentType, body)
	if !decoded {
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
	label := declaredCharset(contentType, body)
	if label == "" {
		return body, false
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return body, false
	}
	name, _ := htmlindex.Name(charset) // It came from the index.
	switch name {
	case "utf-8", "replacement":
		return body, false
	case "utf-16le", "utf-16be", "iso-2022-jp":
		// These often pass for UTF-8.
	default:
		// Text in the others almost never does, and many servers label UTF-8 with their default charset.
		if utf8.Valid(body) {
			return body, false
		}
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), body)
	if err != nil {
		return body, false
	}
	return text, true
}

// declaredCharset returns what the content type says, or else a byte order mark or an XML declaration.
func declaredCharset(contentType string, body []byte) string {
	_, parameters, _ := mime.ParseMediaType(contentType) // One that cannot be read declares nothing.
	switch {
	case parameters["charset"] != "":
		return parameters["charset"]
	case bytes.HasPrefix(body, []byte("\xff\xfe")), bytes.HasPrefix(body, []byte("\xfe\xff")):
		return "utf-16"
	case !bytes.HasPrefix(body, []byte("<?xml")):
		return ""
	}
	declared := ""
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(label string, _ io.Reader) (io.Reader, error) {
		declared = label
		return nil, errors.ErrUnsupported
	}
	_, _ = decoder.RawToken() // Only the declaration is wanted.
	return declared
}
