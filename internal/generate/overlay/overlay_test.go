package overlay_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/theory/jsonpath"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/overlay"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

var limits = document.Limits{Bytes: 16 << 20, Depth: 50}

func parse(t testing.TB, name, text string) *document.Document {
	t.Helper()
	doc, err := document.Parse(context.Background(), name, nil, text, limits)
	testkit.Must(t, err)
	return doc
}

// overlayOf returns an overlay whose first action is on line 3.
func overlayOf(t testing.TB, version string, actions ...string) []*document.Document {
	t.Helper()
	text := "overlay: " + version + "\nactions:\n- " + strings.Join(actions, "\n- ")
	return []*document.Document{parse(t, "fix.yaml", text)}
}

func TestActions(t *testing.T) {
	for _, test := range []struct {
		name, version, description string
		actions                    []string
		want                       string
	}{
		{
			name:        "objects merge, in order and with their digits",
			description: `{"z": 1.10, "a": {"k": 9007199254740993, "l": [1], "s": "\u00e9\n"}}`,
			actions:     []string{`{target: $, update: {b: 1e400, a: {l: [2], m: 0x1F, s: "\t"}, z: 2.50}}`},
			want:        `{"z":2.50,"a":{"k":9007199254740993,"l":[1,2],"s":"\t","m":31},"b":1e400}`,
		},
		{
			name:        "a list gains an item, or a list's items",
			description: `{"a": [], "b": [[0]]}`,
			actions:     []string{`{target: $.*, update: {n: 1}}`, `{target: $.a, update: [2, [3]]}`, `{target: $.b, update: x}`},
			want:        `{"a":[{"n":1},2,[3]],"b":[[0],{"n":1},"x"]}`,
		},
		{
			name:        "a primitive is replaced by any other",
			description: `{"a": ["x", 1, null], "b": true}`,
			actions:     []string{`{target: '$.a[1:]', update: y}`, `{target: $.b, update: null}`},
			want:        `{"a":["x","y","y"],"b":null}`,
		},
		{
			name:        "one update is edited apart in each place",
			description: `{"a": {}, "b": {}}`,
			actions:     []string{`{target: $.*, update: {l: [1]}}`, `{target: $.a.l, update: 2}`},
			want:        `{"a":{"l":[1,2]},"b":{"l":[1]}}`,
		},
		{
			name:        "a value that matches twice changes once",
			description: `{"a": []}`,
			actions:     []string{`{target: '$["a", "a", *]', update: 1}`},
			want:        `{"a":[1]}`,
		},
		{
			name:        "neighbours are removed together, and later indexes shift",
			description: `{"a": [0, 1, 2, 3, {"a": 4}]}`,
			actions:     []string{`{target: '$.a[0, 1]', remove: true, update: 5}`, `{target: '$.a[1]', remove: yes}`, `{target: '$.a..a', remove: true}`},
			want:        `{"a":[2,{}]}`,
		},
		{
			name:        "removing a repeated key does not bring back the earlier one",
			description: `{"a": 1, "b": 2, "a": 3, "b": 4}`,
			actions:     []string{`{target: $.a, remove: true}`, `{target: '$[?@ == 2]', remove: true}`},
			want:        `{"b":4}`,
		},
		{
			name:        "a move",
			description: `{"old": {"get": {"n": 1}}}`,
			actions: []string{
				`{target: $.old.get, update: {m: 2}}`, `{target: $, update: {new: {}}}`, `{target: $.new, copy: $.old}`,
				`{target: $.old.get.n, update: 3}`, `{target: $.old.get.m, remove: true}`,
			},
			want: `{"old":{"get":{"n":3}},"new":{"get":{"n":1,"m":2}}}`,
		},
		{
			name:        "a copy into itself takes what was there before",
			description: `{"a": [1], "b": [2]}`,
			actions:     []string{`{target: $.a, update: 0}`, `{target: $.*, copy: $.a}`},
			want:        `{"a":[1,0,1,0],"b":[2,1,0]}`,
		},
		{
			name:        "what an anchor shares is changed in one place only",
			description: "a: &shared {n: 1}\nb: *shared",
			actions:     []string{`{target: $.b.n, update: 2}`},
			want:        `{"a":{"n":1},"b":{"n":2}}`,
		},
		{
			name:        "1.0 replaces a value of another shape",
			version:     "1.0",
			description: `{"type": "string", "items": [1]}`,
			actions:     []string{`{target: $, update: {type: [string, "null"], items: {}}}`},
			want:        `{"type":["string","null"],"items":{}}`,
		},
		{
			name:        "match takes the whole text, whichever alternative fits",
			description: `["list", "listAll", "forget", "get", "a\rb", "a-b"]`,
			actions:     []string{`{target: '$[?match(@, "l|list|get|a.b")]', remove: true}`, `{target: '$[?match(@, @.none)]', remove: true}`},
			want:        `["listAll","forget","a\rb"]`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.version == "" {
				test.version = "1.1.0"
			}
			description := parse(t, "api", test.description)
			before := description.Root().JSON()
			result, _, err := overlay.Apply(t.Context(), description, overlayOf(t, test.version, test.actions...), limits)
			testkit.Must(t, err)
			testkit.Equal(t, result.Root().JSON(), test.want)
			testkit.Equal(t, description.Root().JSON(), before)
		})
	}
}

