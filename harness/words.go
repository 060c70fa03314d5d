package harness

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is one argument, without its quotes.
type word struct {
	text  string // with each expansion as it was written
	shape string // with someText or someArgs for each expansion and file name pattern
}

func (w word) known() bool { return !strings.ContainsAny(w.shape, someText+someArgs) }

// fromHome knows a path that starts at $HOME.
func (w word) fromHome() word {
	if text := withTilde(w.text); text != w.text && strings.IndexAny(w.shape, someText+someArgs) == 0 {
		return word{text, "~" + w.shape[1:]}
	}
	return w
}

// fieldsOf splits syntax that has no words of the usual kind at its spaces.
func fieldsOf(written string) word {
	text := strings.Join(strings.Fields(written), gap)
	return word{text, text}
}

// redirectionsOf spells each operator and its target as words, with a gap before each.
func redirectionsOf(statement *syntax.Stmt, source string) word {
	words := []word{{}}
	for _, r := range statement.Redirs {
		operator := r.Op.String()
		if r.N != nil {
			operator = r.N.Value + operator
		}
		words = append(words, word{operator, operator}, readWord(r.Word, source))
	}
	return formOf(words, false).word
}

func readDeclaration(clause *syntax.DeclClause, source string) []word {
	words := []word{{clause.Variant.Value, clause.Variant.Value}}
	for _, a := range clause.Args {
		words = append(words, assignment(a, source))
	}
	return words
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
	return expands(unquoted.String())
}

func expands(text string) bool {
	_, rest, _ := strings.Cut(text, "{")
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
