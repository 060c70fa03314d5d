package harness

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits a command is taken as one that could be anything.
const (
	maxScript  = 256 << 10
	maxNesting = 16
)

// A word is one argument, without its quotes.
type word struct {
	text  string // with each expansion as it was written
	shape string // with someText or someArgs for each expansion and file name pattern
}

func (w word) known() bool { return !strings.ContainsAny(w.shape, someText+someArgs) }

// A form is one way to read a command, such as without its wrapper.
type form struct {
	word // all its words, with gaps between
	// grants says that an allow for this form is an allow for the command.
	grants bool
	// obscure says that Claude Code's own rules do not look so far.
	obscure bool
}

func formOf(words []word, grants bool) form {
	texts, shapes := make([]string, len(words)), make([]string, len(words))
	for i, w := range words {
		texts[i], shapes[i] = w.text, w.shape
	}
	return form{word: word{strings.Join(texts, gap), strings.Join(shapes, gap)}, grants: grants}
}

// An action is one thing that a script does: a command, or a redirection's use of a file.
type action struct {
	kind    Kind
	written string
	forms   []form // of a command
	// carrier marks a command such as sh -c, whose work is all in the actions that follow it.
	carrier bool
	// given marks what a program such as sh is given to run. A harness's rules do not see it.
	given bool
	file  word
	moves []word // the folders that cd was given before the file is opened
}

// A script is the actions of a command line, in order.
type script struct {
	actions []action
	moves   []word
}

func parseShell(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
}

func readScript(text string) *script {
	s := new(script)
	s.read(text, 0)
	return s
}

// unknown records a command that could be anything.
func (s *script) unknown(written string) {
	s.actions = append(s.actions, action{kind: Execute, written: written, forms: []form{{word: word{someArgs, someArgs}}}})
}

func (s *script) read(text string, depth int) {
	if len(text) > maxScript || depth > maxNesting || strings.ContainsAny(text, gap+someText+someArgs) {
		s.unknown(text)
		return
	}
	file, err := parseShell(text)
	if err != nil {
		s.unknown(text)
		return
	}
	s.walk(file, text, depth)
}

func (s *script) walk(root syntax.Node, source string, depth int) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			assigns, words := readCall(n, source)
			s.command(sourceOf(n, source), assigns, words, depth)
		case *syntax.DeclClause:
			words := []word{{n.Variant.Value, n.Variant.Value}}
			for _, a := range n.Args {
				words = append(words, assignment(a, source))
			}
			s.command(sourceOf(n, source), nil, words, depth)
		case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
			s.builtin(sourceOf(n, source))
		case *syntax.WordIter:
			if name := n.Name.Value; name != strings.ToLower(name) { // it may set PATH
				s.builtin("for " + sourceOf(n, source))
			}
		case *syntax.Redirect:
			s.redirect(n, source)
		case *syntax.CmdSubst:
			s.nested(n, n.Stmts, source, depth)
			return false
		case *syntax.ProcSubst:
			s.nested(n, n.Stmts, source, depth)
			return false
		}
		return true
	})
}

// builtin records syntax that can set variables or evaluate text, and so needs an allow as a command does.
func (s *script) builtin(written string) {
	text := strings.Join(strings.Fields(written), gap)
	s.actions = append(s.actions, action{kind: Execute, written: written, forms: []form{{word: word{text, text}, grants: true}}})
}

func (s *script) nested(n syntax.Node, statements []*syntax.Stmt, source string, depth int) {
	if depth >= maxNesting {
		s.unknown(sourceOf(n, source))
		return
	}
	for _, statement := range statements {
		s.walk(statement, source, depth+1)
	}
}

func (s *script) redirect(r *syntax.Redirect, source string) {
	file, kinds := readWord(r.Word, source), []Kind{Edit}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		return
	case syntax.DplOut:
		if strings.Trim(file.shape, digits+"-") == "" { // >&2; any other word is a file
			return
		}
	case syntax.RdrIn:
		kinds = []Kind{Read}
	case syntax.RdrInOut:
		kinds = []Kind{Read, Edit}
	}
	if len(r.Word.Parts) == 1 {
		if _, pipe := r.Word.Parts[0].(*syntax.ProcSubst); pipe {
			return
		}
	}
	if slices.Contains([]string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}, file.shape) {
		return
	}
	for _, kind := range kinds {
		s.actions = append(s.actions, action{kind: kind, written: file.text, file: file, moves: s.moves})
	}
}

// sourceOf is bounded, since positions inside nested backquotes are only near.
func sourceOf(n syntax.Node, source string) string {
	end := min(int(n.End().Offset()), len(source))
	return source[min(int(n.Pos().Offset()), end):end]
}

