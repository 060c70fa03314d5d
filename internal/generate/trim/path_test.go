package trim_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/trim"
)

func TestAStarAlsoStandsForEachItemOfAList(t *testing.T) {
	for answer, want := range map[string]string{
		`{"users":[{"id":1,"email":"a"}]}`:       `{"users":[{"id":1}]}`,
		`{"users":[[{"id":1,"email":"a"}]]}`:     `{"users":[[{"id":1}]]}`,
		`{"users":{"ann":{"id":1,"email":"a"}}}`: `{"users":{"ann":{"id":1}}}`,
		`{"users":[]}`:                           `{"users":[]}`,
	} {
		hider, err := trim.NewHider([]string{"users.*.email"})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := hider.Hide([]byte(answer)); string(got) != want {
			t.Errorf("hiding in %s gave %s, want %s", answer, got, want)
		}
		got, missing, err := trim.Pick([]byte(answer), []string{"users.*.id"})
		if string(got) != want || len(missing) > 0 || err != nil {
			t.Errorf("picking from %s gave %s, %q, %v, want %s", answer, got, missing, err, want)
		}
	}
}

func TestAFieldThatWouldHideNothingIsRefused(t *testing.T) {
	for field, cause := range map[string]string{
		"-email":           "minus sign",
		"/users/email":     "JSON Pointer",
		"*_token":          "whole key",
		"**.email":         "whole key",
		"*.email":          "any depth",
		"users.0.email":    "position",
		"users[0].email":   "position",
		"email;phone":      "not a field",
		"user{email}":      "not a field",
		"$['user'].email":  "not a field",
		"“email”":          "not a field",
		"email, phone, *x": "whole key",
	} {
		if err := trim.CheckHidden(field); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error with %q", field, err, cause)
		}
	}
	for _, field := range []string{
		"*", "email, phone", "users.*.email", "$.users[*].email", "$..email", "Email Address", "answers.42",
		"annotations.acme.example/token", "@odata.context",
	} {
		if err := trim.CheckHidden(field); err != nil {
			t.Errorf("%s: %v", field, err)
		}
	}
}
