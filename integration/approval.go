package integration

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// applyApprovalRules decides whether the call waits, and refuses one that spells the request of a guarded tool.
func (p *prepared) applyApprovalRules(ctx context.Context, call source.Call) error {
	bySlash := p.tool.SpelledWithSlash(p.request.URL, func() []toolspec.Tool { return call.Set.Tools })
	for _, overlap := range append(p.tool.Spelled(p.request.URL), bySlash...) {
		other := call.Set.Tool(overlap.Tool)
		if overlap.Guard == "" && other != nil && other.Approval != nil {
			overlap.Guard = toolspec.GuardWaits // A host has made it wait since the overlap was found.
		}
		if overlap.Guard != "" {
			return overlapError(p.tool, overlap)
		}
		p.overlaps = append(p.overlaps, call.Set.Integration+"."+overlap.Tool)
		p.hiddenByOverlaps = append(p.hiddenByOverlaps, overlap.Hide...)
		if other != nil {
			p.hiddenByOverlaps = append(p.hiddenByOverlaps, other.Hide...)
		}
	}
	slices.Sort(p.overlaps)
	p.overlaps = slices.Compact(p.overlaps)

	if p.tool.Approval != nil && !meetsCondition(ctx, call) {
		p.because = p.tool.Approval.Reason()
		return ctx.Err()
	}
	if p.kind == nil {
		return nil
	}
	var err error
	p.because, err = p.kind.WaitReason(call)
	return err
}

func overlapError(tool *toolspec.Tool, overlap toolspec.Overlap) error {
	method, _ := tool.Route()
	route := cmp.Or(overlap.Method, method) + " " + urls.HideKeys(overlap.Path, overlap.Path) // It may be an action's.
	var other string
	switch {
	case len(overlap.Below) > 0:
		other = fmt.Sprintf("an operation under %s/%s, where some wait for approval or are not offered",
			route, overlap.Below[0])
	case overlap.Guard == toolspec.GuardWaits:
		other = fmt.Sprintf("%s (%s), which waits for approval; call that tool instead", overlap.Tool, route)
	default:
		other = fmt.Sprintf("%s (%s), which is not offered", overlap.Tool, route)
	}
	problem := fmt.Sprintf("with these inputs, %s would send the request of %s", tool.Name, other)
	return toolspec.NewInputError(diagnostic.Invalid, nil, problem)
}
