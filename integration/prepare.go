package integration

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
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
	if err := set.CheckContext(ctx, tool.InputSchema, inputs); err != nil {
		return nil, explainUnknown(tool, inputs, err)
	}
	p := &prepared{tool: tool, toolDigest: set.Digest(tool)}
	all, err := p.keep(inputs)
	if err != nil {
		return nil, err
	}
	given, err := document.ParseValue("inputs", p.inputs)
	if err != nil {
		return nil, err
	}
	p.digest, err = digestOf(given, p.toolDigest)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if len(tool.Pinned) > 0 {
		given, err = document.ParseValue("pinned", all)
		if err != nil {
			return nil, err
		}
	}
	p.request, err = newRequest(ctx, set, tool, all, given)
	if err != nil {
		return nil, err
	}
	p.ruling, err = rule(set, tool, given, p.request)
	return p, err
}

// keep sets p.inputs to a compact copy of inputs, and returns them with the tool's pins.
// Trees and requests share the memory of both, so neither may change afterwards.
func (p *prepared) keep(inputs json.RawMessage) (json.RawMessage, error) {
	given, err := document.ParseValue("inputs", inputs)
	if err != nil {
		return nil, err
	}
	p.inputs = given.AppendJSON(make([]byte, 0, given.Size()))
	if len(p.tool.Pinned) == 0 {
		return p.inputs, nil
	}
	pins := []byte("{")
	for _, name := range slices.Sorted(maps.Keys(p.tool.Pinned)) {
		pins = append(document.AppendKey(pins, name), p.tool.Pinned[name]...)
	}
	pins = append(pins, '}')
	if given.Len() == 0 {
		return pins, nil
	}
	return slices.Concat(p.inputs[:len(p.inputs)-1], []byte(","), pins[1:]), nil
}

// digestOf ignores the order of keys. Numbers stay as written, since 1.0 and 1 are sent differently.
func digestOf(inputs document.Node, toolDigest string) (string, error) {
	sum := sha256.New()
	if err := inputs.WriteSorted(sum); err != nil {
		return "", err
	}
	sum.Write([]byte(toolDigest))
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// mostHints bounds the searches for a near name, each of which reads every input's.
const mostHints = 50

// explainUnknown says why an input that the schema does not list is refused.
func explainUnknown(tool *toolspec.Tool, inputs json.RawMessage, err error) error {
	misfit, isMisfit := errors.AsType[*toolspec.InputError](err)
	namesUnknown := func(p diagnostic.Diagnostic) bool { return p.Code == diagnostic.UnknownKey && len(p.Path) == 0 }
	if !isMisfit || !slices.ContainsFunc(misfit.Problems, namesUnknown) {
		return err
	}
	given, unreadable := validate.Read(inputs)
	if unreadable != nil {
		return err
	}
	schema, _ := wire.Parse("schema", tool.InputSchema) // the check has compiled it
	var known document.Set[string]
	for name := range schema.Get("properties").Members() {
		known.Add(name)
	}
	explained := &toolspec.InputError{Problems: slices.DeleteFunc(misfit.Problems, namesUnknown), More: misfit.More}
	for name := range given.Members() {
		_, pinned := tool.Pinned[name]
		shown := validate.ClipName(name)
		switch {
		case known.Has(name) && !pinned:
		case len(explained.Problems) >= validate.MaxProblems:
			explained.More++
		case pinned:
			explained.Problems = append(explained.Problems, validate.Problem(diagnostic.UnknownKey, []string{name}, "is pinned by the definition, and cannot be given"))
		default:
			problem := "is not an input of " + tool.Name
			if len(explained.Problems) < mostHints {
				problem += naming.Suggest(shown, known.List())
			}
			explained.Problems = append(explained.Problems, validate.Problem(diagnostic.UnknownKey, []string{name}, problem))
		}
	}
	return explained
}

// newRequest builds the request from the inputs and pins, as JSON and as a tree.
func newRequest(
	ctx context.Context, set *toolspec.Set, tool *toolspec.Tool, inputs json.RawMessage, tree document.Node,
) (*wire.Request, error) {
	header := http.Header{"Accept": {"application/json, */*;q=0.8"}, "User-Agent": {"spotlight"}}
	for name, value := range tool.Headers {
		header.Set(name, value)
	}
	switch {
	case tool.HTTP != nil:
		check := func(schema, value []byte) error { return set.CheckContext(ctx, schema, value) }
		return openapi.NewRequest(tool, tree, header, wire.NewBudget(len(inputs)), check)
	case tool.Action != nil:
		return action.NewRequest(&tool.Action.Request, tree, header, wire.NewBudget(len(inputs)))
	case tool.Does != "":
		return &wire.Request{Shown: tool.Does + " " + document.View(inputs)}, nil
	}
	endpoint, err := wire.ParseEndpoint(tool.Endpoint(), "nothing says where this call goes; set url in the definition")
	if err != nil {
		return nil, err
	}
	req := &wire.Request{Method: http.MethodPost, URL: endpoint, Header: header}
	if tool.MCP != nil {
		// The protocol's envelope and headers depend on the server's version, so only the call in it is shown.
		req.Body, err = mcp.ArgumentsContext(ctx, set, tool.MCP, inputs)
		name := string(document.AppendString(nil, tool.MCP.Name))
		req.Shown = `tools/call {"name":` + name + `,"arguments":` + document.View(req.Body) + "}"
		req.Header.Del("Accept")
		return req, err
	}
	body, err := graphql.RequestBody(tool.GraphQL, set.Types, inputs)
	req.SetBody("application/json", document.View(body))
	return req, err
}
