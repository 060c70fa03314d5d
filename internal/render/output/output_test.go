package output_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestTextCannotControlATerminal(t *testing.T) {
	testkit.Equal(t, output.Printable("a\x1b[2Jb\u202ec\rd"), `a\x1b[2Jb\u202ec\rd`)
	testkit.Equal(t, output.Printable("día\n\tnext"), "día\n\tnext")
	testkit.Equal(t, output.OneLine(" one\n\ttwo\x07 "), `one two\a`)
}

func TestClippingKeepsWholeCharacters(t *testing.T) {
	testkit.Equal(t, output.Clip("día", 4), "día")
	testkit.Equal(t, output.Clip("día", 2), "d…")
	testkit.Equal(t, output.Abridge("día", 4, "bytes"), "día")
	testkit.Equal(t, output.Abridge("día", 3, "bytes"), "dí… (4 bytes)")
}

func TestExcerptsStartJustBeforeTheDifference(t *testing.T) {
	common := strings.Repeat("the same words ", 20)
	old, now := output.Excerpts(common+"before", common+"after", 60)
	testkit.Equal(t, old, "…words the same words before")
	testkit.Equal(t, now, "…words the same words after")
}

func TestAChangeToManyToolsIsToldOnceUnlessTheyStopWaiting(t *testing.T) {
	for _, c := range []struct {
		kind           toolspec.ChangeKind
		tools, entries int
	}{
		{kind: toolspec.HostChanged, tools: 5, entries: 5},
		{kind: toolspec.HostChanged, tools: 6, entries: 1},
		{kind: toolspec.NoLongerWaits, tools: 6, entries: 6},
	} {
		var changes []toolspec.Change
		for i := range c.tools {
			changes = append(changes, toolspec.Change{Tool: fmt.Sprint("tool-", i), Kind: c.kind})
		}
		shared := output.ShareChanges(changes)
		testkit.Equal(t, len(shared), c.entries)
		testkit.Equal(t, len(shared[0].Tools), c.tools/c.entries)
	}
}

func TestChangeTextShowsWhatWasAndWhatIs(t *testing.T) {
	for want, change := range map[string]toolspec.Change{
		`removed`:                        {Message: "removed"},
		`renamed: "a" → "b"`:             {Message: "renamed", Old: "a", New: "b"},
		`"title" changed: (none) → "b"`:  {Field: "title", Message: "changed", New: "b"},
		`input "state" also takes: "on"`: {Input: "state", Message: "also takes", New: "on"},
	} {
		testkit.Equal(t, output.ChangeText(change, strconv.Quote), want)
	}
}

func TestEveryListedFormatIsWritten(t *testing.T) {
	set := &toolspec.Set{Integration: "acme", Tools: []toolspec.Tool{{
		ID:          "acme.get-note",
		Name:        "get-note",
		InputSchema: []byte(`{"type":"object"}`),
		MCP:         &toolspec.MCP{URL: "https://acme.example/mcp"},
	}}}
	for _, format := range output.Formats() {
		write, err := output.Prepare(set, format)
		testkit.Must(t, err)
		var text strings.Builder
		testkit.Must(t, write(&text))
		testkit.Holds(t, text.String(), "get-note")
	}
	if _, err := output.Prepare(set, "xml"); err == nil {
		t.Error("an unknown format was accepted")
	}
}
