package document

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

var roomy = Limits{Bytes: 64 << 20, Depth: DefaultDepth}

func parse(name, data string) (*Document, error) {
	text, err := Text(name, []byte(data))
	if err != nil {
		return nil, err
	}
	return Parse(context.Background(), name, nil, text, roomy)
}

func asUTF16(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestReadsWhatPeopleWrite(t *testing.T) {
	for input, want := range map[string]string{
		"\ufeff{\"a\": \"\\u00e9\\/\"}\r\n": `{"a":"é/"}`,
		asUTF16("a: é😀\r\n"):                `{"a":"é😀"}`,
		`{"a": 1, "b": 2, "\u0061": 3}`:     `{"b":2,"a":3}`,
		"{a: [b, 1], 200: c}":               `{"a":["b",1],"200":"c"}`,
		"%YAML 1.2\n---\na: NO\n---\n":      `{"a":"NO"}`,
		"a: [~, True, 1.10, +1, 0x1F, 007, .inf, 1_0, 2024-01-01, '1', !!str 1]": `{"a":[null,true,1.10,1,31,"007",".inf","1_0","2024-01-01","1","1"]}`,
		"x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz: {<<: [*x, *y], a: 3}":        `{"x":{"a":1,"b":1},"y":{"b":2,"c":2},"z":{"b":1,"c":2,"a":3}}`,
		"a: |\n  b\u2028c\u0092\nd: \"\\ud83d\\ude00\"\ne: \\ud83d\\ude00":       "{\"a\":\"b\u2028c\u0092\\n\",\"d\":\"😀\",\"e\":\"\\\\ud83d\\\\ude00\"}",
	} {
		doc, err := parse("api", input)
		if err != nil {
			t.Errorf("%q: %v", input, err)
		} else if got := string(doc.Root().AppendJSON(nil)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestErrorsGiveTheCauseAndThePlace(t *testing.T) {
	for input, want := range map[string]string{
		" \n":                         "api: it is empty",
		"# nothing\n":                 "api: it is empty",
		"\n<!doctype html>":           "api:1: this is an HTML",
		"{\"a\":\n [1,\n":             "api:2: the JSON ends too early",
		"{\"a\": 1,\n}":               "no comma before a closing bracket",
		"{\"a\": 1,\n // b\n\"c\":2}": "api:2: not valid JSON",
		"{\"a\": 1}\n{}":              "api:2: not valid JSON: more text follows",
		"a:\n\tb: 1":                  "api:2: not valid YAML: a tab in the indentation",
		"a: 1\nb: \"c\n":              "from line 2",
		"a: 1\nb: *c":                 "api:2: not valid YAML: unknown anchor",
		"a:\u00a01\nb: 2":             "api:2: not valid YAML: a no-break space",
		"```yaml\na: 1\n```":          "api:1: this is a Markdown code block",
		"a: &a [*a]":                  "api:1: the alias *a stands inside its own anchor",
		"a: 1\n---\nb: 2":             "api:2: a second YAML document",
		"a: {<<: b}":                  "api:1: << merges a mapping",
		"a: 1\nb: caf\xe9":            "api:2: this is not UTF-8",
		"a: 1\nb: \x01":               "api:2: not valid YAML",
	} {
		if _, err := parse("api", input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", input, err, want)
		}
	}
}

// FuzzJSON holds the scanner to jsontext's verdict and values, with and without a scout.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0.5e+3, true, false, null, "b\n\u00e9\""], "c": {}}`, `[{"a":"{ \"x"},{"b":{"c":[{"d":1}]}},"{\"e\":1}",{ }]`,
		`[01]`, `[1.]`, `[-]`, `[1,]`, `{"a" 1}`, `["\x"]`, `["\u12g4"]`, "[\"\t\"]", `[tru]`, "[\n                 1\t,\r\n2]", `"a long string, with \\ in it"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Text("api", []byte(text)); err != nil || strings.Count(text, "[")+strings.Count(text, "{") > DefaultDepth {
			return
		}
		want := jsontext.Value(text)
		doc, err := ParseJSON("api", text)
		if valid := want.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); valid != (err == nil) {
			t.Fatalf("valid is %v, and the error %v", valid, err)
		}
		if err != nil {
			return
		}
		if want.Format() == nil && string(doc.Root().AppendJSON(nil)) != string(want) { // it refuses repeated keys
			t.Fatalf("got %s, want %s", doc.Root().AppendJSON(nil), want)
		}
		s := scanner{text: []byte(text), maxDepth: DefaultDepth, stopped: t.Context().Err}
		s.scout = newScout(&s)
		defer s.scout.done.Wait()
		if s.value(s.space(0), 0); fmt.Sprint(s.cells) != fmt.Sprint(doc.cells) {
			t.Fatal("the scout changes the tree")
		}
	})
}

func TestACommentAtopAJSONFileIsAFaultOfJSON(t *testing.T) {
	_, err := Parse(t.Context(), "api.json", nil, "// made by hand\n{\n\"a\": 1}", Limits{Bytes: 1 << 10, Depth: 9})
	if err == nil || !strings.Contains(err.Error(), "api.json:1: not valid JSON") {
		t.Error(err)
	}
}
