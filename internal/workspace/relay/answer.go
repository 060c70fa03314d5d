package relay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// redacted returns an answer that spells no secret. One of a stated length is read whole, so that it keeps
// a length and a failure can be explained, and so is one in a charset such as UTF-16.
// Any other is redacted as it streams.
func redacted(resp *http.Response, keys []Key, redactor *redact.Redactor) (*http.Response, error) {
	out := &http.Response{
		StatusCode:    resp.StatusCode,
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        redactedHeader(resp.Header, keys, redactor),
		Request:       &http.Request{Method: resp.Request.Method},
		ContentLength: resp.ContentLength,
		Body:          resp.Body,
	}
	if resp.Request.Method == http.MethodHead {
		if resp.Header.Get("Content-Encoding") != "" {
			out.ContentLength = -1
		}
		return out, nil
	}
	switch {
	case resp.StatusCode == http.StatusSwitchingProtocols:
		return nil, errors.New("the answer changes the protocol, and could not be redacted")
	case isByteRange(resp):
		return nil, errors.New("the answer is a range of bytes, and could not be redacted")
	case resp.ContentLength > api.MaxRelayed:
		return nil, answerTooLarge()
	}
	coding := strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ", "))
	plain := &decoder{from: resp.Body, coding: coding}
	if plain.opener() == nil {
		return nil, fmt.Errorf("the answer is encoded as %q, which was not asked for and could not be redacted", coding)
	}
	contentType := out.Header.Get("Content-Type")
	if resp.ContentLength < 0 && redact.KeepsASCII(contentType, nil) {
		out.TransferEncoding = []string{"chunked"}
		out.Body = body{Reader: &stream{from: plain, contentType: contentType, redactor: redactor}, Closer: resp.Body}
		return out, nil
	}
	var whole []byte
	if resp.ContentLength != 0 {
		var err error
		whole, err = io.ReadAll(plain)
		if err != nil {
			return nil, err
		}
	}
	relabelled, whole := redact.Body(contentType, whole, redactor.Bytes)
	if relabelled != contentType {
		out.Header.Set("Content-Type", relabelled)
	}
	out.ContentLength = int64(len(whole))
	out.Body = body{Reader: bytes.NewReader(whole), Closer: resp.Body}
	return out, nil
}

// A stream redacts a body as it arrives. If its first bytes show a charset such as UTF-16, it is read whole.
type stream struct {
	from        io.Reader
	contentType string
	redactor    *redact.Redactor
	clean       io.Reader
}

func (s *stream) Read(p []byte) (int, error) {
	if s.clean == nil {
		if err := s.open(); err != nil {
			return 0, err
		}
	}
	return s.clean.Read(p)
}

func (s *stream) open() error {
	const markSize = 2 // To wait for more could hold back a short first event.
	buffered := bufio.NewReader(s.from)
	if _, err := buffered.Peek(markSize); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	start, _ := buffered.Peek(buffered.Buffered()) // They are there already.
	if redact.KeepsASCII(s.contentType, start) {
		s.clean = s.redactor.Reader(buffered)
		return nil
	}
	whole, err := io.ReadAll(buffered)
	if err != nil {
		return err
	}
	_, whole = redact.Body(s.contentType, whole, s.redactor.Bytes)
	s.clean = bytes.NewReader(whole)
	return nil
}

func isByteRange(resp *http.Response) bool {
	if resp.StatusCode != http.StatusPartialContent {
		return false
	}
	return countsBytes(resp.Header.Get("Content-Range")) ||
		strings.Contains(resp.Header.Get("Content-Type"), "byteranges")
}

type body struct {
	io.Reader
	io.Closer
}

func answerTooLarge() error {
	return api.Errorf(api.OverLimit, "the answer is past the limit of %d MiB", api.MaxRelayed>>20)
}

func redactedHeader(header http.Header, keys []Key, redactor *redact.Redactor) http.Header {
	clean := http.Header{}
	for name, values := range header {
		for _, value := range values {
			for _, key := range keys {
				// The server may follow a link that repeats its query.
				if name == "Location" || name == "Link" {
					value = strings.ReplaceAll(value, "="+key.escaped(), "="+key.StandIn)
				}
			}
			clean.Add(name, redactor.String(value))
		}
		for _, key := range keys {
			if strings.Contains(strings.ToLower(name), strings.ToLower(key.Value)) { // net/http has changed its case.
				clean.Del(name)
			}
		}
	}
	dropHopHeaders(clean)
	// These describe the bytes that came, or offer ways around the proxy.
	stale := [...]string{
		"Content-Encoding", "Content-Length", "Content-Md5", "Content-Digest", "Repr-Digest", "Digest",
		"Accept-Ranges", "Alt-Svc",
	}
	for _, name := range stale {
		clean.Del(name)
	}
	return clean
}

// A decoder undoes a body's coding, within the limit. It starts at the first read,
// so that a stream's headers need not wait for its first event.
type decoder struct {
	from   io.Reader
	coding string
	plain  io.Reader
	size   int
}

// opener returns nil for a coding that it does not know.
func (d *decoder) opener() func() (io.Reader, error) {
	switch d.coding {
	case "", "identity":
		return func() (io.Reader, error) { return d.from, nil }
	case "gzip", "x-gzip":
		return func() (io.Reader, error) { return gzip.NewReader(d.from) }
	case "deflate":
		return func() (io.Reader, error) { return zlib.NewReader(d.from) }
	}
	return nil
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.plain == nil {
		plain, err := d.opener()()
		if err != nil {
			return 0, err
		}
		d.plain = plain
	}
	n, err := d.plain.Read(p)
	d.size += n
	if d.size > api.MaxRelayed {
		return 0, answerTooLarge()
	}
	return n, err
}
