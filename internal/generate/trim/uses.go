package trim

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// An Input is one that a caller gave.
type Input struct {
	// Tool is its tool's name, and Name what the API calls the input.
	Tool, Name string
	Value      document.Node
	// Asks says that it shapes an answer and is no data to store, as in a read or in a URL's query.
	Asks bool
	// Chosen says that it may have a hidden field's own name: a write sets it, or the tool is made to take it.
	Chosen bool
	// Selection says that it is GraphQL's, whose fields and aliases are hidden in the answer.
	Selection bool
}

// A use is what an input does with the names in it.
type use int

const (
	noUse use = iota
	// searches takes words, among which there may be a condition.
	searches
	// filters takes conditions, and picks takes fields to return, sort or group by.
	filters
	picks
)

// UsedBy returns the hidden field that an input selects, renames, sorts or filters by, or "".
// Any of those could give its value away, under another name or by which records come.
func (h *Hider) UsedBy(in Input) string {
	for _, keys := range h.paths {
		u := usage{in: in, name: keys[len(keys)-1]}
		if u.inInput() && u.isAbout(keys[:len(keys)-1]) {
			return strings.Join(keys, ".")
		}
	}
	return ""
}

// A usage looks for one field in one input.
type usage struct {
	in   Input
	name string
}

func (u usage) inInput() bool {
	if u.in.Selection {
		return u.inText(argumentsIn(u.in.Value.Text()), filters)
	}
	isOwnName := u.in.Asks && !u.in.Chosen && u.inInputName()
	return isOwnName || u.inValue(u.in.Value, useOf(u.in.Name, u.in.Asks))
}

// inInputName reports whether the input is named for the field. page-token and page[number] are not.
func (u usage) inInputName() bool {
	if strings.HasPrefix(u.in.Name, "page[") || strings.HasPrefix(u.in.Name, "page.") {
		return false
	}
	u.name = strings.ReplaceAll(u.name, "-", "_")
	return u.inText(strings.ReplaceAll(u.in.Name, "-", "_"), picks)
}

// isAbout reports whether the call names the objects that the field is hidden in, so that hiding card.number does
// not stop a sort by an order's number.
func (u usage) isAbout(outer []string) bool {
	call := plain(u.in.Tool + u.in.Name + u.in.Value.JSON())
	return !slices.ContainsFunc(outer, func(key string) bool {
		isWrapper := holdsRows(key) || slices.Contains([]string{"value", "nodes", "edges", "node", "attributes"}, key)
		return !isWrapper && !strings.Contains(call, strings.TrimSuffix(plain(key), "s"))
	})
}

func useOf(name string, asks bool) use {
	word := plain(name)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool {
			// Among data to store, a resort does not sort, and a researcher does not search.
			return strings.Contains(word, part) && (asks || startsWord(name, part))
		})
	}
	switch {
	case has("sort", "orderby", "groupby"),
		asks && has("select", "field", "column", "propert", "attribute", "projection", "facet", "aggregat", "distinct"),
		asks && (hasSuffix(word, "order", "ordering", "by") || slices.Contains([]string{"aggs", "compute"}, word)):
		return picks
	case has("filter", "where"),
		asks && (has("condition", "criteria") || slices.Contains([]string{"or", "and", "expand", "apply"}, word)):
		return filters
	case word == "q", has("query", "search"), hasSuffix(word, "ql"), asks && word == "statement":
		return searches
	}
	return noUse
}

// startsWord reports whether the words of a name, from any one of them on, start with these letters.
func startsWord(name, letters string) bool {
	words := strings.Split(naming.Kebab(name), "-")
	for i := range words {
		if strings.HasPrefix(strings.Join(words[i:], ""), letters) {
			return true
		}
	}
	return false
}

func (u usage) inValue(value document.Node, how use) bool {
	if how == noUse && !u.in.Asks {
		return false
	}
	if value.Kind() == document.String {
		return u.inText(value.Text(), how)
	}
	for item := range value.Items() {
		if u.inValue(item, how) {
			return true
		}
	}
	for key, member := range value.Members() {
		// Inside a condition, a string is a value unless its key says otherwise.
		inner := useOf(key, true)
		if inner == noUse && how != noUse {
			inner = searches
		}
		if how != noUse && slices.Contains([]string{"key", "path"}, plain(key)) || how == picks && inner == searches {
			inner = picks
		}
		if u.inText(key, picks) || u.inValue(member, inner) {
			return true
		}
	}
	return false
}

