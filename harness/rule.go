package harness

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Kind is what a rule or a request is about.
type Kind string

// The kinds. No rule has the kind Other, so a request of that kind is allowed.
const (
	Read    Kind = "read"
	Edit    Kind = "edit"
	Execute Kind = "execute"
	Other   Kind = "other"
)

func kinds() []Kind { return []Kind{Read, Edit, Execute} }

// Verdict is what becomes of a request.
type Verdict string

// The verdicts, from the loosest to the strictest.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

func (v Verdict) exceeds(other Verdict) bool {
	order := []Verdict{Allow, Ask, Deny}
	return slices.Index(order, v) > slices.Index(order, other)
}

// ParseKind reads the kind of a rule, in any letter case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(text)))
	hint := naming.Suggest(string(kind), []string{string(Read), string(Edit), string(Execute)})
	switch kind {
	case Read, Edit, Execute:
		return kind, nil
	case "bash", "shell":
		hint = `; did you mean "execute"?`
	case "write":
		hint = `; did you mean "edit"?`
	}
	return "", fmt.Errorf("names no kind: the kinds are read, edit and execute%s", hint)
}

// maxPattern bounds the time that one match can take.
const maxPattern = 1024

// A rule is one entry of the three lists. A bare one has neither pattern.
type rule struct {
	text    string // as written; empty for the allow that an unmentioned kind gets
	kind    Kind
	verdict Verdict
	command *commandPattern
	path    *pathPattern
}

func parseRule(text string, verdict Verdict) (rule, error) {
	r := rule{text: strings.TrimSpace(text), verdict: verdict}
	name, rest, patterned := strings.Cut(r.text, "(")
	var err error
	if r.kind, err = ParseKind(name); err != nil || !patterned {
		return r, err
	}
	pattern, closed := strings.CutSuffix(rest, ")")
	switch pattern = strings.TrimSpace(pattern); {
	case !closed:
		err = errors.New("must end with the parenthesis that closes its pattern")
	case pattern == "" || pattern == `""` || pattern == "''":
		err = fmt.Errorf("has an empty pattern; write %s alone to cover the whole kind", r.kind)
	case len(pattern) > maxPattern:
		err = fmt.Errorf("has a pattern of more than %d bytes", maxPattern)
	case !utf8.ValidString(pattern) || strings.ContainsFunc(pattern, func(c rune) bool { return unicode.IsControl(c) && c != '\t' || c == '\u200b' || c == '\ufeff' }):
		err = errors.New("has a line break or an invisible character in its pattern")
	case r.kind == Execute:
		r.command = parseCommandPattern(strings.Map(plainSpace, pattern))
	default:
		r.path, err = parsePathPattern(pattern)
	}
	return r, err
}

// plainSpace keeps a pasted no-break space from making a deny that never matches.
func plainSpace(c rune) rune {
	if unicode.Is(unicode.Zs, c) {
		return ' '
	}
	return c
}

func (r rule) bare() bool { return r.command == nil && r.path == nil }

func (r rule) strict() bool { return r.verdict != Allow }

// identity is the same for two spellings of one rule.
func (r rule) identity() string {
	switch {
	case r.command != nil:
		return fmt.Sprintf("%s%q", r.kind, r.command.steps)
	case r.path != nil:
		return fmt.Sprintf("%s%d%q", r.kind, r.path.anchor, r.path.segments)
	}
	return string(r.kind)
}

// lists yields the three lists, the loosest first.
func (p Permissions) lists(yield func(Verdict, []string) bool) {
	_ = yield(Allow, p.Allow) && yield(Ask, p.Ask) && yield(Deny, p.Deny)
}

// A ruleSet is the rules of one kind.
type ruleSet struct {
	bare     rule
	patterns []rule // the loosest first
}

// A policy is a profile's rules by kind.
type policy map[Kind]*ruleSet

// policy parses the rules. In a profile that was never checked, a rule that cannot be read denies everything.
func (p Permissions) policy() policy {
	rules := policy{}
	for _, kind := range kinds() {
		rules[kind] = &ruleSet{bare: rule{kind: kind, verdict: Allow}}
	}
	for verdict, list := range p.lists {
		for _, text := range list {
			switch r, err := parseRule(text, verdict); {
			case err != nil:
				for kind := range rules {
					rules[kind] = &ruleSet{bare: rule{text: text, kind: kind, verdict: Deny}}
				}
				return rules
			case r.bare():
				rules[r.kind].bare = r
			default:
				rules[r.kind].patterns = append(rules[r.kind].patterns, r)
			}
		}
	}
	return rules
}

// all returns the rules that were written.
func (s *ruleSet) all() []rule {
	if s.bare.text == "" {
		return s.patterns
	}
	return append([]rule{s.bare}, s.patterns...)
}

// has reports whether a rule, bare or not, gives that verdict.
func (s *ruleSet) has(verdict Verdict) bool {
	return slices.ContainsFunc(s.all(), func(r rule) bool { return r.verdict == verdict })
}

func (s *ruleSet) strict() bool { return s.has(Ask) || s.has(Deny) }

// exceptions returns the patterns that are looser than the bare rule.
func (s *ruleSet) exceptions() []rule {
	return slices.DeleteFunc(slices.Clone(s.patterns), func(r rule) bool { return !s.bare.verdict.exceeds(r.verdict) })
}
