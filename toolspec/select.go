package toolspec

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Select returns a copy of the set with only the tools that the patterns keep,
// by the rules of [Rules]. A pattern that matches nothing adds a warning.
// The tools that stay cannot spell the requests of those that go.
func (s *Set) Select(include, exclude []string) *Set {
	candidates := make([]naming.Candidate, len(s.Tools))
	for i := range s.Tools {
		t := &s.Tools[i]
		method, target := t.Route()
		candidates[i] = naming.Candidate{Subject: naming.Subject{Method: method}, Name: naming.Name{Final: t.Name, Earlier: t.PlainNames}, Tags: t.Tags}
		if t.HTTP != nil {
			candidates[i].Path = target
		}
	}
	index := naming.Index{Candidates: candidates}
	kept, unmatched := index.Select(include, exclude)

	chosen := *s
	chosen.Tools = []Tool{}
	var absent []Tool
	dropped, generated := map[string]bool{}, 0
	for i, t := range s.Tools {
		if kept[i] {
			chosen.Tools = append(chosen.Tools, t)
			continue
		}
		absent = append(absent, t)
		if dropped[t.Name] = true; t.Does == "" {
			generated++
		}
	}
	if len(absent) > 0 {
		chosen.FindOverlaps(absent...)
	}
	chosen.Warnings = slices.DeleteFunc(append([]Warning{}, s.Warnings...), func(w Warning) bool { return dropped[w.Tool] && !w.PassedOver })
	for _, p := range unmatched {
		chosen.Warnings = append(chosen.Warnings, Warning{Code: Unmatched, Message: index.Unmatched(p)})
	}
	SortWarnings(chosen.Warnings)
	if s.Described != nil {
		described := *s.Described
		described.Tools, described.LeftOut, described.Hash = described.Tools-generated, described.LeftOut+generated, Hash(chosen.Tools)
		chosen.Described = &described
	}
	return &chosen
}
