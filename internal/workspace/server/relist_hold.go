package server

import (
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// namesOf returns each name that a tool has, or would have if no other shared it.
func namesOf(t *toolspec.Tool) []string { return append([]string{t.Name}, t.PlainNames...) }

// withWaiting adds the names of the tools that wait, and of those passed over because they would.
func withWaiting(waited []string, tools []toolspec.Tool, warnings []toolspec.Warning) []string {
	for i := range tools {
		if tools[i].Approval != nil {
			waited = append(waited, namesOf(&tools[i])...)
		}
	}
	for _, w := range warnings {
		if w.Code == toolspec.TakesIntent {
			waited = append(waited, w.Tool)
		}
	}
	slices.Sort(waited)
	return slices.Compact(waited)
}

// withoutFree takes out the names of the tools that run without asking. Those of a tool
// that is absent stay, since whoever applies cannot have seen it as reading.
func withoutFree(waited []string, tools []toolspec.Tool) []string {
	free := map[string]bool{}
	for i := range tools {
		for _, name := range namesOf(&tools[i]) {
			free[name] = free[name] || tools[i].Approval == nil
		}
	}
	return slices.DeleteFunc(waited, func(name string) bool { return free[name] })
}

// hold makes each tool of a listing wait if it has a name that waited, unless it is
// stored as free already. It returns the IDs of those that it held.
func hold(set, stored *toolspec.Set, waited []string) (held []string) {
	didWait := func(name string) bool { _, found := slices.BinarySearch(waited, name); return found }
	kept := set.Tools[:0]
	for _, t := range set.Tools {
		old := stored.Tool(t.Name)
		wasFree := old != nil && old.Approval == nil && leadsTo(old) == leadsTo(&t)
		if t.Approval == nil && !wasFree && slices.ContainsFunc(namesOf(&t), didWait) {
			held = append(held, t.ID)
			if !makeWait(set, &t, old) {
				continue
			}
		}
		kept = append(kept, t)
	}
	set.Tools = kept
	set.FindOverlaps() // a hand-written tool may be among those that now wait
	set.Described.Hash = toolspec.Hash(kept)
	toolspec.SortWarnings(set.Warnings)
	return held
}

func leadsTo(t *toolspec.Tool) string {
	if t.MCP != nil {
		return "mcp " + t.MCP.Name
	}
	return "action " + t.Does
}

// makeWait makes a tool what it would be if its server had not marked it as reading, so
// that its waiting calls stand. It reports false if such a tool is passed over.
func makeWait(set *toolspec.Set, t, old *toolspec.Tool) bool {
	t.Approval = &toolspec.Approval{Because: approvaldefaults.Decide(set.Name, false)}
	if t.MCP == nil {
		return true
	}
	hints := &t.MCP.Annotations
	if t.ReadOnly, hints.ReadOnly = false, nil; old != nil && old.MCP != nil && !old.ReadOnly {
		hints.ReadOnly, hints.Destructive = old.MCP.Annotations.ReadOnly, old.MCP.Annotations.Destructive
	}
	set.Warnings = slices.DeleteFunc(set.Warnings, func(w toolspec.Warning) bool { return w.Tool == t.Name && w.Code == toolspec.LooksLikeAWrite })
	if !t.TakesIntent() {
		return true
	}
	set.Described.Tools--
	set.Described.PassedOver++
	set.Warnings = append(set.Warnings, toolspec.Warning{Code: toolspec.TakesIntent, Tool: t.Name, PassedOver: true,
		Message: t.Name + ` is now marked as reading and has an input named "intent". It waited before, so it is passed over until the next apply.`})
	return false
}