func (u usage) inText(text string, how use) bool {
	switch verb := plain(firstWord(text)); {
	case how == noUse, !u.in.Asks && (verb == "insert" || verb == "update"):
		return false
	case how == searches && (verb == "select" || verb == "with") && hasWord(strings.ToLower(text), "from"):
		how = picks // It is SQL.
	}
	previous := ' '
	var quote rune
	for i, r := range text {
		switch {
		case previous == '\\':
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		}
		isStart := !isInName(previous) || strings.HasSuffix(text[:i], "__")
		previous = r
		if !isStart {
			continue
		}
		if after, named := cutName(text[i:], u.name); named && isField(text[:i], after, quote, how) {
			return true
		}
	}
	return false
}

// isField tells a field's name from a plain word, by the text on each side of it and the quote that it is in.
func isField(before, after string, quote rune, how use) bool {
	const near = 40
	isAlone := before == "" && after == ""
	before = strings.ToLower(before[max(0, len(before)-near):])
	after = strings.ToLower(after[:min(len(after), near)])
	switch {
	case isCompared(after, how):
		return true
	case how == searches:
		return hasSuffix(before, "in:", "sort:", "sort:-", "has:", "order by ", "orderby")
	case quote == '\'', isInAddress(before, after):
		return false
	case how == filters:
		isValue := hasSuffix(before, "=", ":", ".eq.") && !strings.Contains(before, "$")
		return !isAlone && quote == 0 && !isValue
	}
	return true
}

// isInAddress reports whether a word starts the domain of an address, as in ann@email.com.
func isInAddress(before, after string) bool {
	local, found := strings.CutSuffix(before, "@")
	last, _ := utf8.DecodeLastRuneInString(local)
	return found && isInName(last) && strings.HasPrefix(after, ".")
}

// isCompared reports whether the text after a name goes on as a condition does.
func isCompared(after string, how use) bool {
	after = strings.TrimLeft(after, "\"`]} ")
	operator := firstWord(after)
	if isOperator(operator) {
		// Only a quoted value tells "email like 'a%'" from "email like this one".
		operand := strings.TrimLeft(after[len(operator):], " ")
		return how != searches || strings.IndexAny(operand, `'"(`) == 0
	}
	return strings.IndexAny(after, ":=<>~") == 0 || strings.HasPrefix(after, "!=")
}

// cutName returns what follows a name at the start of text. It takes the name in any style, and with an operator
// joined to it: phoneNumber is also in PHONE_NUMBER_ASC and phone_number__startswith.
func cutName(text, name string) (after string, found bool) {
	for i, want := range strings.ReplaceAll(name, "_", "") {
		if i > 0 || strings.HasPrefix(name, "_") {
			text = strings.TrimPrefix(text, "_")
		}
		r, size := utf8.DecodeRuneInString(text)
		if unicode.ToLower(r) != want {
			return "", false
		}
		text = text[size:]
	}
	after = strings.TrimLeftFunc(text, isInName)
	joined := text[:len(text)-len(after)]
	if joined == "" || strings.HasPrefix(joined, "__") {
		return after, true
	}
	return after, !unicode.IsLower(rune(joined[0])) && isOperator(plain(joined))
}

func isInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isOperator(word string) bool {
	switch strings.TrimPrefix(word, "not") {
	case "asc", "desc", "eq", "ne", "neq", "gt", "gte", "ge", "lt", "lte", "le", "in", "like", "ilike", "co", "sw", "ew",
		"cont", "contains", "icontains", "startswith", "endswith", "prefix", "regex", "matches", "equals":
		return true
	}
	return word == "not"
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), 100)]), " ")
	word, _, _ = strings.Cut(word, "\n")
	return word
}

// argumentsIn returns the parts of a GraphQL selection that are in parentheses.
func argumentsIn(selection string) string {
	var arguments strings.Builder
	depth := 0
	var inString, isEscaped bool
	for _, r := range selection {
		switch {
		case isEscaped:
			isEscaped = false
		case r == '"':
			inString = !inString
		case inString:
			isEscaped = r == '\\'
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
		if depth > 0 {
			arguments.WriteRune(r)
		}
	}
	return strings.ReplaceAll(arguments.String(), ":", ": ") // An enum after a colon may name a field to sort by.
}
