package toolspec

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/search"
)

// PassedOver is an operation that could not be offered as a tool.
type PassedOver struct {
	// ID is the one that its tool would have had.
	ID string `json:"id"`
	// Route is an OpenAPI operation's method and path, where its warning gives them.
	Route string `json:"route,omitempty"`
	// Reason is the message of its warning.
	Reason string `json:"reason"`
}

// PassedOver lists the operations that the set's warnings say are not among its tools.
func (s *Set) PassedOver() []PassedOver {
	var all []PassedOver
	for _, w := range s.Warnings {
		if w.PassedOver && w.Tool != "" {
			all = append(all, PassedOver{ID: s.Integration + "." + w.Tool, Route: routeAt(w.At), Reason: w.Message})
		}
	}
	return all
}

// routeAt returns the method and path of a place such as "#/paths/~1pets/get", and "" for any other.
func routeAt(at string) string {
	pointer, inPaths := strings.CutPrefix(at, "#/paths")
	keys := slices.Collect(jsontext.Pointer(pointer).Tokens())
	if !inPaths || len(keys) != 2 {
		return ""
	}
	return strings.ToUpper(keys[1]) + " " + keys[0]
}

// String tells whoever searched that the best match cannot be called, and why.
func (p *PassedOver) String() string {
	what := p.ID
	if p.Route != "" {
		what += " (" + p.Route + ")"
	}
	return "The best match, " + what + ", is not offered as a tool, and the others may do something else. " +
		"The reason: " + p.Reason
}

func (p *PassedOver) forSearch() search.Tool {
	_, name, _ := strings.Cut(p.ID, ".")
	method, path, _ := strings.Cut(p.Route, " ")
	return search.Tool{
		ID:           p.ID,
		Name:         name,
		FullName:     name,
		Summary:      name, // A set keeps none of its prose.
		ReadOnly:     approvaldefaults.MethodReads(method),
		PassedOver:   true,
		Method:       method,
		Target:       path,
		TargetIsPath: path != "",
	}
}
