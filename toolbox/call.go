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
	Set *toolspec.Set
	// Intent is the model's sentence for the person who approves the call.
	Intent string

	request *Request
}

// Prepare takes a model's call to any tool of [Box.List]. It returns either a call for the host to send, or else the
// result to give the model: that of search or describe, or what is wrong with the call.
func (b *Box) Prepare(ctx context.Context, name string, arguments json.RawMessage) (*Call, *Result) {
	request, result := b.Read(ctx, name, arguments)
	if request == nil {
		return nil, result
	}
	call, err := request.prepare(ctx)
	if err != nil {
		return nil, errorResult(fmt.Errorf("nothing was sent: %w", err))
	}
	return call, nil
}

func (r *Request) prepare(ctx context.Context) (*Call, error) {
	entry := r.Entry
	if entry == nil || entry.Set == nil {
		return nil, errors.New("the host has no set from which to prepare this call")
	}
	prepared, err := integration.PrepareContext(ctx, entry.Set, entry.Tool.Name, r.Inputs)
	if entry.Tool.Approval != nil && r.Intent == "" {
		err = toolspec.WithMissingIntent(err)
	}
	if err != nil {
		return nil, err
	}
	if prepared.Because == "" {
		prepared.Because = entry.Asks
	}
	return &Call{Call: prepared, Set: entry.Set, Intent: r.Intent, request: r}, nil
}

// Result takes what [integration.Send] returned, and gives what the model should read.
func (c *Call) Result(answer *integration.Answer, err error) *Result {
	return c.request.Result(answer, err)
}

// Dismissed gives what the model should read of a call that a person would not approve. The reason may be empty.
func (c *Call) Dismissed(reason string) *Result {
	text := "A person dismissed the call, and nothing was sent. Do not make it again unchanged."
	if reason != "" {
		text += " They said: " + reason
	}
	return errorResult(errors.New(text))
}
