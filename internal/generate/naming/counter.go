package naming

import (
	"slices"
	"strings"
)

// Counted returns the positions of candidate i and of those whose ids differ from its
// own only by a counter, such as delete, delete_1 and delete2. It returns nil if there
// are no others. A framework numbers such ids in the order that it meets them, so each
// may stand for another operation after the next build. It is safe for concurrent use.
func (x *Index) Counted(i int) []int {
	x.stemmed.Do(func() {
		x.byStem = map[string][]int{}
		for j := range x.Candidates {
			if stem := x.Candidates[j].stem(); stem != "" {
				x.byStem[stem] = append(x.byStem[stem], j)
			}
		}
	})
	family := x.byStem[x.Candidates[i].stem()]
	own := Kebab(x.Candidates[i].ID)
	if slices.ContainsFunc(family, func(j int) bool { return Kebab(x.Candidates[j].ID) != own }) {
		return family
	}
	return nil
}

// stem returns the id without its counters. It is empty for a subject that has no
// id, and for one without a path, since its id is what the server is sent.
func (s Subject) stem() string {
	if s.Path == "" || !Usable(s.ID) {
		return ""
	}
	name := Kebab(s.ID)
	for {
		stem := strings.TrimRight(name, "0123456789")
		if stem == name || stem == "v" || strings.HasSuffix(stem, "-v") { // A version is the author's own word.
			return name
		}
		name = strings.TrimSuffix(stem, "-")
		if name == "" {
			return "0" // All ids that are only a number share this stem.
		}
	}
}
