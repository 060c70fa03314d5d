package integration

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// Answer is what an API said, with secrets redacted.
type Answer struct {
	// Status is 0 for an MCP tool, and for an action of the embedding program's.
	Status      int    `json:"status,omitzero"`
	ContentType string `json:"contentType,omitempty"`
	// Header holds those that help with the next call: paging, limits, Location and ETag.
	Header http.Header `json:"header,omitempty"`
	// Body is the answer's own bytes, so its numbers are exact.
	Body []byte `json:"body,omitempty"`
}

var binaryType = regexp.MustCompile(`^(image|audio|video|font|model)/|octet-stream|pdf|zip|protobuf|msgpack|cbor`)

// IsText reports whether Body can be shown as it is. Anything else is a file.
func (a *Answer) IsText() bool {
	if len(a.Body) == 0 {
		return true
	}
	mediaType := wire.Essence(a.ContentType)
	labelledText := strings.HasSuffix(mediaType, "+xml") || strings.HasSuffix(mediaType, "+json")
	if binaryType.MatchString(mediaType) && !labelledText {
		return false
	}
	return utf8.Valid(a.Body) && bytes.IndexByte(a.Body, 0) < 0
}

// usefulHeaders returns those that help with the next call. The rest may hold a cookie or a fresh token.
func usefulHeaders(all http.Header) http.Header {
	var kept http.Header
	for name, values := range all {
		if !isUsefulHeader(name) {
			continue
		}
		if kept == nil {
			kept = http.Header{}
		}
		kept[name] = values
	}
	return kept
}

func isUsefulHeader(name string) bool {
	for word := range strings.SplitSeq(strings.ToLower(name), "-") {
		switch word {
		case "link", "location", "etag", "retry", "modified", "range", "disposition", "deprecation", "sunset",
			"page", "pages", "pagination", "paging", "cursor", "next", "prev", "continuation",
			"total", "count", "offset", "limit", "ratelimit":
			return true
		}
	}
	return name == "Allow" || strings.HasSuffix(name, "Request-Id")
}

func (a *Answer) redact(r *redact.Redactor) {
	if a == nil || r == nil {
		return
	}
	a.Body = r.Bytes(a.Body)
	a.ContentType = r.String(a.ContentType)
	if a.Header == nil {
		return
	}
	clean := make(http.Header, len(a.Header))
	for name, values := range a.Header {
		name = r.String(name)
		for _, value := range values {
			clean[name] = append(clean[name], r.String(value))
		}
	}
	a.Header = clean
}

// APIError says that the API got the call and refused it: by a status outside
// 2xx, GraphQL's errors or MCP's isError.
type APIError struct {
	// Answer is all that the API said.
	Answer *Answer
	// Message says so in a line or two.
	Message string
}

func (e *APIError) Error() string { return e.Message }

// maxQuoted is how much of a refusal's body its message holds.
const maxQuoted = 2000

// newAPIError returns the error for an answer that has been redacted. The message is the summary and the body's start.
func newAPIError(a *Answer, summary string) *APIError {
	message := summary
	quoted := strings.TrimSpace(string(a.Body[:min(len(a.Body), maxQuoted)]))
	switch {
	case !a.IsText():
		message += fmt.Sprintf(", with %d bytes that are not text", len(a.Body))
	case len(a.Body) > maxQuoted:
		message += ": " + strings.ToValidUTF8(quoted, "") + "…"
	case quoted != "":
		message += ": " + quoted
	}
	return &APIError{Answer: a, Message: message}
}
