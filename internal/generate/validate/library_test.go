package validate_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

type object = map[string]any

// A maker makes schemas and values from so few parts that they often fit each other.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 1))} }

func pick[T any](m maker, from ...T) T { return from[m.IntN(len(from))] }

func (m maker) name() string { return pick(m, "a", "b", "ab", "é\n") }

func (m maker) number() json.Number {
	return pick[json.Number](m, "0", "-0.0", "1", "1.0", "10e-1", "2", "-2", "0.5", "0.05", "1.5", "20", "2E1", "3e30",
		"9007199254740993", "9007199254740992", "1e-400", "-0.50")
}

func (m maker) value(depth int) any {
	switch kind := m.IntN(8); {
	case depth > 0 && kind < 3:
		members := object{}
		for range m.IntN(4) {
			members[m.name()] = m.value(depth - 1)
		}
		return members
	case depth > 0 && kind < 5:
		items := []any{}
		for range m.IntN(4) {
			items = append(items, m.value(depth-1))
		}
		return items
	}
	return pick[any](m, nil, true, false, "", "1", m.name(), m.name(), m.number(), m.number(), m.number())
}

// schema makes one that may refer to the root, but only from inside the value, where that is no loop.
func (m maker) schema(depth int, inside bool) any {
	if depth == 0 || m.IntN(10) == 0 {
		return pick[any](m, true, true, false, object{"type": pick(m, "string", "integer", "object")})
	}
	same := func() any { return m.schema(depth-1, inside) }
	inner := func() any { return m.schema(depth-1, true) }
	s := object{}
	for range 1 + m.IntN(3) {
		switch m.IntN(14) {
		case 0:
			s["type"] = []string{pick(m, "null", "object", "number", "boolean"), pick(m, "array", "integer", "string")}
		case 1:
			s["const"] = m.value(1)
		case 2:
			s["enum"] = []any{m.value(2), m.value(1), m.value(0)}
		case 3:
			s[pick(m, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")] = m.number()
			s["multipleOf"] = pick[json.Number](m, "0.5", "2", "0.01", "3", "1e1", "1e-400", "9007199254740993")
		case 4:
			s[pick(m, "min", "max")+pick(m, "Length", "Items", "Properties", "Contains")] = m.IntN(3)
		case 5:
			s["pattern"] = pick(m, "^a", "b$", `\n`)
			s["uniqueItems"] = true
		case 6:
			s["required"] = []string{m.name()}
		case 7:
			s[pick(m, "properties", "properties", "patternProperties")] = object{m.name(): inner(), m.name(): inner()}
		case 8:
			s[pick(m, "items", "contains", "additionalProperties", "propertyNames")] = inner()
		case 9:
			s[pick(m, "unevaluatedItems", "unevaluatedProperties")] = inner()
			s["prefixItems"] = []any{inner()}
		case 10:
			s[pick(m, "anyOf", "anyOf", "oneOf", "allOf")] = []any{same(), same()}
		case 11:
			s[pick(m, "not", "if", "if")] = same()
			s[pick(m, "then", "else")] = same()
		case 12:
			s["dependentRequired"] = object{m.name(): []string{m.name()}}
			s["dependentSchemas"] = object{m.name(): same()}
		case 13:
			if inside {
				s[pick(m, "$ref", "$ref", "$dynamicRef")] = "#"
			}
		}
	}
	return s
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func compile(t testing.TB, schema string) *validate.Schema {
	t.Helper()
	compiled, err := validate.Compile([]byte(schema))
	if err != nil {
		t.Fatalf("%s: %v", schema, err)
	}
	return compiled
}

func check(t testing.TB, schema *validate.Schema, value string) validate.Report {
	t.Helper()
	report, err := schema.Check(t.Context(), []byte(value))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// compareWithLibrary checks some values against one schema, and returns how many of them fit.
func compareWithLibrary(t *testing.T, m maker, values int) (fitting int) {
	schema := string(encode(t, m.schema(3, false)))
	ours := compile(t, schema)
	theirs := jsonschema.MustCompileString("schema.json", schema)
	for range values {
		value := m.value(3)
		text := string(encode(t, value))
		want := theirs.Validate(value)
		got := check(t, ours, text)
		if (want == nil) != (len(got.Problems) == 0) {
			t.Fatalf("%s against %s:\n got: %v\nwant: %v", text, schema, got.Problems, want)
		}
		if want == nil {
			fitting++
		}
	}
	return fitting
}

func TestVerdictsAreTheLibrarys(t *testing.T) {
	t.Parallel()
	const schemas, values = 1000, 30
	fitting := 0
	for seed := range uint64(schemas) {
		fitting += compareWithLibrary(t, newMaker(seed), values)
	}
	if share := 100 * fitting / (schemas * values); share < 25 || share > 75 {
		t.Errorf("%d%% of the values fit, so one verdict is hardly tested", share)
	}
}

func FuzzVerdicts(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { compareWithLibrary(t, newMaker(seed), 100) })
}

// The first item uses up what a check leaves to the regexp package, so the last meets the automaton.
func FuzzPatterns(f *testing.F) {
	for _, pattern := range []string{
		``, `^$`, `^a+$`, `a|b$`, `\bab\b`, `\Ba`, `(?m)^b$`, `(?i)^É`, `^.$`, `(?s)a.b`, `^[^a]{2,3}$`, `(a*)*b`, `[^\x00-\x{10FFFF}]`,
	} {
		for _, text := range []string{"", "a", "aa", "x ab y", "xab", "a\nb", "é", "\n", "😀😀"} {
			f.Add(pattern, text)
		}
	}
	first := strings.Repeat("x", 200_000/4-1)
	f.Fuzz(func(t *testing.T, pattern, text string) {
		pattern = strings.ToValidUTF8(pattern, "")
		text = strings.ToValidUTF8(text, "")
		want, err := regexp.MatchString(pattern, text)
		if err != nil || len(pattern)+len(text) > 100 {
			return
		}
		schema := object{"prefixItems": []any{object{"pattern": "^x"}}, "items": object{"pattern": pattern}}
		got := check(t, compile(t, string(encode(t, schema))), string(encode(t, []string{first, text, text})))
		if (len(got.Problems) == 0) != want {
			t.Errorf("%q in %q: got %v, want a match: %t", pattern, text, got.Problems, want)
		}
	})
}

func TestProblemsSayWhatIsWrongAndWhere(t *testing.T) {
	t.Parallel()
	const union = `{"anyOf":[{"type":"string"},{"properties":{"a":{"type":"string"}}},{"type":"null"}]}`
	const draft7 = `{"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range []struct{ schema, value, want string }{
		{`{"items":{"properties":{"a b":{"type":["string","null"]}}}}`, `[{},{"a b":1}]`, `1."a b": expected string or null, but got number`},
		{`{"required":["a","b","c'"]}`, `{"b":1}`, `missing properties: 'a', 'c\''`},
		{`{"additionalProperties":false}`, `{"b":1,"a":1}`, "additionalProperties 'b', 'a' not allowed"},
		{`{"enum":["5%",1,null]}`, `2`, `value must be one of "5%", 1, null`},
		{`{"const":"a"}`, `2`, `value must be "a"`},
		{`{"const":{}}`, `2`, "const failed"},
		{`{"minimum":1.5,"multipleOf":2}`, `1.0`, "1.0 not multipleOf 2; must be >= 1.5 but found 1.0"},
		{`{"maxLength":1,"pattern":"^a"}`, `"éé"`, "does not match pattern '^a'; length must be <= 1, but got 2"},
		{`{"uniqueItems":true}`, `[0,{"a":1,"b":2},{"b":2.0,"a":1}]`, "items at index 1 and 2 are equal"},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":1}`, "ab: length must be <= 1, but got 2"},
		{union, `{"a":1}`, "a: expected string, but got number"},
		{`{"anyOf":[{"required":["a"]},{"required":["b"]}]}`, `{}`, "missing properties: 'a', or missing properties: 'b'"},
		{`{"oneOf":[{},false,{}]}`, `1`, "valid against schemas at indexes 0 and 2"},
		{draft7 + `"items":[{}],"additionalItems":false}`, `[1,2]`, "1: not allowed"},
		{draft7 + `"dependencies":{"a":["b"]}}`, `{"a":1}`, "property 'b' is required, if 'a' property exists"},
		{`{}`, `[1.8e308]`, "0: the number is out of range"},
		{`{}`, `[1.7e308,1e-999]`, ""},
		{`{}`, `1 2`, "not valid JSON: more follows the value"},
		{`{}`, ``, "not valid JSON: EOF"},
	} {
		report := check(t, compile(t, c.schema), c.value)
		if got := joined(report.Problems, "; "); got != c.want {
			t.Errorf("%s against %s:\n got: %s\nwant: %s", c.value, c.schema, got, c.want)
		}
	}
}

func TestADynamicReferenceBetweenResourcesIsRefused(t *testing.T) {
	t.Parallel()
	_, err := validate.Compile([]byte(`{"$id":"urn:a","$dynamicAnchor":"x","items":{"$dynamicRef":"#x"}}`))
	if err == nil || !slices.Contains(strings.Fields(err.Error()), "dynamic") {
		t.Errorf("got %v", err)
	}
}
