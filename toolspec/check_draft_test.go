package toolspec_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestArraysAreCheckedAsIn2020(t *testing.T) {
	const (
		plain = `{"items":{"type":"integer"},"additionalItems":false}`
		tuple = `{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`
		rest  = `{"contains":{"type":"string"},"unevaluatedItems":false}`
	)
	for _, c := range []struct {
		schema, value string
		fits          bool
	}{
		{plain, `[1,2]`, true}, {plain, `["a"]`, false},
		{tuple, `["a",1]`, true}, {tuple, `[1,1]`, false},
		{rest, `["a"]`, true}, {rest, `["a",1]`, false},
	} {
		checker, err := toolspec.NewChecker([]byte(c.schema))
		testkit.Must(t, err)
		if err := checker.Check([]byte(c.value)); (err == nil) != c.fits {
			t.Errorf("%s against %s: %v", c.value, c.schema, err)
		}
	}
	if _, err := toolspec.NewChecker([]byte(`{"items":[{}]}`)); err == nil {
		t.Error("an earlier draft's tuple was taken")
	}
}
