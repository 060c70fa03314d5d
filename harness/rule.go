package harness

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Kind is what a rule or a request is about.
type Kind string

// These are the kinds. No rule has the kind Other, so a request of that kind is allowed.
const (
	Read    Kind = "read"
	Edit    Kind = "edit"
	Execute Kind = "execute"
	Other   Kind = "other"
)

// ruleKinds returns the kinds that a rule can have.
func ruleKinds() []Kind { return []Kind{Read, Edit, Execute} }

// ParseKind reads the kind of a rule, in any letter case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(text)))
	var hint string
	switch kind {
	case Read, Edit, Execute:
		return kind, nil
	case "bash", "shell":
		hint = `; did you mean "execute"?`
	case "write":
		hint = `; did you mean "edit"?`
	default:
		hint = naming.Suggest(string(kind), []string{string(Read), string(Edit), string(Execute)})
	}
	return "", fmt.Errorf("names no kind: the kinds are read, edit and execute%s", hint)
}

// Verdict is what becomes of a request.
type Verdict string

// These are the verdicts, from the loosest to the strictest.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// verdicts returns the verdicts, the loosest first.
func verdicts() []Verdict { return []Verdict{Allow, Ask, Deny} }

// stricterThan compares two verdicts. Any verdict is stricter than the empty one.
func (v Verdict) stricterThan(other Verdict) bool {
	order := verdicts()
	return slices.Index(order, v) > slices.Index(order, other)
}

// list returns the rules that give a verdict.
func (p Permissions) list(verdict Verdict) []string {
	switch verdict {
	case Allow:
		return p.Allow
	case Ask:
		return p.Ask
	default:
		return p.Deny
	}
}

// A rule is one entry of the allow, ask or deny list.
// It has a command pattern or a path pattern, unless it is bare and covers its whole kind.
type rule struct {
	// text is the rule as it was written. It is empty in the allow that a kind has by default.
	text    string
	kind    Kind
	verdict Verdict
	// index is the rule's position in its list.
	index   int
	command *commandPattern
	path    *pathPattern
}

// maxPattern is the length of the longest pattern in bytes. It bounds the time that one match can take.
const maxPattern = 1024

var errLongPattern = fmt.Errorf("has a pattern of more than %d bytes", maxPattern)

// parseRule reads the entry at an index in a verdict's list. An error's text continues a sentence about the entry.
func parseRule(text string, verdict Verdict, index int) (rule, error) {
	text = strings.TrimSpace(text)
	name, rest, hasPattern := strings.Cut(text, "(")
	kind, err := ParseKind(name)
	if err != nil {
		return rule{}, err
	}
	r := rule{text: text, kind: kind, verdict: verdict, index: index}
	if !hasPattern {
		return r, nil
	}

	pattern, closed := strings.CutSuffix(rest, ")")
	pattern = strings.TrimSpace(pattern)
	switch {
	case !closed:
		err = errors.New("must end with the parenthesis that closes its pattern")
	case pattern == "" || pattern == `""` || pattern == "''":
		err = fmt.Errorf("has an empty pattern; write %s alone to cover the whole kind", kind)
	case len(pattern) > maxPattern:
		err = errLongPattern
	case !utf8.ValidString(pattern) || strings.ContainsFunc(pattern, isInvisible):
		err = errors.New("has a line break or an invisible character in its pattern")
	case kind == Execute:
		r.command = parseCommandPattern(strings.Map(plainSpace, pattern))
	default:
		r.path, err = parsePathPattern(pattern)
	}
	return r, err
}

func isInvisible(c rune) bool {
	const zeroWidthSpace, byteOrderMark = '\u200b', '\ufeff'
	return unicode.IsControl(c) && c != '\t' || c == zeroWidthSpace || c == byteOrderMark
}

// plainSpace turns any kind of space into the plain one. A pasted no-break space would make a deny that never matches.
func plainSpace(c rune) rune {
	if unicode.Is(unicode.Zs, c) {
		return ' '
	}
	return c
}

// rulePath returns the path, within a profile, of the entry at an index in a verdict's list.
func rulePath(verdict Verdict, index int) []string {
	return []string{"permissions", string(verdict), strconv.Itoa(index)}
}

func (r rule) bare() bool { return r.command == nil && r.path == nil }

// restricts reports whether the rule is an ask or a deny.
func (r rule) restricts() bool { return r.verdict != Allow }

// identity returns text that is the same for two spellings of one rule, whatever their verdicts.
func (r rule) identity() string {
	switch {
	case r.command != nil:
		return fmt.Sprintf("%s%q", r.kind, r.command.steps)
	case r.path != nil:
		return fmt.Sprintf("%s%d%q", r.kind, r.path.anchor, r.path.segments)
	}
	return string(r.kind)
}

// overlaps reports whether the rule's pattern and another rule's, of the same kind, may match the same request.
func (r rule) overlaps(other rule) bool {
	switch {
	case other.bare():
		return false
	case r.kind == Execute:
		return !r.command.disjoint(other.command)
	}
	return !r.path.disjoint(other.path)
}

// A ruleSet is the rules of one kind.
type ruleSet struct {
	// bare decides when no pattern matches.
	bare rule
	// patterns are the rules that have one, the loosest first.
	patterns []rule
}

// written returns the rules that are in the profile, which leaves out a default allow.
func (s *ruleSet) written() []rule {
	if s.bare.text == "" {
		return s.patterns
	}
	return slices.Concat([]rule{s.bare}, s.patterns)
}

// restricts reports whether any rule is an ask or a deny.
func (s *ruleSet) restricts() bool { return slices.ContainsFunc(s.written(), rule.restricts) }

// exceptions returns the patterns that are looser than the bare rule.
func (s *ruleSet) exceptions() []rule {
	var looser []rule
	for _, r := range s.patterns {
		if s.bare.verdict.stricterThan(r.verdict) {
			looser = append(looser, r)
		}
	}
	return looser
}

// A policy is a profile's rules by kind.
type policy map[Kind]*ruleSet

// uniformPolicy returns a policy in which each kind has only a bare rule, with this verdict and text.
func uniformPolicy(verdict Verdict, text string) policy {
	rules := policy{}
	for _, kind := range ruleKinds() {
		rules[kind] = &ruleSet{bare: rule{text: text, kind: kind, verdict: verdict}}
	}
	return rules
}

// policy parses the rules. In a profile that was never checked, a rule that cannot be read denies everything.
func (p Permissions) policy() policy {
	rules := uniformPolicy(Allow, "")
	for _, verdict := range verdicts() {
		for i, text := range p.list(verdict) {
			r, err := parseRule(text, verdict, i)
			if err != nil {
				return uniformPolicy(Deny, text)
			}
			set := rules[r.kind]
			if r.bare() {
				set.bare = r
			} else {
				set.patterns = append(set.patterns, r)
			}
		}
	}
	return rules
}
