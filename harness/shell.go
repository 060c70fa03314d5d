package harness

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A command line that is past one of these limits is taken as one that could be anything.
const (
	maxScript  = 256 << 10
	maxNesting = 16
)

// A form is one way to read a command. For example, sudo git push also has the form git push.
type form struct {
	// word holds all the form's words, with separators between them.
	word
	// allowable says that a rule that allows this form allows the command.
	allowable bool
	// hiddenFromClaude says that Claude Code's own rules do not see this form.
	hiddenFromClaude bool
}

// An action is one thing that a command line does: it runs a command, or reads or edits a file.
type action struct {
	kind Kind
	// written is the command or the file's name, as it was written.
	written string
	// indirect marks what a program such as sh is told to do. A harness's own rules do not see it.
	indirect bool

	// forms are the ways to read a command.
	forms []form
	// redirections are a command's own, each after a separator.
	redirections word
	// launcher marks a command such as sh -c, whose work is all in the actions that follow it.
	launcher bool

	file word
	// fromArgument marks a file that is an argument of a program such as cat, and not a redirection's target.
	fromArgument bool
	// cdTargets are the folders that cd is given before the file is opened.
	cdTargets []word
}

// actionsOf returns the actions of a command line, in order, or the one action on a path.
func actionsOf(kind Kind, subject string) []action {
	if kind != Execute {
		return []action{{kind: kind, written: subject, file: literalWord(subject)}}
	}
	var s script
	s.read(subject, 0)
	return s.actions
}

// A script gathers the actions of a command line.
type script struct {
	actions []action
	// cdTargets are the folders that cd has been given so far.
	cdTargets []word
}

func parseShell(text string) (*syntax.File, error) {
	parser := syntax.NewParser(syntax.Variant(syntax.LangBash))
	return parser.Parse(strings.NewReader(text), "")
}

// read adds the actions of some shell code. depth counts the commands that the code is nested in.
func (s *script) read(text string, depth int) {
	hasMarkers := strings.ContainsAny(text, separator+unknownText+unknownWords)
	if len(text) > maxScript || depth > maxNesting || hasMarkers {
		s.addUnknown(text)
		return
	}
	file, err := parseShell(text)
	if err != nil {
		s.addUnknown(text)
		return
	}
	s.walk(file, text, depth)
}

// evaluate reads words as shell code, as eval does.
func (s *script) evaluate(words []word, depth int) {
	code := joinWords(words)
	if code.known() {
		s.read(code.spaced(), depth+1)
	} else {
		s.addUnknown(code.spaced())
	}
}

func (s *script) walk(root syntax.Node, source string, depth int) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if call, ok := n.Cmd.(*syntax.CallExpr); ok {
				index := len(s.actions)
				s.addCommand(sourceOf(call, source), readCall(call, source), depth)
				s.actions[index].redirections = readRedirections(n, source)
			}
		case *syntax.DeclClause:
			s.addCommand(sourceOf(n, source), simpleCommand{words: readDeclaration(n, source)}, depth)
		case *syntax.ArithmExp:
			// Arithmetic that names a variable may set it, or evaluate its value.
			written := sourceOf(n, source)
			if strings.ContainsAny(written, letters+"_") {
				s.addBuiltin(written)
			}
		case *syntax.ParamExp:
			if assignsOrEvaluates(n) {
				s.addBuiltin(sourceOf(n, source))
			}
		case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
			s.addBuiltin(sourceOf(n, source))
		case *syntax.WordIter:
			// A loop may set a variable such as PATH, which zsh also spells path.
			name := n.Name.Value
			if name != strings.ToLower(name) || name == "path" {
				s.addBuiltin("for " + sourceOf(n, source))
			}
		case *syntax.Redirect:
			s.addRedirection(n, source)
		case *syntax.CmdSubst:
			s.walkSubstitution(n, n.Stmts, source, depth)
			return false
		case *syntax.ProcSubst:
			s.walkSubstitution(n, n.Stmts, source, depth)
			return false
		}
		return true
	})
}

// assignsOrEvaluates reports whether an expansion is one such as ${a:=b} or ${a@P}.
func assignsOrEvaluates(n *syntax.ParamExp) bool {
	operators := []syntax.ParExpOperator{syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.OtherParamOps}
	return n.Exp != nil && slices.Contains(operators, n.Exp.Op)
}

func (s *script) walkSubstitution(n syntax.Node, statements []*syntax.Stmt, source string, depth int) {
	if depth >= maxNesting {
		s.addUnknown(sourceOf(n, source))
		return
	}
	for _, statement := range statements {
		s.walk(statement, source, depth+1)
	}
}

// addUnknown adds a command that could be anything.
func (s *script) addUnknown(written string) {
	anything := form{word: literalWord(unknownWords)}
	s.actions = append(s.actions, action{kind: Execute, written: written, forms: []form{anything}})
}

// addBuiltin adds syntax that can set variables or evaluate text, and so needs an allow as a command does.
func (s *script) addBuiltin(written string) {
	only := form{word: splitAtSpaces(written), allowable: true}
	s.actions = append(s.actions, action{kind: Execute, written: written, forms: []form{only}})
}

func (s *script) addRedirection(r *syntax.Redirect, source string) {
	file := readWord(r.Word, source)
	if !opensFile(r, file) {
		return
	}
	if r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut {
		s.actions = append(s.actions, s.fileAction(Read, file))
	}
	if r.Op != syntax.RdrIn {
		s.actions = append(s.actions, s.fileAction(Edit, file))
	}
}

func (s *script) fileAction(kind Kind, file word) action {
	return action{kind: kind, written: file.text, file: file.withTilde(), cdTargets: s.cdTargets}
}

// opensFile reports whether a redirection's target is a file, and not text, a descriptor, a pipe or a standard device.
func opensFile(r *syntax.Redirect, target word) bool {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		return false
	case syntax.DplOut:
		// After >&, a number or a dash is a descriptor, and any other word is a file.
		if consistsOf(target.value, digits+"-") {
			return false
		}
	}
	if len(r.Word.Parts) == 1 {
		if _, isPipe := r.Word.Parts[0].(*syntax.ProcSubst); isPipe {
			return false
		}
	}
	devices := []string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}
	return !slices.Contains(devices, target.value)
}
