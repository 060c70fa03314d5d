package harness

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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
	// redirects says that the steps hold redirections, as in * > /etc/*.
	redirects bool
	// script marks syntax, such as a loop or a function, that is no command's words.
	script bool
}

// parseCommandPattern reads a pattern as the shell would, so that quotes and spacing mean nothing.
func parseCommandPattern(text string) *commandPattern {
	p := &commandPattern{text: text}
	if file, err := parseShell(text); err == nil && !strings.Contains(" "+text, " #") {
		p.steps, p.redirects = chain(file, text)
		p.script = p.steps == nil
	}
	if p.steps == nil {
		p.steps = [][]string{strings.Fields(text)}
	}
	for _, words := range p.steps {
		p.globs = append(p.globs, strings.Join(words, gap))
	}
	return p
}

func (p *commandPattern) compound() bool { return len(p.steps) > 1 }

// beyondWords reports whether the pattern is about more than one command's words.
func (p *commandPattern) beyondWords() bool { return p.compound() || p.redirects }

// prefix returns the words that every match starts with, and whether every command that starts so matches.
func (p *commandPattern) prefix() (words []string, whole bool) {
	if p.beyondWords() {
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

// matches reports whether a step matches a command.
func (p *commandPattern) matches(step int, f form, how fit) bool {
	glob, subject := p.globs[step], f.shape
	if how == possibly {
		return !f.known() && matchCommand(glob, subject, true)
	}
	if strings.ContainsAny(glob, "$`") {
		subject = f.text
	}
	if how == plainly {
		return matchCommand(glob, subject, false)
	}
	// *DROP TABLE* is meant to be found inside a quoted argument too.
	if strings.Contains(strings.TrimSuffix(glob, gap+"*"), "*") {
		glob, subject = strings.ReplaceAll(glob, " ", gap), strings.ReplaceAll(subject, " ", gap)
	}
	// One who knows Claude Code may mean git push:* as git push *.
	start, colon := strings.CutSuffix(glob, ":*")
	return matchCommand(glob, subject, false) || colon && matchCommand(start+gap+"*", subject, false)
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

// chain returns the words of each command, its redirections last, if the file is only commands joined by && || ; and |.
func chain(file *syntax.File, source string) (commands [][]string, redirects bool) {
	simple := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
		case *syntax.Stmt:
			simple = simple && !n.Background && !n.Negated
			if words, ok := wordsOf(n.Cmd, source); ok {
				text := formOf(words, false).text + redirectionsOf(n, source).text
				commands, redirects = append(commands, strings.Split(text, gap)), redirects || len(n.Redirs) > 0
				return false
			}
		default:
			simple = false
		}
		return simple
	})
	if !simple {
		return nil, false
	}
	return commands, redirects
}

// wordsOf returns the words of a simple command, or of a builtin that has syntax of its own.
func wordsOf(command syntax.Command, source string) ([]word, bool) {
	switch n := command.(type) {
	case *syntax.CallExpr:
		assigns, words := readCall(n, source)
		return append(assigns, words...), true
	case *syntax.DeclClause:
		return readDeclaration(n, source), true
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return []word{fieldsOf(sourceOf(n, source))}, true
	}
	return nil, false
}
