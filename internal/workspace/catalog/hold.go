package catalog

import (
	"bytes"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// No person reviews a listing, so a listing must never free a tool. A server could otherwise mark a write as
// reading, or drop it and bring it back. Each integration therefore has a sorted list of the names that have
// waited. A listing only adds to that list, and only an apply takes names off it.

// namesOf returns each name that a tool has, or would have if no other shared it.
func namesOf(tool *toolspec.Tool) []string { return append([]string{tool.Name}, tool.PlainNames...) }

// withWaiting adds the names of a set's tools that wait, and of those that were passed over because they would.
func withWaiting(waited []string, set *toolspec.Set) []string {
	for i := range set.Tools {
		if set.Tools[i].Approval != nil {
			waited = append(waited, namesOf(&set.Tools[i])...)
		}
	}
	for _, warning := range set.Warnings {
		if warning.Code == toolspec.TakesIntent {
			waited = append(waited, warning.Tool)
		}
	}
	slices.Sort(waited)
	return slices.Compact(waited)
}

// withoutFree takes out the names of the tools that run without asking. The names of a tool
// that is absent stay, since whoever applies cannot have seen it as reading.
func withoutFree(waited []string, tools []toolspec.Tool) []string {
	free := map[string]bool{}
	for i := range tools {
		if tools[i].Approval != nil {
			continue
		}
		for _, name := range namesOf(&tools[i]) {
			free[name] = true
		}
	}
	return slices.DeleteFunc(waited, func(name string) bool { return free[name] })
}

// hold makes each listed tool wait if it has a name that waited, unless it is stored as free already.
// It returns the IDs of the tools that it held.
func hold(listed, stored *toolspec.Set, waited []string) []string {
	didWait := func(name string) bool {
		_, found := slices.BinarySearch(waited, name)
		return found
	}
	var held []string
	kept := listed.Tools[:0]
	for _, tool := range listed.Tools {
		old := stored.Tool(tool.Name)
		wasFree := old != nil && old.Approval == nil && sameOperation(old, &tool)
		if tool.Approval == nil && !wasFree && slices.ContainsFunc(namesOf(&tool), didWait) {
			held = append(held, tool.ID)
			makeWait(listed, &tool, old)
			if !isHandWritten(&tool) && tool.TakesIntent() {
				passOver(listed, &tool)
				continue
			}
		}
		if tool.Approval.Conditional() && !wasFree && !keepsCondition(old, &tool) &&
			slices.ContainsFunc(namesOf(&tool), didWait) {
			held = append(held, tool.ID)
			tool.Approval = &toolspec.Approval{Because: tool.Approval.Because}
		}
		kept = append(kept, tool)
	}
	listed.Tools = kept
	listed.FindOverlaps() // A hand-written tool may be among those that now wait.
	listed.Described.Hash = toolspec.Hash(kept)
	toolspec.SortWarnings(listed.Warnings)
	return held
}

// keepsCondition reports whether old, which may be nil, is the same operation under the same condition.
func keepsCondition(old, tool *toolspec.Tool) bool {
	return old != nil && old.Approval != nil && sameOperation(old, tool) &&
		bytes.Equal(old.Approval.Unless, tool.Approval.Unless)
}

func isHandWritten(tool *toolspec.Tool) bool { return tool.Action != nil || tool.Does != "" }

// sameOperation reports whether two tools do the same thing. Only an apply can change a hand-written one's request.
func sameOperation(a, b *toolspec.Tool) bool {
	if isHandWritten(a) || isHandWritten(b) {
		return isHandWritten(a) && isHandWritten(b) && a.Does == b.Does
	}
	methodA, targetA := a.Route()
	methodB, targetB := b.Route()
	return methodA == methodB && targetA == targetB
}

// makeWait makes a tool what it would be if its server had not marked it as reading, so that the calls that
// wait on old, which may be nil, still stand.
func makeWait(set *toolspec.Set, tool, old *toolspec.Tool) {
	tool.Approval = &toolspec.Approval{Because: approvaldefaults.Decide(set.Name, false)}
	if isHandWritten(tool) {
		return
	}
	tool.MarkAsWrite(old)
	set.Warnings = slices.DeleteFunc(set.Warnings, func(w toolspec.Warning) bool {
		return w.Tool == tool.Name && w.Code == toolspec.LooksLikeAWrite
	})
}

// passOver counts and explains a held tool that cannot wait, because it has an input of its own named intent.
func passOver(set *toolspec.Set, tool *toolspec.Tool) {
	set.Described.Tools--
	set.Described.PassedOver++
	set.Warnings = append(set.Warnings, toolspec.Warning{
		Code:       toolspec.TakesIntent,
		Tool:       tool.Name,
		PassedOver: true,
		Message: tool.Name + ` is now marked as reading and has an input named "intent". ` +
			`It waited before, so it is passed over until the next apply.`,
	})
}
