package validate_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// each joins n entries, with % standing for each one's number and ^ for the next's.
func each(n int, entry string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(strings.ReplaceAll(entry, "%", fmt.Sprint(i)), "^", fmt.Sprint(i+1))
	}
	return strings.Join(all, ",")
}

func nested(open string, levels int, middle, closer string) string {
	return strings.Repeat(open, levels) + middle + strings.Repeat(closer, levels)
}

// measured returns a check's report, and the bytes that it allocated.
func measured(t *testing.T, schema *validate.Schema, value string) (validate.Report, int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report := check(t, schema, value)
	runtime.ReadMemStats(&after)
	if detectsRaces() {
		return report, 0
	}
	return report, int(after.TotalAlloc - before.TotalAlloc)
}

// detectsRaces reports whether the race detector is on. It empties the standard
// library's pools at random, so that bytes are then no measure of a check's own cost.
func detectsRaces() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func gaveUp(report validate.Report) bool {
	return strings.Contains(joined(report.Problems, ""), "limit of work")
}

// branching makes a schema that applies itself to a value's contents in several ways, so
// that an evaluator without a memory takes time exponential in the value's depth.
func (m maker) branching() object {
	self := object{"$ref": "#"}
	var branches []any
	for range 2 + m.IntN(3) {
		inner := pick(m, self, object{"anyOf": []any{self, object{"type": "null"}}}, object{"allOf": []any{self, self}})
		branch := object{"additionalProperties": inner, pick(m, "items", "items", "contains"): inner}
		switch m.IntN(5) {
		case 0:
			branch["required"] = []string{m.name()}
		case 1:
			branch["type"] = []string{"object", "array", "string"}
		case 2:
			branch["propertyNames"] = object{"pattern": "^(a|b|k+)*$"}
		case 3:
			branch["not"] = object{"const": m.value(1)}
		}
		branches = append(branches, branch)
	}
	return object{pick(m, "anyOf", "anyOf", "oneOf", "allOf"): branches}
}

// grown makes a value whose depth, longest key, longest list and padding all grow with scale.
func (m maker) grown(scale int) string {
	leaf := pick(m, `1`, `"a"`, `null`, `{"a":[1]}`)
	value := fmt.Sprintf(`{"%s":[%s]}`, strings.Repeat("k", 200*scale), each(50*scale, leaf))
	open := pick(m, `{"a":`, `{"b":1,"k":`, `{"a":"`+strings.Repeat("x", 50)+`","b":`)
	if m.IntN(2) == 0 {
		return nested(open+"[", 7*scale, value, "]}")
	}
	return nested(open, 14*scale, value, "}")
}

func TestTheCostOfACheckGrowsWithTheInputsSizeAlone(t *testing.T) {
	// These hold at every scale. A cost that grew with depth times size, or key times list, would pass them.
	const stepsPerByte, allocatedPerByte = 150, 600
	for seed := range uint64(40) {
		text := string(encode(t, newMaker(seed).branching()))
		schema := compile(t, text)
		steps := map[int]int{}
		for _, scale := range []int{2, 8} {
			value := newMaker(seed).grown(scale)
			report, allocated := measured(t, schema, value)
			steps[scale] = report.Steps
			if gaveUp(report) || report.Steps > 300_000+stepsPerByte*len(value) || allocated > 2<<20+allocatedPerByte*len(value) {
				t.Fatalf("seed %d: %d bytes took %d steps and allocated %d bytes against %s", seed, len(value), report.Steps, allocated, text)
			}
		}
		if steps[8] > 6*steps[2] {
			t.Errorf("seed %d: four times the input took %d steps, up from %d, against %s", seed, steps[8], steps[2], text)
		}
	}
}

