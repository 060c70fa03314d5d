package route

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
)

// maxStates bounds one comparison of two patterns.
const maxStates = 2000

// A language is the set of values that a variable takes.
type language struct {
	// text is a regular expression for a whole value. It has no anchors, so it can be part of another.
	text  string
	spans bool
	// glob holds the segments, with * for any, if the pattern is as plain as shelves/[^/]+.
	glob []string
	prog *syntax.Prog // compiled when it is first needed
}

// newLanguage reads a pattern as a router does, for the whole value. One that cannot be read takes any value.
func newLanguage(pattern string, spans bool) *language {
	l := &language{text: "[^/]+", spans: spans}
	if spans {
		l.text = ".+"
	}
	bare := strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$")
	if strings.HasSuffix(pattern, "/") { // It gives only the value's start.
		pattern += ".*"
	} else if l.glob = globOf(bare); l.glob != nil {
		l.text = bare
		return l
	}
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil && pattern != "" {
		dropAssertions(parsed)
		l.text = parsed.String()
	}
	return l
}

func globOf(pattern string) []string {
	segments := strings.Split(strings.ReplaceAll(pattern, "[^/]+", "*"), "/")
	for _, s := range segments {
		if s == "" || s != "*" && strings.ContainsAny(s, `\.+*?()|[]{}^$`) {
			return nil
		}
	}
	return segments
}

func dropAssertions(pattern *syntax.Regexp) {
	assertions := []syntax.Op{
		syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary,
	}
	if slices.Contains(assertions, pattern.Op) {
		pattern.Op = syntax.OpEmptyMatch
	}
	pattern.Name = "" // Two patterns that are joined could repeat a group's name.
	for _, part := range pattern.Sub {
		dropAssertions(part)
	}
}

// A relation is how the values of one language lie to those of another.
type relation struct {
	// meets says that some value fits both, and exceeds that some value fits only the first.
	meets, exceeds bool
	// leads says that a value of the first would fit the second if a server decoded a slash in it.
	leads bool
	// steps is the work that it took to tell.
	steps int
}

func (l *language) compare(other *language) relation {
	switch {
	case l.text == other.text && l.spans == other.spans:
		return relation{meets: true}
	case l.glob != nil && other.glob != nil:
		return compareGlobs(l.glob, other.glob)
	case !l.compile() || !other.compile():
		return relation{meets: true, exceeds: true}
	}
	return l.explore(other)
}

func compareGlobs(own, other []string) relation {
	if len(other) < len(own) {
		return relation{exceeds: true}
	}
	r := relation{meets: len(own) == len(other), exceeds: len(own) != len(other)}
	for i, s := range own {
		if s != "*" && other[i] != "*" && !strings.EqualFold(s, other[i]) {
			return relation{exceeds: true}
		}
		r.exceeds = r.exceeds || s == "*" && other[i] != "*"
	}
	r.leads = !r.meets && own[len(own)-1] == "*"
	return r
}

// explore runs both patterns on every text at once. The alphabet is printable ASCII, and one letter for the rest.
func (l *language) explore(other *language) relation {
	type state struct{ own, other []uint32 }
	var r relation
	queue := []state{{own: l.follow(nil, uint32(l.prog.Start)), other: other.follow(nil, uint32(other.prog.Start))}}
	seen := map[string]bool{}
	var key []byte
	var next state
	for ; len(queue) > 0 && (!r.meets || !r.exceeds); queue = queue[1:] {
		if len(seen) > maxStates {
			return relation{meets: true, exceeds: true, steps: r.steps}
		}
		r.steps += matchSteps
		for c := ' '; c <= '~'+1; c++ {
			letter := c
			if c > '~' {
				letter = 'é'
			}
			next.own = l.step(next.own[:0], queue[0].own, letter)
			if len(next.own) == 0 {
				continue
			}
			next.other = other.step(next.other[:0], queue[0].other, letter)
			key = binary.AppendUvarint(key[:0], uint64(len(next.own)))
			for _, at := range slices.Concat(next.own, next.other) {
				key = binary.AppendUvarint(key, uint64(at))
			}
			if seen[string(key)] {
				continue
			}
			seen[string(key)] = true
			queue = append(queue, state{own: slices.Clone(next.own), other: slices.Clone(next.other)})
			r.meets = r.meets || l.accepts(next.own) && other.accepts(next.other)
			r.exceeds = r.exceeds || l.accepts(next.own) && !other.accepts(next.other)
		}
	}
	return r
}

func (l *language) compile() bool {
	if l.prog != nil {
		return true
	}
	parsed, err := syntax.Parse(l.text, syntax.Perl)
	if err == nil {
		l.prog, err = syntax.Compile(parsed.Simplify())
	}
	return err == nil
}

// follow adds to a sorted set an instruction, and those that it leads to without reading a letter.
func (l *language) follow(set []uint32, at uint32) []uint32 {
	i, found := slices.BinarySearch(set, at)
	if found {
		return set
	}
	set = slices.Insert(set, i, at)
	switch inst := &l.prog.Inst[at]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return l.follow(l.follow(set, inst.Out), inst.Arg)
	case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
		return l.follow(set, inst.Out)
	default:
		return set
	}
}

// step adds to next the instructions that a letter leads to from those of a set.
func (l *language) step(next, set []uint32, letter rune) []uint32 {
	if letter == '/' && !l.spans {
		return next
	}
	for _, at := range set {
		if inst := &l.prog.Inst[at]; len(inst.Rune) > 0 && inst.MatchRune(letter) {
			next = l.follow(next, inst.Out)
		}
	}
	return next
}

func (l *language) accepts(set []uint32) bool {
	return slices.ContainsFunc(set, func(at uint32) bool { return l.prog.Inst[at].Op == syntax.InstMatch })
}
