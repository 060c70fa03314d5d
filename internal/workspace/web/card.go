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
	seenCall
	// Does is the first line of the tool's description.
	Does string
	// Given holds the call's inputs, and Others those that could be added.
	Given, Others []*field
	// Sent is the request. Previewed says that it has the person's changes.
	Sent      string
	Previewed bool
	// Contents holds the files and the base64 among its inputs, decoded.
	Contents []*content
	// Abridged says that Sent or Contents is cut, so the call can be approved only on its own page.
	Abridged bool
	// Unloaded says that the card has only what the list of calls gives: no fields and no request.
	Unloaded bool
	// Got is the answer.
	Got   string
	Error string
	// Next is the id of another call that waits, on the call's own page.
	Next string

	inputSchema json.RawMessage
}

// cardForRow returns the card of a listed call. One that is large, or cannot be loaded, leads to its own page.
func (v visit) cardForRow(listed *api.Call) *card {
	if listed.Size > largestLoaded {
		return &card{seenCall: v.see(listed), Unloaded: true}
	}
	c, err := v.cardWithDraft(listed.ID)
	if err != nil {
		return &card{seenCall: v.see(listed), Unloaded: true, Error: "This call could not be loaded: " + cut(err.Error())}
	}
	c.abridge()
	return c
}

// cardWithDraft returns a call's card with the changes that this session has made to it so far.
func (v visit) cardWithDraft(id string) (*card, error) {
	c, err := v.fetchCard(id)
	if err != nil {
		return nil, err
	}
	if !c.Waits() {
		v.drafts.put(v.draftKey(id), nil)
		return c, nil
	}
	approval, err := c.read(v.drafts.get(v.draftKey(id)))
	if err == nil {
		err = v.preview(c, approval)
	}
	if err != nil {
		c.showError(err)
	}
	return c, nil
}

// preview gives a card the request that its changes, if it has any, would make.
func (v visit) preview(c *card, approval api.Approval) error {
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
	would, err := v.client.Preview(v.Context(), api.NewCall{Tool: c.Tool, Edits: c.ID, Inputs: changed.JSON()})
	if err != nil {
		return err
	}
	c.Sent = requestText(&would.Request)
	c.Previewed = true
	c.changeContents(approval)
	c.Error = would.Problem
	return nil
}

// fetchCard returns a call's card as the workspace has it.
func (v visit) fetchCard(id string) (*card, error) {
	call, err := v.client.Await(v.Context(), id, 0)
	if err != nil {
		return nil, err
	}
	return v.cardOf(call)
}

// cardOf makes the card of a call that has been read whole.
func (v visit) cardOf(call *api.Call) (*card, error) {
	c := &card{seenCall: v.see(call)}
	if call.Request != nil || call.IsAsk() { // otherwise its inputs have been shortened
		var err error
		c.Contents, err = v.contentsOf(call)
		if err != nil && c.Waits() {
			return nil, err
		}
	}
	if call.IsAsk() {
		c.Does = "An agent asks for permission to " + strings.TrimPrefix(call.Tool, api.AskPrefix)
		c.Sent = call.AskText()
		return c, nil
	}
	c.Sent = requestText(call.Request)
	c.Got = answerText(call.Answer)
	tool, err := v.toolOf(call)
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
func (v visit) toolOf(call *api.Call) (*toolspec.Tool, error) {
	whole, err := v.client.Tool(v.Context(), call.Tool)
	if err == nil {
		return &whole.Tool, nil
	}
	if call.State == api.Waiting && api.CodeOf(err) != api.NoTool {
		return nil, err
	}
	return nil, nil
}

func (c *card) abridge() {
	if len(c.Sent) > longestShown {
		c.Sent = cut(c.Sent)
		c.Abridged = true
	}
	c.abridgeContents()
}

// Bulk is the size of the call's inputs, for people.
func (c *card) Bulk() string { return bulk(c.Size) }

func bulk(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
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
	return strings.TrimRight(strings.TrimSuffix(shown.String(), "\r\n"), "\n")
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