func readCall(call *syntax.CallExpr, source string) (assigns, words []word) {
	for _, a := range call.Assigns {
		assigns = append(assigns, assignment(a, source))
	}
	for _, arg := range call.Args {
		words = append(words, readWord(arg, source))
	}
	return assigns, words
}

func assignment(a *syntax.Assign, source string) word {
	text := sourceOf(a, source)
	switch {
	case a.Name == nil && a.Value != nil:
		return readWord(a.Value, source)
	case a.Name == nil || a.Value == nil || a.Index != nil || a.Append:
		return word{text, text}
	}
	value := readWord(a.Value, source)
	return word{a.Name.Value + "=" + value.text, a.Name.Value + "=" + strings.ReplaceAll(value.shape, someArgs, someText)}
}

func readWord(w *syntax.Word, source string) word {
	var text, shape strings.Builder
	add := func(t, s string) { text.WriteString(t); shape.WriteString(s) }
	var read func(parts []syntax.WordPart, quoted bool)
	read = func(parts []syntax.WordPart, quoted bool) {
		for _, part := range parts {
			switch p := part.(type) {
			case *syntax.Lit:
				add(unescape(p.Value, quoted))
			case *syntax.DblQuoted:
				read(p.Parts, true)
			case *syntax.SglQuoted:
				if p.Dollar && strings.Contains(p.Value, `\`) {
					add(sourceOf(p, source), someText)
				} else {
					add(p.Value, p.Value)
				}
			default:
				if written := sourceOf(p, source); quoted && !strings.Contains(written, "@") { // "$@" is several words
					add(written, someText)
				} else {
					add(written, someArgs)
				}
			}
		}
	}
	read(w.Parts, false)
	if braces(w) {
		return word{text.String(), someArgs}
	}
	return word{text.String(), shape.String()}
}

// braces reports whether a word may expand as {a,b} or {1..3} does.
func braces(w *syntax.Word) bool {
	var unquoted strings.Builder
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(lit.Value)
		}
	}
	_, rest, _ := strings.Cut(unquoted.String(), "{")
	inside := rest[:strings.LastIndex(rest, "}")+1]
	return strings.Contains(inside, ",") || strings.Contains(inside, "..")
}

// unescape takes the backslashes out of literal text, and marks its file name patterns in shape.
func unescape(lit string, quoted bool) (text, shape string) {
	var t, s []byte
	lastBracket := strings.LastIndexByte(lit, ']')
	for i := 0; i < len(lit); i++ {
		switch c := lit[i]; {
		case c == '\\' && i+1 < len(lit) && (!quoted || strings.ContainsAny(lit[i+1:i+2], "$`\"\\")):
			i++
			t, s = append(t, lit[i]), append(s, lit[i])
		case !quoted && (c == '*' || c == '?'):
			t, s = append(t, c), append(s, someText...)
		case !quoted && c == '[' && lastBracket > i:
			t, s = append(t, lit[i:lastBracket+1]...), append(s, someText...)
			i = lastBracket
		default:
			t, s = append(t, c), append(s, c)
		}
	}
	return string(t), string(s)
}

// chain returns the words of each command, if text is only commands joined by && || ; and |.
func chain(text string) (commands [][]string) {
	file, err := parseShell(text)
	simple := err == nil && !strings.Contains(text, " #")
	if simple {
		syntax.Walk(file, func(node syntax.Node) bool {
			switch n := node.(type) {
			case nil, *syntax.File, *syntax.BinaryCmd:
			case *syntax.Stmt:
				simple = simple && !n.Background && !n.Negated
			case *syntax.CallExpr:
				assigns, words := readCall(n, text)
				commands = append(commands, strings.Split(formOf(append(assigns, words...), false).text, gap))
				return false
			default:
				simple = false
			}
			return simple
		})
	}
	if !simple {
		return nil
	}
	return commands
}

// patternSteps reads a rule's pattern as the shell would, so that quotes and spacing mean nothing.
func patternSteps(pattern string) [][]string {
	if steps := chain(pattern); steps != nil {
		return steps
	}
	return [][]string{strings.Fields(pattern)}
}

// plainCommands returns the commands of a chain that has no assignment, expansion or escape anywhere.
func plainCommands(text string) [][]string {
	if len(text) > maxScript || strings.ContainsAny(text, "$`\\*?[]{}~^#!"+gap) || strings.Contains(text, "|&") || strings.Contains(text, " =") {
		return nil
	}
	commands := chain(text)
	if slices.ContainsFunc(commands, func(words []string) bool {
		return strings.Contains(words[0], "=") || slices.Contains(words, "") || strings.ContainsAny(strings.Join(words, ""), "<>")
	}) {
		return nil
	}
	return commands
}
