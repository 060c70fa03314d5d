package sketch_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

func TestBriefKeepsTheOuterKeys(t *testing.T) {
	const page = "{items: [{id: integer, title?: string | null, author: {name: string}, body: string}], next: string}"
	for _, c := range []struct {
		whole string
		size  int
		want  string
	}{
		{page, 100, "{items: [{id, title, author: {name}, body}], next}"},
		{page, 25, "{items: [{id, title, …}], next}"},
		{page, 0, "{items, …}"},
		{"null | [string | {id: integer, …}]", 100, "[{id, …}]"},
		{"[string]", 100, "[string]"},
	} {
		if got := sketch.Brief(c.whole, c.size); got != c.want {
			t.Errorf("within %d: got %s, want %s", c.size, got, c.want)
		}
	}
}
