package naming

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ErrNoTool marks a name that leads to no tool.
var ErrNoTool = errors.New("no such tool")

// Nearest returns up to most candidates that name could be a misspelling of,
// the closest first. Letter case is ignored.
func Nearest(name string, candidates []string, most int) []string {
	type scored struct {
		name     string
		distance int
	}
	name = strings.ToLower(name)
	limit := max(2, len(name)/3)
	var near []scored
	for _, candidate := range candidates {
		gap := len(candidate) - len(name)
		if gap > limit || -gap > limit {
			continue
		}
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if distance <= limit && distance < len(name) {
			near = append(near, scored{name: candidate, distance: distance})
		}
	}
	slices.SortFunc(near, func(a, b scored) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.name, b.name))
	})
	var names []string
	for _, s := range near[:min(most, len(near))] {
		names = append(names, s.name)
	}
	return names
}

// Suggest returns `; did you mean "x"?` for the nearest candidate, or nothing.
func Suggest(name string, candidates []string) string {
	if near := Nearest(name, candidates, 1); len(near) > 0 {
		return `; did you mean "` + near[0] + `"?`
	}
	return ""
}
