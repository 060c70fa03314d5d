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
	mediaType := wire.Essence(a.ContentType)
	labelledBinary := binaryType.MatchString(mediaType) && !strings.HasSuffix(mediaType, "+xml") && !strings.HasSuffix(mediaType, "+json")
	return len(a.Body) == 0 || !labelledBinary && utf8.Valid(a.Body) && bytes.IndexByte(a.Body, 0) < 0
}

// usefulHeaders picks by name, since the rest may hold a cookie or a fresh token.
func usefulHeaders(all http.Header) http.Header {
	var kept http.Header
	for name, values := range all {
		useful := false
		for word := range strings.SplitSeq(strings.ToLower(name), "-") {
			switch word {
			case "link", "location", "etag", "retry", "modified", "range", "disposition", "page", "pages", "pagination", "paging",
				"cursor", "next", "prev", "total", "count", "offset", "limit", "ratelimit", "continuation", "deprecation", "sunset":
				useful = true
			}
		}
		if useful || name == "Allow" || strings.HasSuffix(name, "Request-Id") {
			if kept == nil {
				kept = http.Header{}
			}
			kept[name] = values
		}
	}
	return kept
}

func (a *Answer) redact(r *redact.Redactor) {
	if a == nil || r == nil {
		return
	}
	a.Body, a.ContentType = r.Bytes(a.Body), r.String(a.ContentType)
	clean := make(http.Header, len(a.Header))
	for name, values := range a.Header {
		for _, value := range values {
			clean[r.String(name)] = append(clean[r.String(name)], r.String(value))
		}
	}
	if a.Header != nil {
		a.Header = clean
	}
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

// refused returns the error for an answer that has been redacted.
func refused(a *Answer, lead string) *APIError {
	switch text := strings.TrimSpace(string(a.Body[:min(len(a.Body), maxQuoted)])); {
	case !a.IsText():
		lead += fmt.Sprintf(", with %d bytes that are not text", len(a.Body))
	case len(a.Body) > maxQuoted:
		lead += ": " + strings.ToValidUTF8(text, "") + "…"
	case text != "":
		lead += ": " + text
	}
	return &APIError{a, lead}
}
