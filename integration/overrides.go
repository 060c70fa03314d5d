package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/naming"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An override is an entry of tools.approval that is in force.
type override struct {
	pattern naming.Pattern
	approvaldefaults.Override
}

// readOverrides puts the entries in order of precedence, names before patterns,
// and sets aside each "false" that does not identify exactly one operation.
func (g *generator) readOverrides() {
	for key, choice := range g.block.rules.Approval {
		p := naming.ParsePattern(key)
		var matched []string
		for i := range g.candidates {
			if g.operations[i].Unsupported == nil && p.Match(&g.candidates[i]) {
				matched = append(matched, g.candidates[i].Final)
			}
		}
		switch {
		case len(matched) == 0:
			g.warnUnmatched("approval", p)
		case len(matched) > 1 && choice.Free:
			slices.Sort(matched)
			g.set.Warnings = append(g.set.Warnings, toolspec.Warning{Code: toolspec.AmbiguousOverride, Message: fmt.Sprintf(
				"approval: %q frees nothing, because it could mean %s; use the one tool's full name", key, strings.Join(matched, " or "))})
		default:
			g.overrides = append(g.overrides, override{p, choice})
		}
	}
	breadth := func(o override) int {
		if o.pattern.Exact() {
			return 0
		}
		return 1
	}
	slices.SortFunc(g.overrides, func(a, b override) int {
		return cmp.Or(breadth(a)-breadth(b), len(b.pattern.Text)-len(a.pattern.Text), strings.Compare(a.pattern.Text, b.pattern.Text))
	})
}

func (g *generator) overridesFor(c *naming.Candidate) []approvaldefaults.Override {
	var matched []approvaldefaults.Override
	for _, o := range g.overrides {
		if o.pattern.Match(c) {
			matched = append(matched, o.Override)
		}
	}
	return matched
}
