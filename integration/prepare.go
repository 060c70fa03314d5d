package integration

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/action"
	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/naming"
	"github.com/spotlight-tools/spotlight/internal/wire"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/openapi"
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
	p, err := prepare(set, tool, inputs)
	if err != nil {
		return nil, err
	}
	call := &Call{Tool: p.tool.ID, Inputs: bytes.Clone(p.inputs), Digest: p.digest, prepared: p}
	call.Request = Request{Method: p.request.Method, Header: p.request.Header.Clone(), Body: p.request.Shown}
	if p.request.URL != nil {
		call.Request.URL = p.request.URL.String()
	}
	call.Because = p.tool.Approval.Reason()
	if auth := p.tool.Auth; auth != nil {
		if call.Request.Auth = slices.Clone(auth.Secrets); auth.OAuth2 != nil {
			call.Request.Auth = append(call.Request.Auth, "oauth2")
		}
	}
	return call, nil
}

// prepared is a call with all that sending needs.
type prepared struct {
	tool               *toolspec.Tool
	inputs             json.RawMessage
	digest, toolDigest string
	request            *wire.Request
}

// against prepares the call again, from its tool and inputs alone, so that a
// stored call cannot be made to show one thing and send another. The first
// result stands if neither has changed.
func (c *Call) against(set *toolspec.Set) (*prepared, error) {
	if p, tool := c.prepared, set.Tool(c.Tool); p != nil && tool == p.tool && bytes.Equal(c.Inputs, p.inputs) && set.Digest(tool) == p.toolDigest {
		return p, nil
	}
	return prepare(set, c.Tool, c.Inputs)
}

func prepare(set *toolspec.Set, name string, inputs json.RawMessage) (*prepared, error) {
	tool, err := set.Find(name)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(inputs)) == 0 {
		inputs = json.RawMessage("{}")
	}
	if err := set.Check(tool.InputSchema, inputs); err != nil {
		return nil, explainUnknown(tool, inputs, err)
	}
	given, err := wire.Parse("inputs", inputs)
	if err != nil {
		return nil, &toolspec.InputError{Problems: []string{err.Error()}}
	}
	p := &prepared{tool: tool, inputs: given.AppendJSON(nil), toolDigest: set.Digest(tool)}
	// Numbers stay as written, since 1.0 and 1 are sent differently.
	sorted := jsontext.Value(bytes.Clone(p.inputs))
	if err := sorted.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(append(sorted, p.toolDigest...))
	p.digest = hex.EncodeToString(sum[:])

	all := p.inputs
	if len(tool.Pinned) > 0 {
		all = bytes.Clone(all[:len(all)-1])
		for _, name := range slices.Sorted(maps.Keys(tool.Pinned)) {
			all = append(document.AppendKey(all, name), tool.Pinned[name]...)
		}
		all = append(all, '}')
		if given, err = wire.Parse("pinned", all); err != nil {
			return nil, err
		}
	}
	p.request, err = newRequest(set, tool, all, given)
	return p, err
}

// mostHints bounds the searches for a near name, each of which reads every input's.
const mostHints = 50

// explainUnknown says why an input that the schema does not list is refused.
func explainUnknown(tool *toolspec.Tool, inputs json.RawMessage, err error) error {
	var misfit *toolspec.InputError
	given, unreadable := wire.Parse("inputs", inputs)
	schema, _ := wire.Parse("schema", tool.InputSchema) // the check has compiled it
	if !errors.As(err, &misfit) || unreadable != nil {
		return err
	}
	var known document.Set[string]
	for name := range schema.Get("properties").Members() {
		known.Add(name)
	}
	problems := slices.DeleteFunc(misfit.Problems, func(p string) bool { return strings.HasPrefix(p, "additionalProperties ") })
	for name := range given.Members() {
		if _, pinned := tool.Pinned[name]; pinned {
			problems = append(problems, name+": is pinned by the definition, and cannot be given")
		} else if !known.Has(name) {
			hint := ""
			if len(problems) < mostHints {
				hint = naming.Suggest(name, known.List())
			}
			problems = append(problems, name+": is not an input of "+tool.Name+hint)
		}
	}
	return &toolspec.InputError{Problems: problems}
}

// newRequest builds the request from the inputs and pins, as JSON and as a tree.
func newRequest(set *toolspec.Set, tool *toolspec.Tool, inputs json.RawMessage, tree document.Node) (*wire.Request, error) {
	header := http.Header{"Accept": {"application/json, */*;q=0.8"}, "User-Agent": {"spotlight"}}
	for name, value := range tool.Headers {
		header.Set(name, value)
	}
	switch {
	case tool.HTTP != nil:
		return openapi.NewRequest(set, tool, tree, header)
	case tool.Action != nil:
		return action.NewRequest(&tool.Action.Request, tree, header)
	case tool.Does != "":
		return &wire.Request{Shown: tool.Does + " " + string(inputs)}, nil
	}
	endpoint, err := url.Parse(tool.Endpoint())
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("nothing says where this call goes; set url in the definition, or apply it with --base-url")
	}
	req := &wire.Request{Method: http.MethodPost, URL: endpoint, Header: header}
	if tool.MCP != nil {
		// The protocol's envelope and headers depend on the server's version, so only the call in it is shown.
		req.Body, err = mcp.Arguments(tool.MCP, inputs)
		req.Shown = fmt.Sprintf(`tools/call {"name":%s,"arguments":%s}`, document.AppendString(nil, tool.MCP.Name), req.Body)
		req.Header.Del("Accept")
		return req, err
	}
	body, err := graphql.RequestBody(tool.GraphQL, set.Types, inputs)
	req.SetBody("application/json", string(body))
	return req, err
}
