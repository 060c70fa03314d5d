//go:build interop

package interop_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// TestExamplesFit checks the calls that describe suggests, for a sample of each description's tools.
func TestExamplesFit(t *testing.T) {
	t.Parallel()
	all, fitting, patterned := 0, 0, 0
	for _, path := range corpus(t, "openapi", "swagger", "graphql") {
		if !strings.HasPrefix(path, "large/") && !strings.HasPrefix(path, "wild/") && !strings.HasPrefix(path, "graphql/") {
			continue
		}
		tools := generate(t, path).Tools
		for i := 0; i < len(tools); i += 1 + len(tools)/20 {
			inputs, err := tools[i].Inputs()
			checker, errChecker := toolspec.NewChecker(tools[i].InputSchema)
			example := map[string]json.RawMessage{}
			for _, in := range inputs {
				if in.Required {
					example[in.Name] = in.Example()
				}
			}
			call, errCall := json.Marshal(example)
			if err := errors.Join(err, errChecker, errCall); err != nil {
				t.Fatalf("%s: %s: %v", path, tools[i].Name, err)
			}
			all++
			if err := checker.Check(call); err == nil {
				fitting++
			} else if strings.Contains(err.Error(), "pattern") { // which no placeholder is made to fit
				patterned++
			} else { // mostly the description's own example, which breaks its own rule
				t.Logf("%s: %s: %v", path, tools[i].Name, err)
			}
		}
	}
	t.Logf("of %d examples, %d fit and %d miss a pattern", all, fitting, patterned)
	if (fitting+patterned)*1000 < all*995 {
		t.Error("more than 0.5% do not fit for another reason")
	}
}

// The two forms of GitHub's schema differ in order and line breaks throughout, and in one field.
func TestDiffSeesThroughSpelling(t *testing.T) {
	changes, err := toolspec.Diff(generate(t, "graphql/github.graphql.gz"), generate(t, "graphql/github.introspection.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	var grave []string
	for _, c := range changes {
		if c.Impact != toolspec.Minor {
			grave = append(grave, c.Tool+" "+c.Input+" "+c.Message)
		}
	}
	const field = "-repository-ruleset input.bypassActors.enterpriseRole went away"
	if !slices.Equal(grave, []string{"create" + field, "update" + field}) {
		t.Errorf("got %q", grave)
	}
}
