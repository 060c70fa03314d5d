package validate

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// maxNesting bounds the stack, and ends a schema that refers to itself without going into the value.
const maxNesting = 10_000

// A run is the state of one check.
type run struct {
	meter
	matcher
	seed    maphash.Seed
	nesting int
	path    []segment // kept only while problems are put into words

	// A schema meets one value twice only by way of references, so their outcomes are remembered.
	verdicts  memory[application, bool]
	explained map[application]*findings
	// hashes keeps a value from being read again for each list or object that holds it.
	hashes memory[uint32, uint64]

	lastLookup lookup
}

// An application is one rule applied to one value.
type application struct {
	rule  *rule
	value uint32
}

// A visit applies one rule to one value.
type visit struct {
	*run
	rule  *rule
	value document.Node
	// found collects the problems. When it is nil only the verdict is wanted, and the first problem settles it.
	found *findings
	// evaluated marks the members or items that some keyword has covered. It is nil unless a schema asks.
	evaluated []bool
	failed    bool
}

// check reports whether value fits the rule. If it does, what the rule covered is marked in evaluated.
func (r *run) check(rule *rule, value document.Node, found *findings, evaluated []bool) bool {
	if r.nesting >= maxNesting && r.stopped == nil {
		r.stopped = errTooCostly
	}
	if !r.spend(1) {
		return false
	}
	v := visit{run: r, rule: rule, value: value, found: found}
	if always := rule.source.Always; always != nil {
		if !*always && v.fail() {
			v.addProblem(diagnostic.Invalid, "not allowed")
		}
		return *always
	}
	if !v.checkType() {
		return false
	}
	rest := v.unevaluatedRule()
	if evaluated != nil || rest != nil {
		v.evaluated = make([]bool, r.length(value))
	}
	r.nesting++
	v.checkOwnKeywords()
	v.checkInPlace()
	if rest != nil && !v.settled() {
		v.checkUnevaluated(rest)
	}
	r.nesting--
	if v.failed {
		return false
	}
	for i := range evaluated {
		evaluated[i] = evaluated[i] || v.evaluated[i]
	}
	return true
}

// settled reports whether nothing is gained by looking further.
func (v *visit) settled() bool { return v.failed && v.found == nil || v.stopped != nil }

// fail notes a problem with the value, and reports whether it should be put into words.
func (v *visit) fail() bool { return v.failAt(2*len(v.path) + 1) }

func (v *visit) failAt(reach int) bool {
	v.failed = true
	if v.settled() {
		return false
	}
	v.found.reach = max(v.found.reach, reach)
	if v.found.full() {
		v.found.omit(1)
		return false
	}
	return true
}

func (v *visit) addProblem(code diagnostic.Code, format string, args ...any) {
	v.record(v.found, code, fmt.Sprintf(format, args...))
}

// length counts a value's members or items.
func (r *run) length(value document.Node) int {
	length := value.Len()
	r.spend(length / 4)
	return length
}

// text returns a scalar's text, which is counted since it may have to be unescaped.
func (r *run) text(value document.Node) string {
	text := value.Text()
	r.spend(len(text) / bytesPerStep)
	return text
}

func (v *visit) checkType() bool {
	types := v.rule.source.Types
	actual := v.value.Kind().TypeName()
	if len(types) == 0 || slices.Contains(types, actual) {
		return true
	}
	if actual == "number" && slices.Contains(types, "integer") && parseDecimal(v.text(v.value)).isInteger() {
		return true
	}
	// A value of the wrong type has got less far than one that fails in any other way.
	if v.failAt(2 * len(v.path)) {
		v.addProblem(diagnostic.WrongType, "expected %s, but got %s", strings.Join(types, " or "), actual)
	}
	return false
}

func (v *visit) checkOwnKeywords() {
	for _, c := range v.rule.choices {
		if !v.isAmong(v.value, c) && v.fail() {
			v.addProblem(diagnostic.Invalid, "%s", c.message)
		}
	}
	if v.settled() {
		return
	}
	switch v.value.Kind() {
	case document.Object:
		v.checkObject()
	case document.Array:
		v.checkArray()
	case document.String:
		v.checkString()
	case document.Number:
		v.checkNumber()
	}
}

// checkCount holds a count to two limits, each of which is negative when there is none.
func (v *visit) checkCount(count, least, most int, tooFew, tooMany string) {
	if count < least && v.fail() {
		v.addProblem(diagnostic.Invalid, tooFew, least, count)
	}
	if most >= 0 && count > most && v.fail() {
		v.addProblem(diagnostic.Invalid, tooMany, most, count)
	}
}

func (v *visit) checkString() {
	s := v.rule.source
	hasLength := s.MinLength >= 0 || s.MaxLength >= 0
	if !hasLength && v.rule.pattern == nil {
		return
	}
	text := v.text(v.value)
	if hasLength {
		v.checkCount(utf8.RuneCountInString(text), s.MinLength, s.MaxLength,
			"length must be >= %d, but got %d", "length must be <= %d, but got %d")
	}
	if v.rule.pattern != nil && !v.settled() && !v.matches(v.rule.pattern, text) && v.fail() {
		v.addProblem(diagnostic.Invalid, "does not match pattern %s", quote(clip(v.rule.pattern.String(), longestList)))
	}
}

func (v *visit) checkNumber() {
	if len(v.rule.bounds) == 0 {
		return
	}
	text := v.text(v.value)
	number := parseDecimal(text)
	v.spend(1)
	for _, b := range v.rule.bounds {
		if !b.allows(number, b.decimal, &v.meter) && v.fail() {
			v.addProblem(diagnostic.Invalid, b.message, b.shown, text)
		}
	}
}
