package harness

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A command is matched as one string, in which these control characters stand for what text cannot.
// No pattern holds them, since a rule with a control character is refused.
const (
	// separator stands between two words.
	separator = "\x00"
	// unknownText stands for text within one word that is known only when the command runs.
	unknownText = "\x01"
	// unknownWords stands for any number of words that are known only when the command runs.
	unknownWords = "\x02"
)

// A word is one argument without its quotes, or several that are joined by separators.
type word struct {
	// text has each expansion as it was written.
	text string
	// value has unknownText or unknownWords in place of each expansion and each file name pattern.
	value string
}

// literalWord returns a word in which nothing is expanded.
func literalWord(text string) word { return word{text: text, value: text} }

// joinWords makes one word of several, with separators between them.
func joinWords(words []word) word {
	texts := make([]string, len(words))
	values := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
		values[i] = w.value
	}
	return word{text: strings.Join(texts, separator), value: strings.Join(values, separator)}
}

// known reports whether all of the word is known before the command runs.
func (w word) known() bool { return !strings.ContainsAny(w.value, unknownText+unknownWords) }

// spaced returns the word's text with spaces for its separators.
func (w word) spaced() string { return strings.ReplaceAll(w.text, separator, " ") }

// withTilde spells a leading $HOME as ~, so that it no longer counts as unknown.
func (w word) withTilde() word {
	text := withTilde(w.text)
	startsUnknown := strings.IndexAny(w.value, unknownText+unknownWords) == 0
	if text == w.text || !startsUnknown {
		return w
	}
	return word{text: text, value: "~" + w.value[1:]}
}

// splitAtSpaces makes words of syntax that the shell does not parse into words, such as [[ -f a ]].
func splitAtSpaces(written string) word {
	return literalWord(strings.Join(strings.Fields(written), separator))
}

// sourceOf returns the text that a node was parsed from. It clamps the node's
// positions, because those inside nested backquotes are only approximate.
func sourceOf(n syntax.Node, source string) string {
	end := min(int(n.End().Offset()), len(source))
	start := min(int(n.Pos().Offset()), end)
	return source[start:end]
}

// readRedirections returns each redirection's operator and target as words, with a separator before each.
func readRedirections(statement *syntax.Stmt, source string) word {
	words := []word{{}}
	for _, r := range statement.Redirs {
		operator := r.Op.String()
		if r.N != nil {
			operator = r.N.Value + operator
		}
		words = append(words, literalWord(operator), readWord(r.Word, source))
	}
	return joinWords(words)
}

// readDeclaration returns the words of a builtin such as export or declare.
func readDeclaration(clause *syntax.DeclClause, source string) []word {
	words := []word{literalWord(clause.Variant.Value)}
	for _, arg := range clause.Args {
		words = append(words, readAssignment(arg, source))
	}
	return words
}

// A simpleCommand is a program with its arguments, and the variables that are set before it.
type simpleCommand struct {
	assignments []word
	words       []word
}

func (c simpleCommand) empty() bool { return len(c.assignments) == 0 && len(c.words) == 0 }

func readCall(call *syntax.CallExpr, source string) simpleCommand {
	var command simpleCommand
	for _, assignment := range call.Assigns {
		command.assignments = append(command.assignments, readAssignment(assignment, source))
	}
	for _, arg := range call.Args {
		command.words = append(command.words, readWord(arg, source))
	}
	return command
}

func readAssignment(a *syntax.Assign, source string) word {
	if a.Name == nil && a.Value != nil {
		return readWord(a.Value, source)
	}
	if a.Name == nil || a.Value == nil || a.Index != nil || a.Append {
		return literalWord(sourceOf(a, source))
	}
	assigned := readWord(a.Value, source)
	// The shell never splits what is assigned into several words.
	value := strings.ReplaceAll(assigned.value, unknownWords, unknownText)
	prefix := a.Name.Value + "="
	return word{text: prefix + assigned.text, value: prefix + value}
}

func readWord(w *syntax.Word, source string) word {
	b := wordBuilder{source: source}
	b.addParts(w.Parts, false)
	if hasUnquotedBraceExpansion(w) {
		return word{text: b.text.String(), value: unknownWords}
	}
	return word{text: b.text.String(), value: b.value.String()}
}

// A wordBuilder makes a word from the parts that the shell's parser found in it.
type wordBuilder struct {
	source      string
	text, value strings.Builder
}

func (b *wordBuilder) add(text, value string) {
	b.text.WriteString(text)
	b.value.WriteString(value)
}

func (b *wordBuilder) addParts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.addLiteral(p.Value, quoted)
		case *syntax.DblQuoted:
			b.addParts(p.Parts, true)
		case *syntax.SglQuoted:
			if p.Dollar && strings.Contains(p.Value, `\`) {
				b.add(sourceOf(p, b.source), unknownText)
			} else {
				b.add(p.Value, p.Value)
			}
		default:
			b.addExpansion(sourceOf(p, b.source), quoted)
		}
	}
}

func (b *wordBuilder) addExpansion(written string, quoted bool) {
	// Quotes keep an expansion within one word, except for "$@" and its like.
	if quoted && !strings.Contains(written, "@") {
		b.add(written, unknownText)
	} else {
		b.add(written, unknownWords)
	}
}

// addLiteral adds literal text without its backslashes, and marks its file name patterns as unknown.
func (b *wordBuilder) addLiteral(literal string, quoted bool) {
	const escapableInQuotes = "$`\"\\"
	lastBracket := strings.LastIndexByte(literal, ']')
	for i := 0; i < len(literal); i++ {
		c := literal[i : i+1]
		escapes := c == `\` && i+1 < len(literal)
		switch {
		case escapes && (!quoted || strings.ContainsAny(literal[i+1:i+2], escapableInQuotes)):
			i++
			b.add(literal[i:i+1], literal[i:i+1])
		case !quoted && (c == "*" || c == "?"):
			b.add(c, unknownText)
		case !quoted && c == "[" && lastBracket > i:
			b.add(literal[i:lastBracket+1], unknownText)
			i = lastBracket
		default:
			b.add(c, c)
		}
	}
}

func hasUnquotedBraceExpansion(w *syntax.Word) bool {
	var unquoted strings.Builder
	for _, part := range w.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(literal.Value)
		}
	}
	return hasBraceExpansion(unquoted.String())
}

// hasBraceExpansion reports whether a shell may expand the text, as it does {a,b} and {1..3}.
func hasBraceExpansion(text string) bool {
	_, rest, _ := strings.Cut(text, "{")
	inside := rest[:strings.LastIndex(rest, "}")+1]
	return strings.Contains(inside, ",") || strings.Contains(inside, "..")
}
