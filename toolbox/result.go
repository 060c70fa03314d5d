package toolbox

import (
	"encoding/json"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/plaintext"
)

// Result is what a model should read after one of its calls.
type Result struct {
	Parts []Part
	// Err is set if the call failed, which most model APIs want to be told. Parts says so already.
	Err error
}

// Text joins the parts that are text, for a host that gives its model nothing else.
func (r *Result) Text() string {
	var texts []string
	for _, part := range r.Parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Part is one piece of a [Result].
type Part struct {
	Kind Kind
	Text string
	// Data is a file's bytes, and MediaType its type.
	Data      []byte
	MediaType string
	// URI names a resource.
	URI string
	// Annotations is what a remote MCP server said of the part, as JSON.
	Annotations json.RawMessage
}

// Kind says what a [Part] holds. The kinds are those of MCP's content.
type Kind string

// The kinds of part.
const (
	Text  Kind = "text"
	Image Kind = "image"
	Audio Kind = "audio"
	// Resource is any other file. It has either Data or Text.
	Resource Kind = "resource"
	// Link is an MCP server's link to a resource. Its Text is the server's block, as JSON.
	Link Kind = "resource_link"
)

// maxNote is the most bytes of a message that a model is given.
const maxNote = 4_000

// textParts returns a part for each text.
func textParts(texts ...string) []Part {
	var parts []Part
	for _, text := range texts {
		parts = append(parts, Part{Kind: Text, Text: text})
	}
	return parts
}

func textResult(texts ...string) *Result { return &Result{Parts: textParts(texts...)} }

// errorResult turns an error into a result, which a model can read and act on.
func errorResult(err error) *Result {
	return &Result{Parts: textParts(clipNote(err.Error())), Err: err}
}

func clipNote(text string) string { return clip(text, maxNote) }

func clip(text string, most int) string { return plaintext.Clip(text, most) }
