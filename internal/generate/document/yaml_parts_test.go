package document

import "testing"

// partCases put things that only look like keys, and things that need the whole file, beside possible cuts.
var partCases = map[string]struct {
	text    string
	inParts bool
}{
	"keys":          {"a:\n  b:\n    c:\n      d: 1\n    e:\n      - f\n  g:\n    h: 2\ni:\n  j:\n  k:\nl:\n", true},
	"preamble":      {"# a\n%YAML 1.2\n---\n\na:\n  b: \"\u2028\"\n\n# c\nd:\n  e: 2\n", true},
	"CRLF":          {"a:\r\n  b:\r\n    c: 1\r\n  d:\r\n    e: |\r\n      f\r\ng:\r\n  - h\r\n", true},
	"repeated keys": {"a:\n  b: 1\nc:\n  d: 2\na:\n  b: 3\n", true},
	"block scalar":  {"a:\n  s: |+\n    x:\n      y: z\n    w:\n\n  t:\n    u: v\n", true},
	"explicit key":  {"a:\n  s: 1\n  ? x\n\n  t:\n    u: v\n", true},
	"quoted":        {"a:\n  s: \"\n  x:\n    y: z\n  \"\n", false},
	"flow":          {"a:\n  s: {\n  x:\n    z,\n  }\n", false},
	"alias":         {"a:\n  s: &s 1\nb:\n  t: *s\n", false},
	"merge":         {"a:\n  <<: {b: 1}\n  b:\n    c: 2\n", false},
	"two documents": {"a:\n  b: 1\n---\nc:\n  d: 2\n", false},
	"bad indent":    {"a:\n    b: 1\n  c:\n    d: 2\n", false},
	"lone CR":       {"a:\r  b: 1\nc:\n  d: 2\n", false},
}

// readInParts cuts text wherever it can be cut, and holds the result to a reading of the whole.
func readInParts(t *testing.T, text string) bool {
	t.Helper()
	got := &Document{}
	if !got.parseYAMLInParts(t.Context(), text, findCuts(text, 1), roomy) {
		return false
	}
	want := &Document{}
	if err := want.parseWholeYAML(t.Context(), text, roomy); err != nil {
		t.Fatalf("the parts were read, and the whole gives %v", err)
	}
	if string(got.Root().AppendJSON(nil)) != string(want.Root().AppendJSON(nil)) || len(got.cells) != len(want.cells) {
		t.Fatalf("got %s, want %s", got.Root().AppendJSON(nil), want.Root().AppendJSON(nil))
	}
	for i, c := range want.cells {
		// A value that is not written has no place of its own, so the library gives it that of what follows.
		unwritten := c.kind == Null && c.size == 0
		if !unwritten && (got.lines[i] != want.lines[i] || got.columns[i] != want.columns[i]) {
			t.Errorf("cell %d is at %d:%d, want %d:%d", i, got.lines[i], got.columns[i], want.lines[i], want.columns[i])
		}
	}
	return true
}

func TestPartsReadAsTheWhole(t *testing.T) {
	for name, c := range partCases {
		t.Run(name, func(t *testing.T) {
			if got := readInParts(t, c.text); got != c.inParts {
				t.Errorf("read in parts: %v, want %v", got, c.inParts)
			}
		})
	}
}

func FuzzYAMLParts(f *testing.F) {
	for _, c := range partCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Text("api", []byte(text)); err == nil {
			readInParts(t, text)
		}
	})
}
