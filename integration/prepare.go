package integration

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// prepared is a call with all that sending needs.
type prepared struct {
	tool *toolspec.Tool
	// kind is nil for a hand-written tool.
	kind *sourceKind
	// inputs is the caller's, made compact. The request may share its memory, so it must never change.
	inputs     json.RawMessage
	digest     string
	toolDigest string
	request    *wire.Request
	// because is why the call waits. It is empty for one that runs without asking.
	because string
	// overlaps holds the IDs of the other tools whose request the call spells.
	overlaps []string
	// hiddenByOverlaps holds the fields that those tools hide.
	hiddenByOverlaps []string
}

// prepare may keep inputs, so they must never change.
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
	inputs = tool.WithoutReadOnly(inputs)
	if err := set.CheckInputs(ctx, tool, inputs); err != nil {
		return nil, err
	}
	p := &prepared{tool: tool, kind: kindOfTool(tool), toolDigest: toolDigest(set, tool)}
	given, err := p.keepInputs(inputs)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if bytes.Contains(p.inputs, []byte(`"@`)) || bytes.Contains(p.inputs, []byte(`"\u0040`)) {
		if err := refuseFileNames(tool, given); err != nil {
			return nil, err
		}
	}
	call, err := p.callWithPins(set, given)
	if err != nil {
		return nil, err
	}
	p.request, err = p.newRequest(ctx, call)
	if err != nil {
		return nil, err
	}
	if err := p.applyApprovalRules(ctx, call); err != nil {
		return nil, err
	}
	if err := p.refuseHiddenFields(given); err != nil {
		return nil, err
	}
	return p, nil
}

// toolDigest stands for what a tool does with its inputs. A new title must not void a call, so that is left out.
func toolDigest(set *toolspec.Set, tool *toolspec.Tool) string { return set.Digest(tool.Untitled()) }

// keepInputs sets p.inputs and p.digest, and returns p.inputs as a tree.
func (p *prepared) keepInputs(inputs json.RawMessage) (document.Node, error) {
	p.inputs = slices.Clip(inputs)
	kept, err := document.ParseValue("inputs", inputs)
	if err == nil && !toolschema.KeepsInputs(kept) {
		p.inputs = toolschema.AppendInputs(make([]byte, 0, kept.Size()), p.tool.InputSchema, kept)
		kept, err = document.ParseValue("inputs", p.inputs)
	}
	if err != nil {
		return document.Node{}, err
	}
	p.digest, err = callDigest(kept, p.toolDigest)
	return kept, err
}

// callDigest ignores the order of keys. Numbers stay as written, since 1.0 and 1 are sent differently.
func callDigest(inputs document.Node, toolDigest string) (string, error) {
	sum := sha256.New()
	if err := inputs.WriteSorted(sum); err != nil {
		return "", err
	}
	sum.Write([]byte(toolDigest))
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// hasDigest reports whether a digest stands for this call. One that covers the
// tool's title too, as a stored call's may, says more and so also does.
func (p *prepared) hasDigest(set *toolspec.Set, digest string) bool {
	if digest == p.digest {
		return true
	}
	inputs, err := document.ParseValue("inputs", p.inputs)
	if err != nil {
		return false
	}
	withTitle, err := callDigest(inputs, set.Digest(p.tool))
	return err == nil && digest == withTitle
}

// callWithPins joins the given inputs with what the tool fixes: its pinned inputs and its headers.
func (p *prepared) callWithPins(set *toolspec.Set, given document.Node) (source.Call, error) {
	header := http.Header{"Accept": {"application/json, */*;q=0.8"}, "User-Agent": {"spotlight"}}
	for name, value := range p.tool.Headers {
		header.Set(name, value)
	}
	call := source.Call{Set: set, Tool: p.tool, Inputs: p.inputs, Tree: given, Header: header}
	if len(p.tool.Pinned) == 0 {
		return call, nil
	}
	pins := []byte("{")
	for _, name := range slices.Sorted(maps.Keys(p.tool.Pinned)) {
		pins = append(document.AppendKey(pins, name), p.tool.Pinned[name]...)
	}
	var err error
	call.Pins, err = document.ParseValue("pinned", append(pins, '}'))
	if err != nil || p.kind != nil && p.kind.traits.TakesPinsApart {
		return call, err
	}
	return call.JoinPins()
}

func (p *prepared) newRequest(ctx context.Context, call source.Call) (*wire.Request, error) {
	tool := p.tool
	switch {
	case p.kind != nil:
		return p.kind.NewRequest(ctx, call)
	case tool.Action != nil:
		budget := wire.NewBudget(len(call.Inputs))
		return action.NewRequest(&tool.Action.Request, tool.Files, call.Tree, call.Header, budget)
	case tool.Does != "":
		return &wire.Request{Shown: tool.Does + " " + document.View(call.Inputs)}, nil
	}
	return nil, fmt.Errorf("the tool %s has no binding of a kind that this release can call", tool.Name)
}
