package toolspec_test

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func storedSet(t *testing.T) *toolspec.Set {
	t.Helper()
	text, err := os.ReadFile("testdata/stored.json")
	testkit.Must(t, err)
	set, err := toolspec.ParseSet(text)
	testkit.Must(t, err)
	return set
}

// The first release worked these out. A tool whose digest changed would void its stored calls.
func TestStoredToolsKeepTheirDigests(t *testing.T) {
	t.Parallel()
	set := storedSet(t)
	for name, want := range map[string]string{
		"comment": "08a6a62671ead325bc03b15758ece3bc6a1619d6853cd19e4f3cd65e95244d28",
		"edit":    "a5fbec496b01962c46eda95de810e225ed71cc221564b0b287055b00b22452d2",
		"find":    "7ba296872efe92ba99487ac486d7c1e3f389c92e5cc4f1f1a11ed6c94cb4ed5f",
		"me":      "649bd8a7b195178293ff52c121c00c9221b7056c7e245479abfa9bb056bc160a",
		"own":     "fb6618232b1df9f046066807b41f2f1bebc9eff0255bf56b20c8d86da825781f",
	} {
		testkit.Equal(t, set.Tool(name).Digest(), want)
		testkit.Equal(t, set.Digest(set.Tool(name)), want)
	}
}

// A field that Tool gains is inside the digest, unless someone lists it here on purpose.
func TestTheDigestCoversEveryFieldButThePresentation(t *testing.T) {
	t.Parallel()
	presentation := []string{
		"Name", "PlainNames", "Description", "Answer", "Tags", "Deprecated", "Cut", "Approval", "Overlaps", "Sensitive",
		"AnswerHeaders", "Fields", "Hide", "Security",
		"Keywords", "Links", "IDSources",
	}
	empty := (&toolspec.Tool{}).Digest()
	for field := range reflect.TypeFor[toolspec.Tool]().Fields() {
		var tool toolspec.Tool
		fillEveryField(reflect.ValueOf(&tool).Elem().FieldByIndex(field.Index))
		covered := tool.Digest() != empty
		if covered == slices.Contains(presentation, field.Name) {
			t.Errorf("%s: covered by the digest is %t", field.Name, covered)
		}
	}
}

func TestAnUntitledToolsDigestIgnoresOnlyTheTitle(t *testing.T) {
	t.Parallel()
	set := storedSet(t)
	tool := set.Tool("find")
	before := set.Digest(tool.Untitled())
	testkit.Equal(t, tool.MCP.Annotations.Title, "Find an item")

	for _, title := range []string{"Look for an item", ""} {
		tool.MCP.Annotations.Title = title
		testkit.Equal(t, set.Digest(tool.Untitled()), before)
	}
	tool.MCP.Annotations.Destructive = new(true)
	if set.Digest(tool.Untitled()) == before {
		t.Error("a new hint left the digest as it was")
	}
	testkit.Equal(t, set.Tool("edit").Untitled(), set.Tool("edit"))
}
