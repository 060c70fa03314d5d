package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// longestShown bounds a request in the inbox, an answer, and an input that can be changed.
	longestShown = 32 << 10
	// largestLoaded is the most bytes of inputs that a call may have for the inbox to load it.
	largestLoaded = 128 << 10
)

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
	// Unloaded says that the card has only what the list of calls gives: no fields and no request.
	Unloaded bool
	// Got is the answer.
	Got   string
	Error string

	inputSchema json.RawMessage
}

// Waits reports whether the call can still be decided.
func (c *card) Waits() bool { return c.State == api.Waiting }

// A cardLoader makes cards, and reads each tool once.
type cardLoader struct {
	visit
	tools map[string]*toolspec.Tool
}

func newCardLoader(v visit) *cardLoader {
	return &cardLoader{visit: v, tools: map[string]*toolspec.Tool{}}
}

// forInbox returns the card of a listed call. One that is large, or cannot be loaded, leads to its own page.
func (l *cardLoader) forInbox(listed *api.Call) *card {
	if listed.Size > largestLoaded {
		return &card{Call: listed, Unloaded: true}
	}
	c, err := l.withDraft(listed.ID)
	if err != nil {
		return &card{Call: listed, Unloaded: true, Error: "This call could not be loaded: " + cut(err.Error())}
	}
	c.abridge()
	return c
}

// withDraft returns a call's card with the changes that this session has made to it so far.
func (l *cardLoader) withDraft(id string) (*card, error) {
	c, err := l.fetch(id)
	if err != nil {
		return nil, err
	}
	if !c.Waits() {
		l.drafts.put(l.draftKey(id), nil)
		return c, nil
	}
	approval, err := c.read(l.drafts.get(l.draftKey(id)))
	if err == nil {
		err = l.preview(c, approval)
	}
	if err != nil {
		c.showError(err)
	}
	return c, nil
}

// preview gives a card the request that its changes, if it has any, would make.
func (l *cardLoader) preview(c *card, approval api.Approval) error {
	if !c.Edited() {
		return nil
	}
	inputs, err := api.ParseObject(c.Inputs)
	if err != nil {
		return err
	}
	changes, err := api.ParseObject(approval.Changes)
	if err != nil {
		return err
	}
	changed := inputs.Without(approval.Without...).Merge(changes)
	would, err := l.client.Preview(l.Context(), api.NewCall{Tool: c.Tool, Edits: c.ID, Inputs: changed.JSON()})
	if err != nil {
		return err
	}
	c.Sent = requestText(&would.Request)
	c.Previewed = true
	c.Error = would.Problem
	return nil
}

// fetch returns a call's card as the workspace has it.
func (l *cardLoader) fetch(id string) (*card, error) {
	call, err := l.client.Await(l.Context(), id, 0)
	if err != nil {
		return nil, err
	}
	return l.cardOf(call)
}

// cardOf makes the card of a call that has been read whole.
func (l *cardLoader) cardOf(call *api.Call) (*card, error) {
	if call.IsAsk() {
		kind := strings.TrimPrefix(call.Tool, api.AskPrefix)
		return &card{Call: call, Does: "An agent asks for permission to " + kind, Sent: call.AskText()}, nil
	}
	c := &card{Call: call, Sent: requestText(call.Request), Got: answerText(call.Answer)}
	tool, err := l.toolOf(call)
	if err != nil {
		return nil, err
	}
	var inputs []toolspec.Input
	if tool != nil {
		c.Does, _, _ = strings.Cut(tool.Description, "\n")
		c.inputSchema = tool.InputSchema
		inputs, _ = tool.Inputs() // without them, the fields follow the values
	}
	given, err := api.ParseObject(call.Inputs)
	if err != nil && c.Waits() { // one that was refused may have had anything for inputs
		return nil, err
	}
	c.Given, c.Others = fieldsOf(inputs, given)
	return c, nil
}

// toolOf returns a call's tool, or nil if the tool is gone. For a call that waits, any other
// failure is an error, since without the tool the call's fields would be read differently.
func (l *cardLoader) toolOf(call *api.Call) (*toolspec.Tool, error) {
	tool, known := l.tools[call.Tool]
	if known {
		return tool, nil
	}
	whole, err := l.client.Tool(l.Context(), call.Tool)
	if err == nil {
		tool = &whole.Tool
	} else if call.State == api.Waiting && api.CodeOf(err) != api.NoTool {
		return nil, err
	}
	l.tools[call.Tool] = tool
	return tool, nil
}

func (c *card) abridge() {
	if len(c.Sent) > longestShown {
		c.Sent = cut(c.Sent)
		c.Abridged = true
	}
}

// Bulk is the size of the call's inputs, for people.
func (c *card) Bulk() string {
	if c.Size < 1<<20 {
		return fmt.Sprintf("%d KiB", c.Size>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(c.Size)/(1<<20))
}

// TooLarge reports whether the call is one that the inbox does not load.
func (c *card) TooLarge() bool { return c.Size > largestLoaded }

func cut(text string) string { return output.Abridge(text, longestShown, "bytes in all") }

// indented lays out JSON. It returns anything else as it is, and also JSON that is
// large or deep, which would grow out of proportion.
func indented(value []byte) string {
	if len(value) > longestShown {
		return string(value)
	}
	var out bytes.Buffer
	err := json.Indent(&out, bytes.TrimSpace(value), "", "  ")
	if err != nil || out.Len() > 4*len(value) {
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

// answerText gives the headers, the body, and whether it was cut.
func answerText(a *integration.Answer) string {
	if a == nil {
		return ""
	}
	var headers strings.Builder
	_ = a.Header.Write(&headers) // A Builder does not fail.
	body := fmt.Sprintf("%d bytes of %s", len(a.Body), cmp.Or(a.ContentType, "no stated type"))
	if text, ok := a.Text(); ok {
		body = cut(indented(text))
	}
	parts := []string{cut(strings.TrimSpace(strings.ReplaceAll(headers.String(), "\r", ""))), body, a.Cut}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
