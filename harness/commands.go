package harness

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// anyArguments ends a glob whose pattern ends in " *".
const anyArguments = separator + "*"

// A commandPattern is the pattern of an execute rule: words in which * stands for anything, spaces included.
type commandPattern struct {
	// text is the pattern as it was written.
	text string
	// steps holds the words of each command. There are two steps in curl * | sh.
	steps [][]string
	// globs holds each step as one string, with separators between its words.
	globs []string
	// hasRedirections says that the steps include redirections, as in * > /etc/*.
	hasRedirections bool
	// isScript says that the pattern has syntax, such as a loop or a function, that no command's words can match.
	isScript bool
}

// parseCommandPattern reads a pattern as the shell would, so that quotes and spacing mean nothing.
func parseCommandPattern(text string) *commandPattern {
	p := &commandPattern{text: text}
	file, err := parseShell(text)
	hasComment := strings.Contains(" "+text, " #")
	if err == nil && !hasComment {
		p.steps, p.hasRedirections = splitChain(file, text)
		p.isScript = p.steps == nil
	}
	if p.steps == nil {
		p.steps = [][]string{strings.Fields(text)}
	}
	for _, words := range p.steps {
		p.globs = append(p.globs, strings.Join(words, separator))
	}
	return p
}

// compound reports whether the pattern is about several commands.
func (p *commandPattern) compound() bool { return len(p.steps) > 1 }

// simple reports whether the pattern is about nothing but one command's words.
func (p *commandPattern) simple() bool { return !p.compound() && !p.hasRedirections }

// prefix returns the words that every match starts with. whole says that every command that starts so matches.
func (p *commandPattern) prefix() (words []string, whole bool) {
	if !p.simple() {
		return nil, false
	}
	words = p.steps[0]
	name, _, assigns := strings.Cut(words[0], "=")
	if assigns && isIdentifier(name) {
		return nil, false
	}
	variable := slices.IndexFunc(words, func(w string) bool { return strings.ContainsAny(w, "*$`") })
	if variable < 0 {
		return words, false
	}
	whole = variable == len(words)-1 && words[variable] == "*"
	return words[:variable], whole
}

// matches reports whether one of the pattern's steps matches a command.
func (p *commandPattern) matches(step int, command word, mode matchMode) bool {
	glob := p.globs[step]
	subject := command.value
	if mode == matchPossible {
		return !command.known() && matchCommand(glob, subject, true)
	}
	// A pattern that spells an expansion, such as echo $HOME, is compared with the command as it was written.
	if strings.ContainsAny(glob, "$`") {
		subject = command.text
	}
	if mode == matchExact {
		return matchCommand(glob, subject, false)
	}
	// A pattern such as *DROP TABLE* is meant to be found inside a quoted argument too.
	if strings.Contains(strings.TrimSuffix(glob, anyArguments), "*") {
		glob = strings.ReplaceAll(glob, " ", separator)
		subject = strings.ReplaceAll(subject, " ", separator)
	}
	if matchCommand(glob, subject, false) {
		return true
	}
	// Someone who knows Claude Code may write git push:* and mean git push *.
	start, endsInColon := strings.CutSuffix(glob, ":*")
	return endsInColon && matchCommand(start+anyArguments, subject, false)
}

// disjoint reports whether it is certain that no command matches both patterns.
func (p *commandPattern) disjoint(other *commandPattern) bool {
	a, _ := p.prefix()
	b, _ := other.prefix()
	n := min(len(a), len(b))
	return !slices.Equal(a[:n], b[:n])
}

// matchCommand is matchGlob, but lets a final " *" match nothing at all, so that ls * covers ls.
func matchCommand(glob, subject string, unknownMatches bool) bool {
	if matchGlob(glob, subject, unknownMatches) {
		return true
	}
	start, takesArguments := strings.CutSuffix(glob, anyArguments)
	return takesArguments && matchGlob(start, subject, unknownMatches)
}

// matchGlob reports whether glob, in which * stands for anything, matches all of subject.
// With unknownMatches, whatever is unknown in subject is taken to be what the glob needs.
//
// It follows every position in glob at once, so at worst its time is the product of the two lengths.
func matchGlob(glob, subject string, unknownMatches bool) bool {
	// reached[n] says that the first n bytes of glob can match what has been read of subject.
	reached := make([]bool, len(glob)+1)
	next := make([]bool, len(glob)+1)
	reached[0] = true
	for i := 0; ; i++ {
		// A * may match nothing.
		for n := range len(glob) {
			if reached[n] && glob[n] == '*' {
				reached[n+1] = true
			}
		}
		matched := reached[len(glob)]
		if i == len(subject) || matched && strings.HasSuffix(glob, "*") {
			return matched
		}

		c := subject[i : i+1]
		clear(next)
		if unknownMatches && (c == unknownText || c == unknownWords) {
			advanceOverUnknown(glob, c, reached, next)
		} else {
			// Unknown words may turn out to be none, and then the separator beside them is absent too.
			if unknownMatches && c == separator && bordersUnknownWords(subject, i) {
				copy(next, reached)
			}
			advanceOverByte(glob, c[0], reached, next)
		}
		if !slices.Contains(next, true) {
			return false
		}
		reached, next = next, reached
	}
}

// advanceOverByte marks in next the positions in glob that are reached after reading c.
func advanceOverByte(glob string, c byte, reached, next []bool) {
	for n := range len(glob) {
		if !reached[n] {
			continue
		}
		switch glob[n] {
		case '*':
			next[n] = true
		case c:
			next[n+1] = true
		}
	}
}

// advanceOverUnknown marks in next the positions in glob that unknown text could
// reach: every later one, though unknownText stops at the end of its word.
func advanceOverUnknown(glob, unknown string, reached, next []bool) {
	copy(next, reached)
	for n := range len(glob) {
		if next[n] && (unknown == unknownWords || glob[n] != separator[0]) {
			next[n+1] = true
		}
	}
}

func bordersUnknownWords(subject string, i int) bool {
	return strings.HasSuffix(subject[:i], unknownWords) || strings.HasPrefix(subject[i+1:], unknownWords)
}

// splitChain returns the words of each command, with its redirections last.
// It returns nil unless the file is only commands that are joined by &&, ||, ; and |.
func splitChain(file *syntax.File, source string) (commands [][]string, hasRedirections bool) {
	isChain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
		case *syntax.Stmt:
			if n.Background || n.Negated {
				isChain = false
			}
			if words, ok := commandWords(n.Cmd, source); ok {
				text := joinWords(words).text + readRedirections(n, source).text
				commands = append(commands, strings.Split(text, separator))
				hasRedirections = hasRedirections || len(n.Redirs) > 0
				return false
			}
		default:
			isChain = false
		}
		return isChain
	})
	if !isChain {
		return nil, false
	}
	return commands, hasRedirections
}

// commandWords returns the words of a simple command, or of a builtin that has syntax of its own.
func commandWords(command syntax.Command, source string) ([]word, bool) {
	switch n := command.(type) {
	case *syntax.CallExpr:
		call := readCall(n, source)
		return slices.Concat(call.assignments, call.words), true
	case *syntax.DeclClause:
		return readDeclaration(n, source), true
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return []word{splitAtSpaces(sourceOf(n, source))}, true
	}
	return nil, false
}
