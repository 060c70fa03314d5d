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
	// redirections are the command's own, each after a gap.
	redirections word
	// carrier marks a command such as sh -c, whose work is all in the actions that follow it.
	carrier bool
	// given marks what a program such as sh is given to run. A harness's rules do not see it.
	given bool
	// shown marks a file that cat or its like is given.
	shown bool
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
		case *syntax.Stmt:
			if call, ok := n.Cmd.(*syntax.CallExpr); ok {
				first := len(s.actions)
				assigns, words := readCall(call, source)
				s.command(sourceOf(call, source), assigns, words, depth)
				s.actions[first].redirections = redirectionsOf(n, source)
			}
		case *syntax.DeclClause:
			s.command(sourceOf(n, source), nil, readDeclaration(n, source), depth)
		case *syntax.ArithmExp:
			if written := sourceOf(n, source); strings.ContainsAny(written, letters+"_") { // a name may be set, or its value evaluated
				s.builtin(written)
			}
		case *syntax.ParamExp:
			if n.Exp != nil && slices.Contains([]syntax.ParExpOperator{syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.OtherParamOps}, n.Exp.Op) {
				s.builtin(sourceOf(n, source))
			}
		case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
			s.builtin(sourceOf(n, source))
		case *syntax.WordIter:
			if name := n.Name.Value; name != strings.ToLower(name) || name == "path" { // it may set PATH, which zsh also spells so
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
	s.actions = append(s.actions, action{kind: Execute, written: written, forms: []form{{word: fieldsOf(written), grants: true}}})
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
		s.actions = append(s.actions, action{kind: kind, written: file.text, file: file.fromHome(), moves: s.moves})
	}
}
