package toolspec

// OverlapsIfFreed returns, by name, the Overlaps that each tool which waits would have if it ran without asking.
// absent is as for [Set.FindOverlaps]. A tool has no entry if it has no route, or overlaps too many others to list.
//
// It is for a program that lets such a tool run unasked for a while. The set is not changed.
func (s *Set) OverlapsIfFreed(absent ...Operation) map[string][]Overlap {
	freed := Set{Tools: make([]Tool, len(s.Tools))}
	for i, tool := range s.Tools {
		tool.Approval = nil
		tool.Overlaps = nil
		freed.Tools[i] = tool
	}
	finder := newOverlapFinder(&freed, absent)
	for i := range finder.routes {
		finder.routes[i].Guarded = true // Freeing one tool frees no other.
	}
	table := finder.table()

	found := map[string][]Overlap{}
	for i, entry := range finder.entries {
		if entry.tool == nil || s.Tool(entry.name).Approval == nil {
			continue
		}
		if matches, complete := table.Spelled(i); complete {
			finder.record(i, matches)
			found[entry.name] = entry.tool.Overlaps
		}
	}
	return found
}
