package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Call is a checked call. It holds no secret, and can be stored as JSON and shown.
type Call struct {
	// Tool is the tool's ID.
	Tool   string          `json:"tool"`
	Inputs json.RawMessage `json:"inputs"`
	// Because is why the call waits for a person. It is empty for one that runs without asking.
	Because string `json:"because,omitempty"`
	// Request is what will be sent. [Send] refuses a call that shows any other.
	Request Request `json:"request"`
	// Digest stands for the inputs and for what the tool does with them. An
	// approval is of one digest.
	Digest string `json:"digest"`
	// Overlaps holds the IDs of other tools of the set whose request this call spells, as
	// GET /users/{id} with "me" spells GET /users/me. They all run without asking. A host
	// that keeps one of them from the caller must refuse this call too.
	Overlaps []string `json:"overlaps,omitempty"`

	// Fields, which the caller may set, chooses among those of the answer, as [Answer.Select] does.
	// Without any, the tool's default holds.
	Fields []string `json:"fields,omitempty"`
	// Pages, which the caller may set, is the most pages to fetch, as [Answer.Follow] does.
	// Only a read may ask for more than one, and one that waits gets only the page that was approved.
	Pages int `json:"pages,omitzero"`

	prepared *prepared // absent from a call that was stored
}

// Prepare checks a call to the tool with that name or ID, and sends nothing.
// inputs is a JSON object; nil gives none.
//
// The error is a [*toolspec.InputError] when the inputs do not fit, and wraps
// [ErrNoTool] when the set has no such tool.
func Prepare(set *toolspec.Set, tool string, inputs json.RawMessage) (*Call, error) {
	return PrepareContext(context.Background(), set, tool, inputs)
}

// PrepareContext is [Prepare] with a context, whose end stops the check of the inputs.
func PrepareContext(ctx context.Context, set *toolspec.Set, tool string, inputs json.RawMessage) (*Call, error) {
	call, err := PrepareShared(ctx, set, tool, bytes.Clone(inputs))
	if err != nil {
		return nil, err
	}
	call.Inputs = bytes.Clone(call.Inputs)
	return call, nil
}

// PrepareShared is [PrepareContext] without its two copies of the inputs, which matter for a large file.
// Nothing may change the bytes of inputs, or of the call's Inputs, afterwards.
func PrepareShared(ctx context.Context, set *toolspec.Set, tool string, inputs json.RawMessage) (*Call, error) {
	p, err := prepare(ctx, set, tool, inputs)
	if err != nil {
		return nil, err
	}
	return &Call{
		Tool:     p.tool.ID,
		Inputs:   p.inputs,
		Because:  p.because,
		Request:  p.shown(),
		Digest:   p.digest,
		Overlaps: slices.Clone(p.overlaps),
		prepared: p,
	}, nil
}

// prepareAgain prepares the call from its tool and inputs alone, so that a stored call cannot
// be made to show one thing and send another. The first result stands if neither has changed.
func (c *Call) prepareAgain(ctx context.Context, set *toolspec.Set) (*prepared, error) {
	p := c.prepared
	tool := set.Tool(c.Tool)
	if p != nil && tool == p.tool && bytes.Equal(c.Inputs, p.inputs) && toolDigest(set, tool) == p.toolDigest {
		return p, nil
	}
	return prepare(ctx, set, c.Tool, bytes.Clone(c.Inputs))
}
