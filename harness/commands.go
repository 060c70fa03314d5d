package harness

import (
	"slices"
	"strings"
)

// A command is matched as one string, in which these stand for what text cannot.
// No pattern holds them, since a control character refuses a rule.
const (
	gap      = "\x00" // between two words
	someText = "\x01" // text within one word that is known only when the command runs
	someArgs = "\x02" // the same, of any number of words
)

// A commandPattern is words in which * stands for anything, spaces included.
type commandPattern struct {
	text string // as written
	// steps holds the words of each command. There are several in curl * | sh.
	steps [][]string
	globs []string // each step as one string
}

func parseCommandPattern(text string) *commandPattern {
	p := &commandPattern{text: text, steps: patternSteps(text)}
	for _, words := range p.steps {
		p.globs = append(p.globs, strings.Join(words, gap))
	}
	return p
}

func (p *commandPattern) compound() bool { return len(p.steps) > 1 }

// prefix returns the words that every match starts with, and whether every command that starts so matches.
func (p *commandPattern) prefix() (words []string, whole bool) {
	if p.compound() {
		return nil, false
	}
	words = p.steps[0]
	if name, _, assigns := strings.Cut(words[0], "="); assigns && isIdentifier(name) {
		return nil, false
	}
	i := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, "*$`") })
	if i < 0 {
		return words, false
	}
	return words[:i], i == len(words)-1 && words[i] == "*"
}

// matches reports whether a step surely matches a command.
func (p *commandPattern) matches(step int, f form, strict bool) bool {
	glob, subject := p.globs[step], f.shape
	if strings.ContainsAny(glob, "$`") {
		subject = f.text
	}
	// A strict *DROP TABLE* is meant to be found inside a quoted argument too.
	if strict && strings.Contains(strings.TrimSuffix(glob, gap+"*"), "*") {
		glob, subject = strings.ReplaceAll(glob, " ", gap), strings.ReplaceAll(subject, " ", gap)
	}
	// One who knows Claude Code may mean git push:* as git push *.
	start, colon := strings.CutSuffix(glob, ":*")
	return matchCommand(glob, subject, false) || strict && colon && matchCommand(start+gap+"*", subject, false)
}

// mayMatch reports whether a step could match a command, once its unknown parts are known.
func (p *commandPattern) mayMatch(step int, f form) bool {
	return strings.ContainsAny(f.shape, someText+someArgs) && matchCommand(p.globs[step], f.shape, true)
}

// disjoint reports that no command can match both patterns. It may fail to see that.
func (p *commandPattern) disjoint(q *commandPattern) bool {
	a, _ := p.prefix()
	b, _ := q.prefix()
	n := min(len(a), len(b))
	return !slices.Equal(a[:n], b[:n])
}

// matchCommand lets a final " *" match nothing at all, so that ls * covers ls.
func matchCommand(glob, subject string, guess bool) bool {
	start, open := strings.CutSuffix(glob, gap+"*")
	return matchGlob(glob, subject, guess) || open && matchGlob(start, subject, guess)
}

// matchGlob follows every position in glob at once, so its time is the product of
// the two lengths at worst. With guess, what is unknown in subject is whatever fits.
func matchGlob(glob, subject string, guess bool) bool {
	now, next := make([]bool, len(glob)+1), make([]bool, len(glob)+1)
	now[0] = true
	for i := 0; ; i++ {
		for at := range len(glob) {
			now[at+1] = now[at+1] || now[at] && glob[at] == '*'
		}
		if i == len(subject) || now[len(glob)] && strings.HasSuffix(glob, "*") {
			return now[len(glob)]
		}
		c := subject[i : i+1]
		unknown := guess && (c == someText || c == someArgs)
		// Unknown words may be none, and then leave no gap either.
		optional := guess && c == gap && (strings.HasPrefix(subject[i+1:], someArgs) || strings.HasSuffix(subject[:i], someArgs))
		clear(next)
		for at := range now {
			next[at] = next[at] || now[at] && (unknown || optional)
			switch {
			case at == len(glob):
			case unknown:
				next[at+1] = next[at] && (c == someArgs || glob[at] != gap[0])
			case now[at] && glob[at] == '*':
				next[at] = true
			case now[at] && glob[at] == c[0]:
				next[at+1] = true
			}
		}
		if now, next = next, now; !slices.Contains(now, true) {
			return false
		}
	}
}
