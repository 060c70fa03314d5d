package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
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

// A dealer makes cards, and reads each tool once.
type dealer struct {
	visit
	tools map[string]*toolspec.Tool
}

func newDealer(v visit) *dealer { return &dealer{v, map[string]*toolspec.Tool{}} }

// forInbox returns the card of a listed call. One that is large, or cannot be loaded, leads to its own page.
func (d *dealer) forInbox(listed *api.Call) *card {
	if listed.Size > largestLoaded {
		return &card{Call: listed, Unloaded: true}
	}
	c, err := d.withDraft(listed.ID)
	if err != nil {
		return &card{Call: listed, Unloaded: true, Error: "This call could not be loaded: " + cut(err.Error())}
	}
	c.abridge()
	return c
}

// withDraft returns a call's card with the changes that this session has made to it so far.
func (d *dealer) withDraft(id string) (*card, error) {
	c, err := d.fetch(id)
	if err != nil {
		return nil, err
	}
	if !c.Waits() {
		d.drafts.put(d.draftKey(id), nil)
		return c, nil
	}
	approval, err := c.read(d.drafts.get(d.draftKey(id)))
	if err == nil {
		err = d.preview(c, approval)
	}
	if err != nil {
		c.blame(err)
	}
	return c, nil
}

// preview gives a card the request that its changes, if it has any, would make.
func (d *dealer) preview(c *card, approval api.Approval) error {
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
	would, err := d.client.Preview(d.Context(), api.NewCall{Tool: c.Tool, Edits: c.ID, Inputs: changed.JSON()})
	if err != nil {
		return err
	}
	c.Sent = requestText(&would.Request)
	c.Previewed = true
	c.Error = would.Problem
	return nil
}

// fetch returns a call's card as the workspace has it.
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

func (c *card) abridge() {
	if len(c.Sent) > longestShown {
		c.Sent, c.Abridged = cut(c.Sent), true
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
