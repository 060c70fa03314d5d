package shape_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/shape"
)

func TestLearn(t *testing.T) {
	for want, answers := range map[string][]string{
		"":                   {`not JSON`, `"text"`, `{"a": 1`, ``},
		"[]":                 {` [] `},
		"[{id: integer}]":    {`[]`, `[{"id": 1}]`, `[]`},
		"{n: number | null}": {`{"n": 1}`, `{"n": null}`, `{"n": 1.5}`},
		"[{id: string | integer, a?: boolean, b?: {c: [string]}}]":                            {`[{"id": 1, "a": true}, {"id": "x", "b": {"c": ["y"]}}]`},
		"{line1: string, sha256: string, @odata.nextLink: string}":                            {`{"line1": "", "sha256": "", "@odata.nextLink": ""}`},
		"{a: {b: {c: {d: {e: {f: {…}}}}}}}":                                                   {`{"a":{"b":{"c":{"d":{"e":{"f":{"g":1}}}}}}}`},
		"{ok: boolean, total: integer, *: integer}":                                           {`{"ok": true, "total": 1, "ann@example.com": 1}`},
		"{*: {name: string, age: integer}}":                                                   {`{"ann": {"name": "", "age": 1}, "bob": {"name": "", "age": 1}, "cy": {"name": "", "age": 1}, "di": {"name": "", "age": 1}}`},
		"{*: {name: string}}":                                                                 {`{"ann": {"name": "Ann"}}`},
		"{id: integer, labels: {*: string}}":                                                  {`{"id": 1, "labels": {"merger": "yes"}}`},
		"{scores: {*: number}, spendByUser: {*: string | null}, created_by: {login: string}}": {`{"scores": {"ann": 1, "bob": 2.5}, "spendByUser": {"ann": "", "bob": null}, "created_by": {"login": ""}}`},
		"{status: {code: string}, links: {next: string}, metadata: {*: string}}":              {`{"status": {"code": ""}, "links": {"next": ""}, "metadata": {"merger": ""}}`},
		"{votes: {*: integer}}":                                                               {`{"votes": {"ann": 1, "bob": 2}}`, `{"votes": {"cy": 1}}`, `{"votes": {"di": 1}}`},
		"{*: integer}": {
			`{"42": 1}`, `{"2027-01-02": 1}`, `{"cus_NffrFeUfNV2Hib": 1}`, `{"user_42": 1}`, `{"PROJ-7": 1}`, `{"U024BE7LH": 1}`, `{"notes.md": 1}`,
			`{"f47ac10b-58cc-4372-a567-0e02b2c3d479": 1}`, `{"Ann Lee": 1}`, `{"[secret]": 1}`, `{"\u001b[2J": 1}`, `{"": 1}`,
		},
	} {
		learned := ""
		for _, answer := range answers {
			learned = shape.Learn(learned, []byte(answer))
		}
		if got := shape.Sketch(learned); got != want {
			t.Errorf("%q\n got %s\nwant %s", answers, got, want)
		}
	}
}

func TestAShapeStopsGrowing(t *testing.T) {
	word := func(n int) string { return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(n)) }
	learned := ""
	for i := range 600 {
		learned = shape.Learn(learned, fmt.Appendf(nil, `{"id": 1, %q: {"id": 1, %q: 1}}`, word(i%150), word(i)))
	}
	if sketch := shape.Sketch(learned); strings.Count(sketch, ":") > 400 || !strings.HasSuffix(sketch, ", …}") {
		t.Errorf("it has %d fields: %s", strings.Count(sketch, ":"), sketch)
	}
}

func FuzzLearn(f *testing.F) {
	f.Add(`{"a": [1, {"b": null}], "7": "x"}`)
	f.Fuzz(func(t *testing.T, answer string) {
		twice := shape.Learn(shape.Learn("", []byte(answer)), []byte(answer))
		if again := shape.Learn(twice, []byte(answer)); again != twice {
			t.Errorf("the same answer keeps teaching: %s, then %s", twice, again)
		}
	})
}
