// Package testkit helps tests to generate tools from a few lines of YAML, through the public API.
package testkit

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Try generates Acme's tools. The description is OpenAPI 3.0 unless it says
// otherwise, and each setting is a line of the definition's openapi block.
func Try(t testing.TB, description string, settings ...string) (*toolspec.Set, error) {
	if !strings.Contains(description, "openapi") && !strings.Contains(description, "swagger") {
		description = "openapi: 3.0.3\n" + description
	}
	text := "integration: acme\nname: Acme\nopenapi:\n  url: api.yaml\n  " + strings.Join(settings, "\n  ")
	def, err := integration.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{"api.yaml": {Data: []byte(description)}}
	return integration.Generate(t.Context(), def, integration.Options{Files: files, Answers: true})
}

// Generate is Try for a description that must work. It also checks that every schema compiles.
func Generate(t testing.TB, description string, settings ...string) *toolspec.Set {
	t.Helper()
	set, err := Try(t, description, settings...)
	Must(t, err)
	for _, tool := range set.Tools {
		if _, err := toolspec.NewChecker(tool.InputSchema); err != nil {
			t.Fatalf("%s: %v\n%s", tool.Name, err, tool.InputSchema)
		}
	}
	return set
}

// Tool returns a tool that must be in the set.
func Tool(t testing.TB, set *toolspec.Set, name string) *toolspec.Tool {
	t.Helper()
	tool := set.Tool(name)
	if tool == nil {
		t.Fatalf("no tool %s among %s; warnings: %v", name, Names(set), set.Warnings)
	}
	return tool
}

// Names lists the set's tools, with a "!" after each that waits.
func Names(set *toolspec.Set) string {
	var names []string
	for _, tool := range set.Tools {
		if tool.Approval != nil {
			tool.Name += "!"
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

// Codes lists the codes of the set's warnings.
func Codes(set *toolspec.Set) string {
	var codes []string
	for _, w := range set.Warnings {
		codes = append(codes, string(w.Code))
	}
	return strings.Join(codes, " ")
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got: %v\nwant: %v", got, want)
	}
}

// Says fails the test unless err is an error that holds each of the words.
func Says(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q is missing from: %v", word, err)
		}
	}
}