func TestCostlyKeywordsAreCheckedInFewSteps(t *testing.T) {
	const n = 20_000
	doubling := `{"$ref":"#/$defs/0","$defs":{` +
		each(60, `"%":{"allOf":[{"$ref":"#/$defs/^"},{"$ref":"#/$defs/^"}]}`) + `,"60":{"type":"string"}}}`
	for _, c := range []struct {
		name, schema, value string
		problems            int
	}{
		{"unique items", `{"uniqueItems":true}`, "[" + each(n, `{"a":[%e-999]}`) + "]", 0},
		{"a long enum", `{"items":{"enum":[` + each(2000, `"v%"`) + `]}}`, "[" + each(n, `"v1999"`) + "]", 0},
		{"many misses of a long enum", `{"items":{"enum":[` + each(2000, `"v%"`) + `]}}`, "[" + each(10*n, `"x"`) + "]", 10 * n},
		{"many properties", `{"items":{"properties":{` + each(2000, `"p%":{}`) + `}}}`, "[" + each(n, `{}`) + "]", 0},
		{"a wide pattern", `{"pattern":"[a-z]{1,100}@"}`, `"` + strings.Repeat("a", 50*n) + `"`, 1},
		{"property names", `{"propertyNames":{"pattern":"^k[0-9]{1,200}$"}}`, "{" + each(n, `"k%":1`) + "}", 0},
		{"unknown properties", `{"additionalProperties":false}`, "{" + each(n, `"k%":1`) + "}", 1},
		{"a long key", `{"additionalProperties":{"items":{"type":"string"}}}`, `{"` + strings.Repeat("k", 5*n) + `":[` + each(n, "1") + "]}", n},
		{"references that double, and fit", doubling, `"` + strings.Repeat("a", n) + `"`, 0},
		{"references that double, and fail", doubling, `["` + strings.Repeat("a", n) + `"]`, 1},
		{"a tagged union", `{"items":{"anyOf":[` + each(30, `{"properties":{"z":{"const":%}},"additionalProperties":{"type":"integer"}}`) + `]}}`,
			"[" + each(1000, "{"+each(20, `"f%":1`)+`,"z":29}`) + "]", 0},
	} {
		report, allocated := measured(t, compile(t, c.schema), c.value)
		if got := len(report.Problems) + report.More; got != c.problems || gaveUp(report) {
			t.Errorf("%s: %d problems, want %d: %.200v", c.name, got, c.problems, report.Problems)
		}
		if report.Steps > 3*len(c.value) || allocated > 50*len(c.value) {
			t.Errorf("%s: %d bytes took %d steps and allocated %d bytes", c.name, len(c.value), report.Steps, allocated)
		}
		if size := len(joined(report.Problems, "")); size > 5000*min(c.problems, validate.MaxProblems) {
			t.Errorf("%s: the problems take %d bytes", c.name, size)
		}
	}
}

// What was evaluated cannot be remembered, so this schema is the kind that still doubles.
func costlySchema(t *testing.T) *validate.Schema {
	return compile(t, `{"unevaluatedProperties":false,"$ref":"#/$defs/0","$defs":{`+
		each(60, `"%":{"anyOf":[{"$ref":"#/$defs/^"},{"$ref":"#/$defs/^"}]}`)+`,"60":{}}}`)
}

func TestWorkPastTheAllowanceIsRefused(t *testing.T) {
	t.Parallel()
	if report := check(t, costlySchema(t), `{}`); !gaveUp(report) || report.Steps > 1_100_000 {
		t.Errorf("%d steps: %v", report.Steps, report.Problems)
	}
	// A check that was given up under "not" must not pass for one that failed.
	negated := compile(t, `{"not":{"pattern":"a[ab]{900}c"}}`)
	m := newMaker(1)
	text := make([]byte, 100_000)
	for i := range text {
		text[i] = pick[byte](m, 'a', 'b')
	}
	if report := check(t, negated, `"`+string(text)+`"`); !gaveUp(report) {
		t.Errorf("%d steps: %v", report.Steps, report.Problems)
	}
}

// An endingContext ends once it has been asked a number of times.
type endingContext struct {
	context.Context
	left int
}

func (c *endingContext) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestACheckStopsWithItsContext(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"reading": "[" + each(100_000, "1") + "]", "evaluating": `{}`} {
		ctx := &endingContext{Context: t.Context(), left: 5}
		_, err := costlySchema(t).Check(ctx, []byte(value))
		if !errors.Is(err, context.Canceled) || ctx.left < -5 {
			t.Errorf("%s: ended with %v, after %d more looks at the context", name, err, -ctx.left)
		}
	}
}

func TestValuesPastALimitAreRefusedByName(t *testing.T) {
	t.Parallel()
	anything := compile(t, `{}`)
	for _, c := range []struct{ value, want string }{
		{`{"a":` + nested("[", validate.MaxDepth-1, "", "]") + "}", ""},
		{`{"a":` + nested("[", validate.MaxDepth, "", "]") + "}", "a: is nested deeper than the limit of 128 levels"},
		{`{"a":{` + each(validate.MaxMembers, `"%":1`) + "}}", ""},
		{`{"a":{` + each(validate.MaxMembers+1, `"%":1`) + "}}", "a: the object has more than the limit of 100000 keys"},
		{"[" + strings.Repeat(`{"a":1,"b":1,"c":1,"d":1},`, validate.MaxKeys/4) + `{"a":1}]`, "the inputs hold more than the limit of 2000000 keys"},
		{"[" + strings.Repeat("1,", validate.MaxValues) + "1]", "the inputs hold more than the limit of 6000000 keys and values"},
	} {
		if got := joined(check(t, anything, c.value).Problems, ""); got != c.want {
			t.Errorf("%.40s: got %q, want %q", c.value, got, c.want)
		}
	}
	_, err := validate.Read(make([]byte, validate.MaxBytes+1))
	if err == nil || err.Error() != "the inputs are larger than the limit of 128 MiB" {
		t.Errorf("got %v", err)
	}
}

func joined(problems []diagnostic.Diagnostic, separator string) string {
	var texts []string
	for _, problem := range problems {
		texts = append(texts, problem.String())
	}
	return strings.Join(texts, separator)
}
