package sketch_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

// writeIssue writes an object, and then null as an alternative to it.
func writeIssue(w *sketch.Writer) {
	w.BeginObject()
	if w.Member("id", false) {
		w.Value(sketch.Either([]string{"string", "integer"}))
	}
	if w.Member("labels", true) {
		w.BeginList()
		w.BeginObject()
		w.MoreMembers()
		w.EndObject()
		w.EndList()
	}
	w.EndObject()
	if w.Or() {
		w.Value("null")
	}
}

func TestAWriterStopsAtItsLimit(t *testing.T) {
	for limit, want := range map[int]string{
		0:  "{id: string | integer, labels?: [{…}]} | null",
		30: "{id: string | integer, labels?: [{…}]} | …",
		10: "{id: string | integer, …} | …",
	} {
		w := sketch.Writer{Limit: limit}
		writeIssue(&w)
		if got := w.String(); got != want {
			t.Errorf("limit %d: got %s, want %s", limit, got, want)
		}
	}
}
