package document_test

import (
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

func TestANodeIsPlacedAtItsKey(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\": {\n  \"b\": [\n1]}}": "1:2 2:3 3:1",
		"a:\r\n  b:\r\n    - 1\r\n":   "1:1 2:3 3:7",
	} {
		doc, err := document.Parse(t.Context(), "file", nil, text, document.Limits{Bytes: 100, Depth: 10})
		if err != nil {
			t.Fatal(err)
		}
		place := func(n document.Node) string { return fmt.Sprintf("%d:%d", n.Line(), n.Column()) }
		a := doc.Root().Get("a")
		got := place(a) + " " + place(a.Get("b"))
		for item := range a.Get("b").Items() {
			got += " " + place(item)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
