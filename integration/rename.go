package integration

import (
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// rename gives tools the names that tools.adjust asks for. It comes before every other rule, and a tool keeps
// its old name among its earlier ones, so that each rule holds whichever of the two names it was written for.
func (g *generator) rename() error {
	var problems []Problem
	names := map[int]string{}
	takenBy := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(g.block.rules.Adjust)) {
		name := g.block.rules.Adjust[key].Name
		if name == "" {
			continue
		}
		found := g.supported(naming.ParsePattern(key))
		if len(found) == 0 {
			continue // The adjuster warns of it.
		}
		if clash := g.nameClash(found, name, takenBy); clash != "" {
			problems = append(problems, g.def.problem(under(g.adjustPath(key), "name"), "%s", clash))
			continue
		}
		names[found[0]] = name // The adjuster refuses a second name for one tool.
		takenBy[name] = found[0]
	}
	for i, name := range names {
		g.candidates[i].Rename(name)
	}
	if len(names) > 0 {
		g.index = naming.Index{Candidates: g.candidates}
	}
	return refusal(problems)
}

// nameClash says why the operations that a key found cannot take a name, or returns "". Operations that
// are left out count too: a rule that was written for one of them would come to hold for this tool.
func (g *generator) nameClash(found []int, name string, takenBy map[string]int) string {
	if len(found) > 1 {
		return "one name cannot go to several tools, and the key could mean " + g.listKeys(found)
	}
	own := found[0]
	if other, taken := takenBy[name]; taken && other != own {
		return name + " is also the new name of " + g.listKeys([]int{other})
	}
	if _, written := g.def.Tools[name]; written && name != g.candidates[own].Final {
		return name + " is the name of a hand-written tool"
	}
	// Operations that lost one plain name to each other all answer to it already, so one of them may have it back.
	others := g.index.Find(naming.ParsePattern(name))
	if len(others) > 0 && !slices.Contains(others, own) {
		return name + " is already a name of " + g.listKeys(others)
	}
	return ""
}

// adjustPath returns the place in the definition of an entry of tools.adjust.
func (g *generator) adjustPath(key string) []string {
	return []string{string(g.block.kind), "tools", "adjust", key}
}