func TestRefusals(t *testing.T) {
	description := parse(t, "api.json", `{"info": {"title": "x"}, "tags": [{"name": "a"}]}`)
	for action, want := range map[string]string{
		`x`:                                       "an action must be an object",
		`{target: $, remove: null}`:               "remove must be true or false, not null",
		`{update: 1}`:                             "an action needs a target",
		`{target: $.info, updates: {}}`:           `an action has no key "updates"`,
		`{target: $.info, target: $.tags}`:        "target is given again",
		`{target: $.info, remove: "true"}`:        "remove must be true or false",
		`{target: $, update: {}, copy: $.info}`:   "copy and update cancel each other",
		`{target: [a]}`:                           "target must be a JSONPath query, not a list",
		`{target: $.info.x-logo}`:                 "target is not a query that RFC 9535 allows",
		`{target: $, remove: true}`:               "the whole description cannot be removed",
		`{target: $.info, update: x}`:             "$['info'] is an object, and text cannot be merged",
		`{target: $, update: {tags: null}}`:       "$['tags'] is a list, and null cannot be merged",
		`{target: $.tags.*, update: {name: [b]}}`: "$['tags'][0]['name'] is text, and a list cannot be merged",
		`{target: $.*, update: {}}`:               "the target matches both an object and a list",
		`{target: $.info, copy: $.*}`:             "copy must match one value, and it matches 2",
		`{target: $.info, copy: $.none}`:          "copy must match one value, and it matches 0",
	} {
		_, _, err := overlay.Apply(t.Context(), description, overlayOf(t, "1.1.0", action), limits)
		testkit.Holds(t, fmt.Sprint(err), "fix.yaml:3: "+want)
	}
	for text, want := range map[string]string{
		"openapi: 3.1.0":               "fix.yaml: not an overlay",
		"overlay: 1.10.0\nactions: []": `fix.yaml:1: version "1.10.0" is not one that Spotlight reads`,
		"overlay: 1.0.0":               "fix.yaml:1: an overlay needs a list of actions",
		"overlay: 1.0.0\nactions: {}":  "fix.yaml:2: actions must be a list",
	} {
		_, _, err := overlay.Apply(t.Context(), description, []*document.Document{parse(t, "fix.yaml", text)}, limits)
		testkit.Holds(t, fmt.Sprint(err), want)
	}
}

func TestEachValueKeepsItsPlace(t *testing.T) {
	description := parse(t, "api.json", "{\n\"a\": [\n0,\n1],\n\"b\": {\n\"c\": 2}}")
	overlays := overlayOf(t, "1.1.0",
		`{target: '$.a[0]', remove: true}`, `{target: $.b, update: {d: 3}}`, `{target: $.none, remove: true}`)
	result, unused, err := overlay.Apply(t.Context(), description, overlays, limits)
	testkit.Must(t, err)
	root := result.Root()
	first := slices.Collect(root.Get("a").Items())[0]
	var places []string
	for _, n := range []document.Node{first, root.Get("b"), root.Get("b").Get("c"), root.Get("b").Get("d"), unused[0].Target} {
		places = append(places, n.Errorf("%s", n.Origin().Pointer()).Error())
	}
	testkit.Equal(t, strings.Join(places, "\n"), `api.json:4: /a/1
api.json:5: /b
api.json:6: /b/c
fix.yaml:4: /actions/1/update/d
fix.yaml:5: /actions/2/target`)
}

