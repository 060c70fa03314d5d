package diff

import (
	"slices"
	"strings"
)

// compareAnswers reports what callers get of a tool's answers that they did not, and the reverse.
func (r *report) compareAnswers(old, now *Tool) {
	for _, field := range old.Hide {
		if !slices.Contains(now.Hide, field) {
			r.add(Change{Kind: AnswerChanged, Impact: Sensitive, Message: "no longer hides a field", Old: field})
		}
	}
	for _, field := range now.Hide {
		if !slices.Contains(old.Hide, field) {
			r.add(Change{Kind: AnswerChanged, Impact: Minor, Message: "now hides a field", New: field})
		}
	}
	r.addIfDifferent(sortedList(old.Fields), sortedList(now.Fields),
		Change{Kind: AnswerChanged, Impact: Minor, Message: "gives other fields by default"})
}

func sortedList(names []string) string {
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}
