package graphql_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func try(t testing.TB, s graphql.Settings, opts integration.Options) (*toolspec.Set, error) {
	return integration.Generate(t.Context(), &integration.Definition{Integration: "acme", Name: "Acme", GraphQL: &s}, opts)
}

// lenient returns the tools of a schema that gqlparser itself may refuse.
func lenient(t testing.TB, s graphql.Settings) *toolspec.Set {
	t.Helper()
	set, err := try(t, s, integration.Options{Answers: true})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// generate returns the tools of a sound schema, and checks that each document is valid and within 16 KB.
func generate(t testing.TB, s graphql.Settings) *toolspec.Set {
	t.Helper()
	set, schema := lenient(t, s), load(t, s.Document)
	for _, tool := range set.Tools {
		validate(t, schema, tool.GraphQL.Document)
		if len(tool.GraphQL.Document) > 16<<10 {
			t.Errorf("%s: the document has %d bytes", tool.Name, len(tool.GraphQL.Document))
		}
	}
	for _, w := range set.Warnings {
		if strings.Contains(w.Message, "a fault in Spotlight") {
			t.Error(w.Message)
		}
	}
	return set
}

func load(t testing.TB, sdl string) *ast.Schema {
	t.Helper()
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: sdl})
	if err != nil {
		t.Fatalf("%v in\n%s", err, sdl)
	}
	return schema
}

func validate(t testing.TB, schema *ast.Schema, document string) *ast.QueryDocument {
	t.Helper()
	doc, faults := gqlparser.LoadQueryWithRules(schema, document, nil)
	if len(faults) > 0 {
		t.Fatalf("%v in\n%s", faults[0], document)
	}
	return doc
}

func tracker(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("../fixtures/tracker.graphql")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func names(set *toolspec.Set) string {
	var all []string
	for _, tool := range set.Tools {
		all = append(all, tool.Name)
	}
	return strings.Join(all, " ")
}

// fits reports whether the tool's schema takes the inputs.
func fits(t testing.TB, tool *toolspec.Tool, inputs string) bool {
	t.Helper()
	checker, err := toolspec.NewChecker(tool.InputSchema)
	if err != nil {
		t.Fatal(err)
	}
	return checker.Check(json.RawMessage(inputs)) == nil
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q shows in %s", part, text)
		}
	}
}

func failsWith(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", parts)
	}
	testkit.Holds(t, err.Error(), parts...)
}
