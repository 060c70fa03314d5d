package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Call is a model's call, checked and ready for [integration.Send]. If Because is not empty, a person must approve it.
type Call struct {
	*integration.Call
	// Set holds the call's tool.
	Set *toolspec.Set `json:"-"`
	// Intent is the model's sentence for the person who approves the call.
	Intent string `json:"intent,omitempty"`

	request Request
}

// Prepare takes a model's call to any tool of [Box.List]. It returns either a call for the host to send, or else the
// result to give the model: that of search or describe, or what is wrong with the call.
func (b *Box) Prepare(ctx context.Context, name string, arguments json.RawMessage) (*Call, *Result) {
	request, result := b.Read(ctx, name, arguments)
	if request == nil {
		return nil, result
	}
	call, err := b.prepare(ctx, request)
	if err != nil {
		return nil, errorResult(fmt.Errorf("nothing was sent: %w", err))
	}
	return call, nil
}

func (b *Box) prepare(ctx context.Context, r *Request) (*Call, error) {
	entry := r.Entry
	if entry == nil || entry.Set == nil {
		return nil, errors.New("the host has no set from which to prepare this call")
	}
	prepared, err := integration.PrepareContext(ctx, entry.Set, entry.Tool.Name, r.Inputs)
	metCondition := err == nil && prepared.Because == ""
	if entry.Tool.Approval != nil && !metCondition && r.Intent == "" {
		err = toolspec.WithMissingIntent(err)
	}
	if err != nil {
		return nil, err
	}
	if prepared.Because == "" {
		prepared.Because = entry.Asks
	}
	if err := b.checkOverlaps(ctx, prepared); err != nil {
		return nil, err
	}
	r.waited = prepared.Because != ""
	prepared.Pages = int(r.View.Pages)
	prepared.Fields = []string{integration.AllFields} // The result picks, so that it can say what else there is.
	return &Call{Call: prepared, Set: entry.Set, Intent: r.Intent, request: *r}, nil
}

// checkOverlaps refuses a call that would run at once, if it spells the request of a tool which the catalog
// keeps back or has wait. GET /users/{id} with "me" must not get around a rule for GET /users/me.
func (b *Box) checkOverlaps(ctx context.Context, call *integration.Call) error {
	if call.Because != "" {
		return nil
	}
	const lead = "these inputs spell the request of %s, "
	for _, id := range call.Overlaps {
		other, err := b.catalog.Tool(ctx, id)
		switch {
		case errors.Is(err, integration.ErrNoTool):
			return fmt.Errorf(lead+"which is not offered", nameOf(id))
		case err != nil:
			return err
		case other.Asks != "":
			return fmt.Errorf(lead+"which waits for approval; call that tool instead", nameOf(id))
		}
	}
	return nil
}

// Result takes what [integration.Send] returned, and gives what the model should read.
func (c *Call) Result(answer *integration.Answer, err error) *Result {
	result := c.request.Result(answer, err)
	if errors.Is(err, integration.ErrUnknown) {
		const advice = "It may have happened. Do not make it again before you have checked."
		result.Parts = append(result.Parts, textParts(advice)...)
	}
	return result
}

// Dismissed gives what the model should read of a call that a person would not approve. The reason may be empty.
func (c *Call) Dismissed(reason string) *Result {
	text := "A person dismissed the call, and nothing was sent. Do not make it again unchanged."
	if reason != "" {
		text += " They said: " + reason
	}
	return errorResult(errors.New(text))
}
