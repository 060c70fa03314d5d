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

// readOverrides gives each operation its entries of tools.approval, names before
// patterns, and sets aside each "false" that does not identify exactly one operation.
func (g *generator) readOverrides() {
	var patterns []naming.Pattern
	for key := range g.block.rules.Approval {
		patterns = append(patterns, naming.ParsePattern(key))
	}
	breadth := func(p naming.Pattern) int {
		if p.Exact() {
			return 0
		}
		return 1
	}
	slices.SortFunc(patterns, func(a, b naming.Pattern) int {
		return cmp.Or(breadth(a)-breadth(b), len(b.Text)-len(a.Text), strings.Compare(a.Text, b.Text))
	})
	g.overrides = map[int][]approvaldefaults.Override{}
	for _, p := range patterns {
		switch choice, matched := g.block.rules.Approval[p.Text], g.supported(p); {
		case len(matched) == 0:
			g.warnUnmatched("approval", p)
		case len(matched) > 1 && choice.Free:
			var names []string
			for _, i := range matched {
				names = append(names, g.candidates[i].Final)
			}
			slices.Sort(names)
			g.set.Warnings = append(g.set.Warnings, toolspec.Warning{Code: toolspec.AmbiguousOverride, Message: fmt.Sprintf(
				"approval: %q frees nothing, because it could mean %s; use the one tool's full name", p.Text, strings.Join(names, " or "))})
		default:
			for _, i := range matched {
				g.overrides[i] = append(g.overrides[i], choice)
			}
		}
	}
}

// supported returns the operations that p picks, of those that can be tools.
func (g *generator) supported(p naming.Pattern) []int {
	return slices.DeleteFunc(g.index.Find(p), func(i int) bool { return g.operations[i].Unsupported != nil })
}
