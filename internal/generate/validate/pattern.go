package validate

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// The regexp package may take the length of a text times the size of a pattern, and can
// be neither counted nor stopped. So it gets only the first, small matches of a check.
// The rest run the same program as an automaton whose states are built as they are
// met: nearly every character then costs one look in a table, and building is counted.

const (
	// regexpAllowance is the work, in characters times instructions, that one check leaves to the regexp package.
	regexpAllowance = 200_000
	// maxAutomata bounds the bytes of states that one check keeps.
	maxAutomata = 8 << 20
	// stateBytes is about the size of a state without its threads, and moveBytes that of an entry in its map.
	stateBytes = 1200
	moveBytes  = 32
	// charactersPerStep is how many are looked up in a table for one step.
	charactersPerStep = 8
)

type pattern struct {
	*regexp.Regexp
	program *syntax.Prog
}

func newPattern(compiled *regexp.Regexp) *pattern {
	// Neither step can fail, since the regexp package has taken the same ones.
	parsed, _ := syntax.Parse(compiled.String(), syntax.Perl)
	program, _ := syntax.Compile(parsed.Simplify())
	return &pattern{Regexp: compiled, program: program}
}

// A matcher holds what one check has built for its patterns.
type matcher struct {
	delegated int64 // the work that was left to the regexp package
	starts    map[*pattern]*state
	states    map[stateKey]*state
	size      int
}

// A state is the threads of a program that are alive between two characters.
type state struct {
	threads []uint32
	// before stands for the character just read, as far as ^, $ and \b can tell.
	before rune
	// matched says that the pattern has been found.
	matched bool
	ascii   [utf8.RuneSelf]*state
	others  map[rune]*state
}

type stateKey struct {
	pattern *pattern
	threads string
	before  rune
	matched bool
}

// edge stands for the character before a text's first, and for that after its last.
const edge = -1

// matches reports whether the pattern is found anywhere in text.
func (r *run) matches(p *pattern, text string) bool {
	work := int64(len(text)+1) * int64(len(p.program.Inst))
	if r.delegated+work <= regexpAllowance {
		r.delegated += work
		return p.MatchString(text)
	}
	r.spend(2)
	s := r.starts[p]
	if s == nil {
		s = r.state(stateKey{pattern: p, before: edge}, nil)
		r.starts[p] = s
	}
	for i, character := range text {
		if character < utf8.RuneSelf && s.ascii[character] != nil {
			s = s.ascii[character]
		} else {
			s = r.move(p, s, character)
		}
		if s.matched {
			return true
		}
		if i%charactersPerStep == 0 && !r.spend(1) || r.stopped != nil {
			return false
		}
	}
	return r.move(p, s, edge).matched
}

// move returns the state after a character that is not in the table.
func (r *run) move(p *pattern, from *state, character rune) *state {
	r.spend(1)
	if to := from.others[character]; to != nil {
		return to
	}
	threads, matched := r.advance(p.program, from, character)
	key := stateKey{pattern: p, before: ' ', matched: matched}
	if character == '\n' {
		key.before = '\n'
	} else if syntax.IsWordChar(character) {
		key.before = 'a'
	}
	to := r.state(key, threads)
	switch {
	case 0 <= character && character < utf8.RuneSelf:
		from.ascii[character] = to
	case from.others == nil:
		from.others = map[rune]*state{character: to}
	default:
		from.others[character] = to
	}
	r.size += moveBytes
	return to
}

// advance runs a state's threads, and one that starts here, over the next character.
func (r *run) advance(program *syntax.Prog, from *state, character rune) (threads []uint32, matched bool) {
	holds := syntax.EmptyOpContext(from.before, character)
	pending := append(slices.Clone(from.threads), uint32(program.Start))
	seen := make([]bool, len(program.Inst))
	r.spend(stepsPerEntry + len(seen)/(4*bytesPerStep))
	for len(pending) > 0 && r.spend(1) {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if character != edge && inst.MatchRune(character) {
				threads = append(threads, inst.Out)
			}
		}
	}
	r.spend(len(threads))
	slices.Sort(threads)
	return slices.Compact(threads), false
}

// state returns the one state that has these threads. When too many are kept, all are forgotten.
func (r *run) state(key stateKey, threads []uint32) *state {
	if r.states == nil || r.size > maxAutomata {
		r.starts = map[*pattern]*state{}
		r.states = map[stateKey]*state{}
		r.size = 0
	}
	encoded := make([]byte, 0, 4*len(threads))
	for _, at := range threads {
		encoded = binary.LittleEndian.AppendUint32(encoded, at)
	}
	key.threads = string(encoded)
	s := r.states[key]
	if s == nil {
		s = &state{threads: threads, before: key.before, matched: key.matched}
		r.states[key] = s
		r.size += stateBytes + 2*len(encoded)
		r.spend(stateBytes / bytesPerStep)
	}
	return s
}
