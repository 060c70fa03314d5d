package redact

import (
	"bytes"
	"io"
	"math"
)

// undecided is the end of a match that depends on text which has not come yet.
const undecided = math.MaxInt

// longestEscape is the size of a surrogate pair in JSON inside JSON.
const longestEscape = 16

// cutEscape reports whether text, which is not empty, could be an escape that lacks its end.
func cutEscape(text []byte) bool {
	return len(text) < longestEscape && escapes(text[0]) && !bytes.ContainsAny(text, " \t\r\n\",;}]")
}

// Reader returns from's text with each secret masked, wherever the reads divide it. It
// holds back only an end that could be the start of a secret, so a stream keeps flowing.
func (r *Redactor) Reader(from io.Reader) io.Reader {
	if r == nil {
		return from
	}
	return &reader{redactor: r, from: from}
}

type reader struct {
	redactor *Redactor
	from     io.Reader
	// ready and held are parts of text, unless a secret was masked.
	text, ready, held []byte
	err               error
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.from.Read(p)
		r.text = append(append(r.text[:0], r.held...), p[:n]...)
		// After a failure what is held is dropped, since it may be most of a secret.
		r.ready, r.held = r.redactor.scan(r.text, r.err != io.EOF) //nolint:errorlint // one that wraps it is a failure
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

// TrimUnfinished returns text that broke off, without an end that could be the start of a secret.
func (r *Redactor) TrimUnfinished(text []byte) []byte {
	if r == nil {
		return text
	}
	_, rest := r.scan(text, true)
	// Many lines end in the first character of some secret's base64. So few tell nothing, and the line is whole.
	if len(rest) <= shortestBase64 && bytes.HasSuffix(rest, []byte("\n")) {
		return text
	}
	return text[:len(text)-len(rest)]
}