func TestCostlyOverlaysAreRefused(t *testing.T) {
	nested := strings.Repeat(`{"a":`, 40) + `"` + strings.Repeat("a", 1<<20) + `"` + strings.Repeat("}", 40)
	twice := strings.Repeat(`["a","a"]`, 39)
	for name, test := range map[string]struct {
		actions []string
		want    string
	}{
		"a union":        {actions: []string{`{target: '$` + twice + `.none'}`}, want: "million steps"},
		"in a function":  {actions: []string{`{target: '$[?count(@` + twice + `) == 0]'}`}, want: "million steps"},
		"nested filters": {actions: []string{`{target: '$` + strings.Repeat("..[?$", 9) + ".none" + strings.Repeat("]", 9) + `'}`}, want: "million steps"},
		"a pattern":      {actions: []string{`{target: '$..[?search(@, "(a?){1000}b")]'}`}, want: "million steps"},
		"a long query":   {actions: []string{`{target: '$` + strings.Repeat(".a", 9000) + `'}`}, want: "longer than"},
		"doubling":       {actions: slices.Repeat([]string{`{target: $, copy: $}`}, 9), want: "add more than a quarter"},
		"nesting":        {actions: []string{`{target: $` + strings.Repeat(".a", 20) + `, update: {b: ` + strings.Repeat("[", 35) + strings.Repeat("]", 35) + `}}`}, want: "nested deeper"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, _, err := overlay.Apply(t.Context(), parse(t, "api", nested), overlayOf(t, "1.1.0", test.actions...), limits)
			testkit.Equal(t, errors.Is(err, document.ErrLimit), true)
			testkit.Holds(t, fmt.Sprint(err), test.want)
		})
	}

	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, _, err := overlay.Apply(stopped, parse(t, "api", nested), overlayOf(t, "1.1.0", `{target: '$`+twice+`'}`), limits)
	testkit.Equal(t, errors.Is(err, context.Canceled), true)
}

// removedAt is what the library's own walk leaves of a value, once a query's matches are taken out.
func removedAt(value any, pointer string, matched map[string]bool) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, member := range value {
			if at := pointer + "/" + key; !matched[at] {
				kept[key] = removedAt(member, at, matched)
			}
		}
		return kept
	case []any:
		kept := []any{}
		for i, item := range value {
			if at := fmt.Sprint(pointer, "/", i); !matched[at] {
				kept = append(kept, removedAt(item, at, matched))
			}
		}
		return kept
	}
	return value
}

// FuzzTargets holds our walk to the library's.
func FuzzTargets(f *testing.F) {
	const text = `{"a": [0, 1.0, "b", null, true, [2, 3], {"a": "@"}], "b": {"a": 1, "$": {"c": [2, 3]}, "": "ab"}, "c": 1}`
	for _, query := range []string{
		`$.a[-1]`, `$.a[-2]`, `$.a[9]`, `$.a[-9]`, `$.a[1:5:2]`, `$.a[::-2]`, `$.a[5:1:-1]`, `$.a[::0]`, `$.b[0]`, `$..a`, `$..[1]`, `$.*.*`,
		`$..[?@.a]`, `$.a[?!@.a]`, `$..[?@ == 1]`, `$..[?@ == $.c]`, `$.a[?@ == $.b['$'].c]`, `$..[?@.a == '@']`, `$..[?@[''] > 'a']`,
		`$..[?@[1] == 3]`, `$..[?@ == null]`, `$[?@.none == @.other]`, `$.a[?!(@ < 1 || @ == 'b') && $.c]`, `$[?@[?@.a == '@']]`,
		`$..[?length(@) == 2]`, `$[?count(@..*) > 5]`, `$[?count(@.a) == 1]`, `$[?value(@..c) == $.a[5]]`, `$..[?search(@, 'b')]`,
		`$.a[?!search(@, $.a[2])]`, `$[?count(@[?@ == 1]) == count(@[?count(@.*) == 2])]`, `$[?@['$'].c[0] == 2 && @['$'] != @.a]`,
	} {
		f.Add(query)
	}
	description := parse(f, "api.json", text)
	var plain any
	testkit.Must(f, json.Unmarshal([]byte(text), &plain))
	f.Fuzz(func(t *testing.T, query string) {
		actions, _ := json.Marshal([]any{map[string]any{"target": query, "remove": true}})
		overlays := []*document.Document{parse(t, "fix.json", `{"overlay": "1.1.0", "actions": `+string(actions)+`}`)}
		result, _, err := overlay.Apply(t.Context(), description, overlays, limits)
		path, refused := jsonpath.Parse(query)
		if refused != nil || query == "$" || errors.Is(err, document.ErrLimit) || strings.Contains(query, "match") {
			return
		}
		testkit.Must(t, err)
		defer func() { _ = recover() }() // The library panics on a pattern that is missing.
		matched := map[string]bool{}
		for at := range path.SelectLocated(plain).Paths() {
			matched[at.Pointer()] = true
		}
		var got any
		testkit.Must(t, json.Unmarshal([]byte(result.Root().JSON()), &got))
		testkit.Equal(t, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", removedAt(plain, "", matched)))
	})
}

func TestAnActionWithOnlyATargetIsValidButReported(t *testing.T) {
	description := parse(t, "api.json", `{"info": {}}`)
	overlays := overlayOf(t, "1.0.0", `{target: $.info}`, `{target: $.info, remove: false}`)
	_, unused, err := overlay.Apply(t.Context(), description, overlays, limits)
	if err != nil || len(unused) != 1 || unused[0].Reason != "has no update, copy or remove" {
		t.Errorf("got %v and %v, want only the first action reported", unused, err)
	}
}
