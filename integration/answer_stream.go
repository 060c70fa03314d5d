package integration

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
)

// unfinished returns the outcome of an answer whose body broke off, for this cause, after the bytes that were received.
//
// A stream has no end of its own to wait for, so the time limit is a read's ordinary end. Every other
// case is a failure, which keeps the stream's whole items, since they may be all that tells what a write did.
func (s *sender) unfinished(ctx context.Context, resp *http.Response, received []byte, cause error) (*Answer, error) {
	lost := fmt.Errorf("the API answered %d, but the answer's body was lost: %w", resp.StatusCode, cause)
	// A body of a stated length is a document, whatever its type.
	if resp.StatusCode/100 != 2 || resp.ContentLength >= 0 {
		return nil, s.noAnswer(ctx, lost, true)
	}
	whole, isStream := wholeItems(resp.Header.Get("Content-Type"), s.redactor.TrimUnfinished(received))
	timedOut := errors.Is(context.Cause(ctx), errTooSlow)
	isStream = isStream || len(bytes.TrimSpace(received)) == 0 && asksForStream(resp.Request)
	if !isStream || len(whole) == 0 && !timedOut {
		return nil, s.noAnswer(ctx, lost, true)
	}

	where := "where it broke off"
	switch {
	case timedOut:
		where = fmt.Sprintf("at the call limit of %s", s.limits.Call)
	case errors.Is(cause, egress.ErrTooLarge):
		where = fmt.Sprintf("at the answer limit of %d bytes", s.limits.Answer)
	}
	answer := s.newAnswer(resp, whole)
	answer.Cut = "The stream was cut " + where + ". The answer holds only the items that had arrived whole."
	if timedOut && s.tool.ReadOnly {
		return answer, nil
	}
	return answer, s.noAnswer(ctx, lost, true)
}

// asksForStream reports whether a request watches or follows something. Until an item arrives, nothing
// else tells a quiet stream of plain JSON or text from a server that has stalled.
func asksForStream(req *http.Request) bool {
	if req == nil { // A program's own transport may leave it out.
		return false
	}
	query := req.URL.Query()
	for _, word := range [...]string{"watch", "follow", "stream"} {
		if value := query.Get(word); value == "true" || value == "1" {
			return true
		}
	}
	return slices.Contains(strings.Split(req.URL.Path, "/"), "watch")
}

// wholeItems returns the events, lines or JSON values at the start of an unfinished body.
// Under a media type that also serves for documents, only a whole item shows that the body is a stream.
func wholeItems(contentType string, body []byte) (whole []byte, isStream bool) {
	mediaType := wire.Essence(contentType)
	_, subtype, _ := strings.Cut(mediaType, "/")
	switch strings.TrimPrefix(subtype, "x-") {
	case "event-stream":
		return wholeEvents(body), true
	case "ndjson", "jsonl", "jsonlines", "json-lines", "stream+json":
		return wholeLines(body), true
	}
	switch {
	case strings.HasSuffix(mediaType, "json-seq"):
		return wholeRecords(body), true
	case mediaType == "", subtype == "json", strings.HasSuffix(subtype, "+json"):
		whole, _ = wholeValues(body)
		return whole, len(whole) > 0 || strings.Contains(contentType, "stream=")
	case mediaType == "text/plain":
		whole = wholeLines(body)
		return whole, len(whole) > 0
	}
	return nil, false
}

// wholeLines keeps to whole values if the body is JSON, since the first lines of a value are no use.
func wholeLines(body []byte) []byte {
	if values, isJSON := wholeValues(body); isJSON {
		return values
	}
	return body[:bytes.LastIndexByte(body, '\n')+1]
}

// wholeEvents ends at the last empty line. In server-sent events a line ends with CRLF, LF or CR.
func wholeEvents(body []byte) []byte {
	end := 0
	for _, twoEndings := range []string{"\n\n", "\n\r", "\r\r", "\n\r\n", "\r\r\n"} {
		if i := bytes.LastIndex(body, []byte(twoEndings)); i >= 0 {
			end = max(end, i+len(twoEndings))
		}
	}
	return body[:end]
}

// wholeRecords reads a sequence as in RFC 7464, where a separator comes before each JSON value.
func wholeRecords(body []byte) []byte {
	start := bytes.LastIndexByte(body, 0x1e)
	last := body[start+1:]
	if bytes.HasSuffix(last, []byte("\n")) && jsontext.Value(last).IsValid() {
		return body
	}
	return body[:max(start, 0)]
}

// wholeValues returns the JSON values at the start of body, with the last one's line ending.
// It returns none if the rest is not the start of another.
func wholeValues(body []byte) (whole []byte, isJSON bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	end := 0
	for {
		value, err := decoder.ReadValue()
		next := int(decoder.InputOffset())
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return body[:end], true
		case err != nil:
			return nil, false
		case value.Kind() == '0' && next == len(body):
			return body[:end], true // More digits may have followed.
		}
		rest := bytes.TrimLeft(body[next:], "\r\n")
		end = len(body) - len(rest)
	}
}
