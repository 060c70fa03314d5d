package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// readOverrides gives each operation its entries of tools.approval, names before
// patterns, and sets aside each "false" and "unless" that does not identify exactly one operation.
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
		choice := g.block.rules.Approval[p.Text]
		matched := g.supported(p)
		if len(matched) == 0 {
			g.warnOfKey("approval", p.Text, g.unmatchedWarning("approval", p))
			continue
		}
		if choice.Free && g.warnIfAmbiguous(p, matched) {
			continue
		}
		if choice.Unless != nil && g.warnIfAmbiguous(p, matched) {
			choice.Unless = nil
		}
		if choice.Unless != nil {
			g.conditions = append(g.conditions, conditionEntry{key: p.Text, operation: matched[0]})
		}
		for _, i := range matched {
			g.overrides[i] = append(g.overrides[i], choice)
		}
	}
}

// mostNamed is how many operations a warning lists.
const mostNamed = 8

// warnIfAmbiguous reports whether a key could mean several operations, now or after the API's next build.
func (g *generator) warnIfAmbiguous(p naming.Pattern, matched []int) bool {
	var why string
	switch {
	case len(matched) > 1:
		why = "it could mean " + g.listKeys(matched) + "; use the one that you mean as the key"
	case !p.IsRoute() && g.index.Counted(matched[0]) != nil:
		family := slices.Clone(g.index.Counted(matched[0]))
		others := slices.DeleteFunc(family, func(i int) bool { return i == matched[0] })
		why = fmt.Sprintf("ids that differ by a counter move between builds, and it could come to mean %s; "+
			"use its route as the key: %q", g.listKeys(others), g.candidates[matched[0]].Route())
	default:
		return false
	}
	g.warnOfKey("approval", p.Text, toolspec.Warning{
		Code:    toolspec.AmbiguousOverride,
		Message: fmt.Sprintf("approval: %q frees nothing, because %s", p.Text, why),
	})
	return true
}

// listKeys names operations, each with its route if it has one.
func (g *generator) listKeys(operations []int) string {
	var keys []string
	for _, i := range operations {
		key := g.candidates[i].Final
		if route := g.candidates[i].Route(); route != "" {
			key += fmt.Sprintf(" (%q)", route)
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	if len(keys) > mostNamed {
		keys = append(keys[:mostNamed], fmt.Sprintf("%d more", len(keys)-mostNamed))
	}
	return strings.Join(keys, " or ")
}

// A doubt says what became of a read that looks like a write.
type doubt uint8

const (
	// undoubted is any other operation, or such a read whose definition gives a reason to wait.
	undoubted doubt = iota
	// unsettled waits with a warning, since the definition has not said whether it acts.
	unsettled
	// freed was given "false" or "unless", which may mean that it only reads, or that it may act unasked. Only
	// the second is safe to assume, so its tool is not ReadOnly, and a call is never sent twice.
	// One that waits is sent once anyway, and stays ReadOnly, so that its digest does not change.
	freed
)

// decide returns why an operation waits, or "" if it does not.
func (g *generator) decide(operation int, draft *source.Draft) (because string, d doubt) {
	op := &g.operations[operation]
	overrides := g.overrides[operation]
	read := approvaldefaults.Read{
		ID:      op.ID,
		Path:    op.Path,
		Summary: cmp.Or(draft.Summary, draft.Description),
		Vouched: g.block.traits.Vouches,
	}
	if !op.Reads || !approvaldefaults.LooksLikeAWrite(read) {
		return approvaldefaults.Decide(g.set.Name, op.Reads, overrides...), undoubted
	}
	because = approvaldefaults.DecideDoubted(g.set.Name, overrides...)
	settles := func(o approvaldefaults.Override) bool { return o.Free || o.Because != "" }
	switch {
	case because == "" || approvaldefaults.Unless(overrides...) != nil:
		return because, freed
	case slices.ContainsFunc(overrides, settles):
		return because, undoubted
	}
	return because, unsettled
}

func (g *generator) doubtWarning(operation int) toolspec.Warning {
	c := &g.candidates[operation]
	key := c.Final
	if g.index.Counted(operation) != nil {
		key = strconv.Quote(c.Route())
	}
	return toolspec.Warning{Code: toolspec.LooksLikeAWrite, Message: fmt.Sprintf(
		"%s looks like a write, so it waits. Under tools.approval, add {%s: false} if it only reads, "+
			"or {%[2]s: {because: It changes data.}} if it does not", label(&g.operations[operation]), key)}
}

// supported returns the operations that p picks, of those that can be tools.
func (g *generator) supported(p naming.Pattern) []int {
	return slices.DeleteFunc(g.index.Find(p), func(i int) bool { return g.operations[i].Unsupported != nil })
}
