package integration

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A ruling is what the approval rules say of one call.
type ruling struct {
	// because is why the call waits. It is empty for one that runs without asking.
	because string
	// overlaps holds the IDs of the other tools whose request the call spells.
	overlaps []string
}

// rule applies the approval rules to a call. The inputs include the pinned ones.
// The set may hold no tool but this one.
func rule(set *toolspec.Set, tool *toolspec.Tool, inputs document.Node, request *wire.Request) (ruling, error) {
	r := ruling{because: tool.Approval.Reason()}
	for _, overlap := range tool.Spelled(request.URL) {
		if other := set.Tool(overlap.Tool); overlap.Guard == "" && other != nil && other.Approval != nil {
			overlap.Guard = toolspec.GuardWaits // a host has made it wait since
		}
		if overlap.Guard != "" {
			return ruling{}, overlapError(tool, overlap)
		}
		r.overlaps = append(r.overlaps, set.Integration+"."+overlap.Tool)
	}
	slices.Sort(r.overlaps)
	r.overlaps = slices.Compact(r.overlaps)

	if r.because != "" || tool.GraphQL == nil {
		return r, nil
	}
	var err error
	r.because, err = selectionReason(set, tool.GraphQL, inputs)
	return r, err
}

func overlapError(tool *toolspec.Tool, overlap toolspec.Overlap) error {
	method, _ := tool.Route()
	route := cmp.Or(overlap.Method, method) + " " + overlap.Path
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

// selectionReason returns why a call waits for what its own selection asks for, or "" if it does not.
func selectionReason(set *toolspec.Set, binding *toolspec.GraphQL, inputs document.Node) (string, error) {
	for name, place := range binding.Inputs {
		if place.In != toolspec.InSelection {
			continue
		}
		field, err := graphql.SelectedCredential(binding, set.Types, inputs.Get(name).Text())
		if field == "" || err != nil {
			return "", err
		}
		api := cmp.Or(set.Name, set.Integration)
		return fmt.Sprintf("It asks %s for %s, which may be a credential.", api, field), nil
	}
	return "", nil
}
