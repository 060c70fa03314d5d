package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Call is a checked call. It holds no secret, and can be stored as JSON and shown.
type Call struct {
	// Tool is the tool's ID.
	Tool   string          `json:"tool"`
	Inputs json.RawMessage `json:"inputs"`
	// Because is why the call waits for a person. It is empty for one that runs without asking.
	Because string `json:"because,omitempty"`
	// Request is what will be sent.
	Request Request `json:"request"`
	// Digest stands for the inputs and for what the tool does with them. An
	// approval is of one digest.
	Digest string `json:"digest"`
	// Overlaps holds the IDs of other tools of the set whose request this call spells, as
	// GET /users/{id} with "me" spells GET /users/me. They all run without asking. A host
	// that keeps one of them from the caller must refuse this call too.
	Overlaps []string `json:"overlaps,omitempty"`

	prepared *prepared // absent from a call that was stored
}

// Request shows what a call sends, before credentials are added.
type Request struct {
	// Method and URL are empty for an action that the embedding program supplies.
	Method string      `json:"method,omitempty"`
	URL    string      `json:"url,omitempty"`
	Header http.Header `json:"header,omitempty"`
	// Body gives each file as its size and hash.
	Body string `json:"body,omitempty"`
	// Auth lists the credentials that are added last: secret.NAME, or oauth2.
	Auth []string `json:"auth,omitempty"`
}

// String lays the request out as HTTP does. It holds the caller's text, which a
// terminal or a page must escape.
func (r Request) String() string {
	lines := []string{strings.TrimSpace(r.Method + " " + r.URL)}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		lines = append(lines, name+": "+strings.Join(r.Header[name], ", "))
	}
	if r.Body != "" {
		lines = append(lines, "", r.Body)
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n")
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
	p, err := prepare(ctx, set, tool, inputs)
	if err != nil {
		return nil, err
	}
	call := &Call{Tool: p.tool.ID, Inputs: bytes.Clone(p.inputs), Digest: p.digest, prepared: p}
	call.Request = Request{Method: p.request.Method, Header: p.request.Header.Clone(), Body: p.request.Shown}
	if p.request.URL != nil {
		call.Request.URL = p.request.URL.String()
	}
	call.Because = p.because
	call.Overlaps = slices.Clone(p.overlaps)
	if auth := p.tool.Auth; auth != nil {
		if call.Request.Auth = slices.Clone(auth.Secrets); auth.OAuth2 != nil {
			call.Request.Auth = append(call.Request.Auth, "oauth2")
		}
	}
	return call, nil
}

// against prepares the call again, from its tool and inputs alone, so that a
// stored call cannot be made to show one thing and send another. The first
// result stands if neither has changed.
func (c *Call) against(ctx context.Context, set *toolspec.Set) (*prepared, error) {
	if p, tool := c.prepared, set.Tool(c.Tool); p != nil && tool == p.tool && bytes.Equal(c.Inputs, p.inputs) && set.Digest(tool) == p.toolDigest {
		return p, nil
	}
	return prepare(ctx, set, c.Tool, c.Inputs)
}
