//go:build interop

package interop_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// labelled returns a test for the tools that some patterns name. A label that fits no tool is an error.
func labelled(t *testing.T, tools []toolspec.Tool, labels string) func(*toolspec.Tool) bool {
	t.Helper()
	isRight := func(tool *toolspec.Tool) bool {
		return slices.ContainsFunc(strings.Split(labels, ","), func(label string) bool {
			matched, _ := path.Match(label, tool.Name)
			return matched
		})
	}
	if !slices.ContainsFunc(tools, func(tool toolspec.Tool) bool { return isRight(&tool) }) {
		t.Errorf("no tool is named %s", labels)
	}
	return isRight
}

// TestSearchQuality reports how often a right tool comes first, and among the first five.
func TestSearchQuality(t *testing.T) {
	data, err := os.ReadFile("testdata/search.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var (
		tools []toolspec.Tool
		index *toolspec.Index
		row   int
		parts = [2]struct {
			name               string
			all, first, inFive int
		}{{name: "tuned"}, {name: "held out"}}
	)
	for line := range strings.Lines(string(data)) {
		query, labels, isQuery := strings.Cut(strings.TrimSpace(line), "\t")
		if strings.HasPrefix(line, "#") {
			continue
		}
		if !isQuery {
			tools = generate(t, query).Tools
			index, row = toolspec.NewIndex(tools), 0
			continue
		}
		right := labelled(t, tools, labels)
		var names []string
		found := index.Search(query, 5)
		for _, tool := range found {
			names = append(names, tool.Name)
		}
		part := &parts[row%2]
		part.all++
		rank := slices.IndexFunc(found, right)
		if rank == 0 {
			part.first++
		}
		if rank >= 0 {
			part.inFive++
		}
		if rank != 0 && row%2 == 0 { // the held-out misses stay unseen, so that no one tunes on them
			t.Logf("%q: %s is at %d in %v", query, labels, rank+1, names)
		}
		row++
	}
	for _, part := range parts {
		t.Logf("%s: of %d, %d first and %d among the first five", part.name, part.all, part.first, part.inFive)
		if part.inFive*100 < part.all*90 {
			t.Errorf("%s: under 90%% among the first five", part.name)
		}
	}
}

func BenchmarkSearchGraph(b *testing.B) {
	tools := generate(b, "large/microsoft-graph.json.gz").Tools
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			toolspec.NewIndex(tools).Search("mail", 10) // The first search builds the index.
		}
	})
	index := toolspec.NewIndex(tools)
	index.Search("mail", 10)
	for _, query := range []string{"send mail", "list the membres of a group", "get all events in my calendar for a user"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				index.Search(query, 10)
			}
		})
	}
}
