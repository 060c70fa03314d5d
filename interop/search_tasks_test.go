//go:build interop

package interop_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// A taskScore adds up how search did on some APIs.
type taskScore struct {
	// tasks counts those of several calls, whole those whose calls are all among ten results,
	// and recall adds up the share of each one's calls that are.
	tasks, whole int
	recall       float64
	// queries counts those of one call.
	queries, first, inFive int
}

// add scores one line, given the place of each of its calls among the results, or -1.
func (s *taskScore) add(places []int) {
	if len(places) == 1 {
		s.queries++
		if places[0] == 0 {
			s.first++
		}
		if places[0] >= 0 && places[0] < 5 {
			s.inFive++
		}
		return
	}
	found := len(slices.DeleteFunc(slices.Clone(places), func(place int) bool { return place < 0 }))
	s.tasks++
	s.recall += float64(found) / float64(len(places))
	if found == len(places) {
		s.whole++
	}
}

// TestSearchForTasks reports how many of a task's calls are among ten results, and how everyday queries do.
// It does not show what was missed, so that no one tunes on the APIs that are held out.
func TestSearchForTasks(t *testing.T) {
	data, err := os.ReadFile("testdata/tasks.tsv")
	if err != nil {
		t.Fatal(err)
	}
	scores := map[bool]*taskScore{false: {}, true: {}}
	var set *toolspec.Set
	var index *toolspec.Index
	var score *taskScore
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case strings.HasPrefix(line, "#"):
		case strings.HasSuffix(cells[0], ".gz"):
			set = generate(t, cells[0])
			index = toolspec.NewIndex(set.Tools, set.PassedOver()...)
			score = scores[len(cells) > 1]
		default:
			found := index.Search(cells[0], 10)
			var places []int
			for _, labels := range cells[1:] {
				places = append(places, slices.IndexFunc(found, labelled(t, set.Tools, labels)))
			}
			score.add(places)
		}
	}
	for heldOut, s := range scores {
		recall := s.recall / float64(s.tasks)
		t.Logf("held out %t: recall %.2f, and every call for %d of %d tasks; of %d queries, %d first and %d in five",
			heldOut, recall, s.whole, s.tasks, s.queries, s.first, s.inFive)
		if recall < 0.8 || s.inFive*4 < s.queries*3 {
			t.Errorf("held out %t: want a recall of 0.8, and three queries in four among the first five", heldOut)
		}
	}
}
