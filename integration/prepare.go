package integration

import (
	"bytes"
	"context"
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

// prepared is a call with all that sending needs.
type prepared struct {
	tool               *toolspec.Tool
	inputs             json.RawMessage
	digest, toolDigest string
	request            *wire.Request
	ruling
}

func prepare(ctx context.Context, set *toolspec.Set, name string, inputs json.RawMessage) (*prepared, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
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
	if p.request, err = newRequest(set, tool, all, given); err != nil {
		return nil, err
	}
	p.ruling, err = rule(set, tool, given, p.request)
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
