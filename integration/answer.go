package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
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
	// Header holds those that warn, those that help with the next call, such as Link and ETag,
	// and those that the description declares. It holds no cookie or other credential.
	Header http.Header `json:"header,omitempty"`
	// Body is the answer's own bytes, so its numbers are exact.
	Body []byte `json:"body,omitempty"`
	// Cut says, in words for the caller, that the answer is a stream which was stopped before its end.
	// Body then holds the events, lines or JSON values that had arrived whole. It also says when a body is
	// withheld, because a hidden field could not be taken out of it. It is empty for a whole answer.
	Cut string `json:"cut,omitempty"`
	// More says, in words for the caller, that the answer is a page of a list which goes on, or may.
	More string `json:"more,omitempty"`
	// Next holds all the inputs with which the same tool gives the next page. It is nil on the last page,
	// and where More says that the next cannot be asked for. If the API may count from 0 or from 1, they skip
	// nothing but may give records again, and More says so.
	Next json.RawMessage `json:"next,omitzero"`
	// Certainty says, for a program, how it is known that the list goes on: "stated" by the API, "counted" from its
	// total, or "guessed" from a page that may be full. It may be set where Next is nil, or empty where Next is
	// not, so go by Next to learn whether a page can be asked for.
	Certainty string `json:"certainty,omitempty"`
	// Repeats is "page" if Next may give this page again, and "record" if it may give the last record again.
	// [Call.Pages] and [Answer.Follow] keep those once.
	Repeats string `json:"repeats,omitempty"`
	// OwnSession says that an MCP server kept a session for this call alone, so it has
	// forgotten whatever the call set there. [Options.Session] lets calls share one.
	OwnSession bool `json:"-"`
}

// isBinaryType reports whether a media type is that of a file, even one whose bytes are valid UTF-8.
func isBinaryType(mediaType string) bool {
	switch kind, _, _ := strings.Cut(mediaType, "/"); kind {
	case "image", "audio", "video", "font", "model":
		return true
	}
	formats := []string{"octet-stream", "pdf", "zip", "protobuf", "msgpack", "cbor"}
	return slices.ContainsFunc(formats, func(format string) bool { return strings.Contains(mediaType, format) })
}

// IsText reports whether Body can be shown as it is, which it can if it is text in UTF-8.
func (a *Answer) IsText() bool {
	if len(a.Body) == 0 {
		return true
	}
	mediaType := wire.Essence(a.ContentType)
	labelledText := strings.HasSuffix(mediaType, "+xml") || strings.HasSuffix(mediaType, "+json")
	if isBinaryType(mediaType) && !labelledText {
		return false
	}
	return utf8.Valid(a.Body) && bytes.IndexByte(a.Body, 0) < 0
}

// Text returns Body in UTF-8, decoded from the charset that the answer declares. It reports false for a file.
func (a *Answer) Text() (text []byte, ok bool) {
	text, _ = redact.Decode(a.ContentType, a.Body)
	decoded := Answer{ContentType: a.ContentType, Body: text}
	if !decoded.IsText() {
		return nil, false
	}
	return text, true
}

func (a *Answer) redact(r *redact.Redactor) {
	if a == nil || r == nil {
		return
	}
	a.ContentType, a.Body = redact.Body(a.ContentType, a.Body, r.Bytes)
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

// APIError says that the API got the call and refused it: by a status other than
// 2xx and 304, GraphQL's errors or MCP's isError.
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
	text, isText := a.Text()
	quoted := strings.TrimSpace(string(text[:min(len(text), maxQuoted)]))
	switch {
	case !isText:
		message += fmt.Sprintf(", with %d bytes that are not text", len(a.Body))
	case len(text) > maxQuoted:
		message += ": " + strings.ToValidUTF8(quoted, "") + "…"
	case quoted != "":
		message += ": " + quoted
	}
	return &APIError{Answer: a, Message: message}
}
