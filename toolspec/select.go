package toolspec

import (
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Select returns a copy of the set with only the tools that the patterns keep,
// by the rules of [Rules]. A pattern that matches nothing adds a warning.
// The tools that stay cannot spell the requests of those that go.
func (s *Set) Select(include, exclude []string) *Set {
	index := naming.Index{Candidates: s.candidates()}
	kept, unmatched := index.Select(include, exclude)

	chosen := *s
	chosen.Tools = []Tool{}
	var absent []Operation
	dropped := map[string]bool{}
	droppedGenerated := 0
	for i := range s.Tools {
		t := &s.Tools[i]
		if kept[i] {
			chosen.Tools = append(chosen.Tools, *t)
			continue
		}
		dropped[t.Name] = true
		if t.Does == "" {
			droppedGenerated++
		}
		if op, hasRoute := t.operation(); hasRoute {
			op.Patterns = t.pathPatterns
			absent = append(absent, op)
		}
	}
	if len(dropped) > 0 {
		chosen.FindOverlaps(absent...)
	}

	chosen.Warnings = []Warning{}
	for _, w := range s.Warnings {
		if w.PassedOver || !dropped[w.Tool] {
			chosen.Warnings = append(chosen.Warnings, w)
		}
	}
	for _, p := range unmatched {
		chosen.Warnings = append(chosen.Warnings, Warning{Code: Unmatched, Message: index.Unmatched(p)})
	}
	SortWarnings(chosen.Warnings)

	if s.Described != nil {
		described := *s.Described
		described.Tools -= droppedGenerated
		described.LeftOut += droppedGenerated
		described.Hash = Hash(chosen.Tools)
		chosen.Described = &described
	}
	return &chosen
}

// candidates returns the tools as patterns see them.
func (s *Set) candidates() []naming.Candidate {
	candidates := make([]naming.Candidate, len(s.Tools))
	for i := range s.Tools {
		candidates[i] = s.Tools[i].candidate()
	}
	return candidates
}

func (t *Tool) candidate() naming.Candidate {
	method, _ := t.Route()
	return naming.Candidate{
		Subject: naming.Subject{Method: method, Path: t.HTTPPath()},
		Name:    naming.Name{Final: t.Name, Earlier: t.PlainNames},
		Tags:    t.Tags,
	}
}

// Matches reports whether a pattern, of the kind that [Rules] takes, picks the tool.
func (t *Tool) Matches(pattern string) bool {
	index := naming.Index{Candidates: []naming.Candidate{t.candidate()}}
	return len(index.Find(naming.ParsePattern(pattern))) > 0
}
