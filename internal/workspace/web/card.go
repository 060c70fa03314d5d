package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// longestShown bounds a request in the inbox, an answer, and an input that can be changed.
const longestShown = 32 << 10

// A card is one call as a person sees it.
type card struct {
	*api.Call
	// Does is the first line of the tool's description.
	Does string
	// Given holds the call's inputs, and Others those that could be added.
	Given, Others []*field
	// Sent is the request. Previewed says that it has the person's changes.
	Sent      string
	Previewed bool
	// Abridged says that Sent is cut, so the call can be approved only on its own page.
	Abridged bool
	// Got is the answer.
	Got   string
	Error string
}

// Waits reports whether the call can still be decided.
func (c *card) Waits() bool { return c.State == api.Waiting }

// A dealer makes cards, and reads each tool once.
type dealer struct {
	visit
	tools map[string]*toolspec.Tool
}

func newDealer(v visit) *dealer { return &dealer{v, map[string]*toolspec.Tool{}} }

func (d *dealer) fetch(id string) (*card, error) {
	call, err := d.client.Await(d.Context(), id, 0)
	if err != nil {
		return nil, err
	}
	return d.deal(call)
}

func (d *dealer) deal(call *api.Call) (*card, error) {
	if call.IsAsk() {
		return &card{Call: call, Does: "An agent asks for permission to " + strings.TrimPrefix(call.Tool, api.AskPrefix), Sent: call.AskText()}, nil
	}
	c := &card{Call: call, Sent: requestText(call.Request), Got: answerText(call.Answer)}
	tool, known := d.tools[call.Tool]
	if !known {
		// A call outlives its tool, but no other error may change how its fields are read.
		if whole, err := d.client.Tool(d.Context(), call.Tool); err == nil {
			tool = &whole.Tool
		} else if call.State == api.Waiting && api.CodeOf(err) != api.NoTool {
			return nil, err
		}
		d.tools[call.Tool] = tool
	}
	var inputs []toolspec.Input
	if tool != nil {
		c.Does, _, _ = strings.Cut(tool.Description, "\n")
		inputs, _ = tool.Inputs() // without them, the fields follow the values
	}
	given, err := api.ParseObject(call.Inputs)
	if err != nil && c.Waits() { // one that was refused may have had anything for inputs
		return nil, err
	}
	c.Given, c.Others = fieldsOf(inputs, given)
	return c, nil
}

func (c *card) abridge() {
	if len(c.Sent) > longestShown {
		c.Sent, c.Abridged = cut(c.Sent), true
	}
}

func cut(text string) string { return output.Abridge(text, longestShown, "bytes in all") }

// indented lays out JSON, and leaves anything else as it is. So it does with JSON
// that is large or deep, which would grow out of proportion.
func indented(value []byte) string {
	var out bytes.Buffer
	if len(value) > longestShown || json.Indent(&out, bytes.TrimSpace(value), "", "  ") != nil || out.Len() > 4*len(value) {
		return string(value)
	}
	return out.String()
}

func requestText(request *integration.Request) string {
	if request == nil {
		return ""
	}
	shown := *request
	if strings.Contains(shown.Header.Get("Content-Type"), "json") {
		shown.Body = indented([]byte(shown.Body))
	}
	return strings.TrimRight(shown.String(), "\n")
}

func answerText(a *integration.Answer) string {
	switch {
	case a == nil:
		return ""
	case !a.IsText():
		return fmt.Sprintf("%d bytes of %s", len(a.Body), cmp.Or(a.ContentType, "no stated type"))
	}
	return cut(indented(a.Body))
}
