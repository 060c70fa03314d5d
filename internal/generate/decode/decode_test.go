package decode_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

type settings struct {
	Name   string            `json:"name,omitempty"`
	Count  int               `json:"count,omitempty"`
	On     bool              `json:"on,omitempty"`
	Tags   []string          `json:"tags,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Raw    json.RawMessage   `json:"raw,omitempty"`
	Text   string            `json:"text,omitempty" takes:"object"`
	Inner  *settings         `json:"inner,omitempty"`
}

func parse(t *testing.T, text string) document.Node {
	t.Helper()
	doc, err := document.Parse(t.Context(), "f.yaml", nil, text, document.Limits{Bytes: 1 << 20, Depth: 10})
	Must(t, err)
	return doc.Root()
}

func read(t *testing.T, text string) (settings, *decode.Decoder) {
	t.Helper()
	var s settings
	d := &decode.Decoder{}
	d.Decode(parse(t, text), reflect.ValueOf(&s).Elem(), nil)
	return s, d
}

func TestValuesAreReadByTheirTags(t *testing.T) {
	s, d := read(t, `{name: 2024, count: 3.0, on: true, tags: [a], labels: {a: b, c: null},
  raw: {n: 1.10}, text: {a: 1}, inner: {name: x, inner: null}}`)
	Equal(t, len(d.Problems), 0)
	got, err := json.Marshal(s)
	Must(t, err)
	Equal(t, string(got), `{"name":"2024","count":3,"on":true,"tags":["a"],"labels":{"a":"b"},`+
		`"raw":{"n":1.10},"text":"{\"a\":1}","inner":{"name":"x"}}`)
}

func TestEveryProblemIsGatheredWithItsCodeAndPlace(t *testing.T) {
	_, d := read(t, "name: a\nname: b\ncount: 1.5\ntags: [a, [b]]\ninner:\n  lables: {}\n  on: yes please")
	var got []string
	for _, p := range d.Problems {
		got = append(got, fmt.Sprintf("%s %d %s", p.Code, p.Column, p))
	}
	Equal(t, strings.Join(got, "\n"), `conflict 1 f.yaml:2: name: is given twice; the first is on line 1
wrong-type 1 f.yaml:3: count: must be a whole number, not 1.5
wrong-type 11 f.yaml:4: tags.1: must be text, not a list
unknown-key 3 f.yaml:6: inner.lables: unknown key; did you mean "labels"?
wrong-type 3 f.yaml:7: inner.on: must be true or false, not text`)
}

func TestAValueThatCouldNotBeReadCoversWhatIsInside(t *testing.T) {
	_, d := read(t, "inner: 5")
	Equal(t, d.Covers([]string{"inner", "name"}), true)
	Equal(t, d.Covers([]string{"name"}), false)
}

func TestAProblemIsPlacedAtAsMuchOfItsPathAsWasWritten(t *testing.T) {
	root := parse(t, "name: a\ninner:\n  tags:\n    - a\n    - b")
	for path, want := range map[string]string{"inner.tags.1": "5:7", "inner.tags.9": "3:3", "inner.name": "2:1"} {
		p := decode.Placed(diagnostic.Diagnostic{Path: strings.Split(path, ".")}, root)
		Equal(t, fmt.Sprintf("%d:%d", p.Line, p.Column), want)
	}
}
