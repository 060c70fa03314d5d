package wire

import (
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// The styles in which a parameter or a form's field is written.
const (
	StyleSimple         = "simple"
	StyleLabel          = "label"
	StyleMatrix         = "matrix"
	StyleForm           = "form"
	StyleSpaceDelimited = "spaceDelimited"
	StylePipeDelimited  = "pipeDelimited"
	StyleDeepObject     = "deepObject"
	StyleTabDelimited   = "tabDelimited" // Swagger 2's tsv
	StyleCookie         = "cookie"       // OpenAPI 3.2
)

// Style is how one value is written, with the defaults filled in.
type Style struct {
	Name    string
	Explode bool
	Escape  Escaper
	// InBody says that the value is a form's, where an empty field clears what it names.
	InBody bool
	// Budget is charged for all that is written.
	Budget *Budget
}

// Pair is a name and a value that is escaped already.
type Pair struct{ Name, Value string }

// Pairs writes a value for a query, a form or a cookie. Null gives nothing.
func (s Style) Pairs(name string, n document.Node) []Pair { return s.appendPairs(nil, name, n) }

func (s Style) appendPairs(pairs []Pair, name string, n document.Node) []Pair {
	switch {
	case !n.Given():
	case s.Name == StyleDeepObject:
		return s.deep(pairs, []byte(name), n)
	case n.Kind() == document.Array && s.Explode:
		for item := range n.Items() {
			if item.Given() {
				pairs = s.AppendPair(pairs, name, item.Spelled())
			}
		}
	case n.Kind() == document.Object && s.Explode:
		for key, value := range n.Members() {
			if value.Kind() == document.Object { // No style says how, so it goes as JSON.
				pairs = s.AppendPair(pairs, key, value.Spelled())
			} else {
				pairs = s.appendPairs(pairs, key, value)
			}
		}
	case s.Budget.Spend(pairSize(name, "")):
		pairs = append(pairs, Pair{Name: name, Value: strings.Join(s.flat(n, ""), s.delimiter())})
	}
	return pairs
}

// AppendPair appends a name with its text escaped, if the budget has room for them.
func (s Style) AppendPair(pairs []Pair, name, text string) []Pair {
	if !s.Budget.Fits(len(text)) {
		return pairs
	}
	value := s.Escape(text)
	if !s.Budget.Spend(pairSize(name, value)) {
		return pairs
	}
	return append(pairs, Pair{Name: name, Value: value})
}

// pairSize is the most that a pair takes in a query or a form.
func pairSize(name, value string) int { return escapedSize(name, "") + len("=&") + len(value) }

// deep writes nested brackets, as Rails, PHP and Stripe read them: a[b][c]=1,
// a[]=1 for a list of scalars, and a[0][b]=1 for a list of anything else. In a
// body, null and an empty list are a=, which is how those APIs clear a value. An
// empty object sets no key, so it must not clear them all.
//
// The name grows in place, so that a value which writes nothing does not copy it.
func (s Style) deep(pairs []Pair, name []byte, n document.Node) []Pair {
	clears := !n.Given() || n.Kind() == document.Array && n.Len() == 0
	switch {
	case clears && !s.InBody, !s.Budget.Fits(len(name)):
		return pairs
	case clears || n.Kind() < document.Array:
		return s.AppendPair(pairs, string(name), n.Text())
	}
	own := len(name)
	for key, value := range n.Members() {
		name = append(name[:own], '[')
		name = append(name, key...)
		name = append(name, ']')
		pairs = s.deep(pairs, name, value)
	}
	indexed := false
	for item := range n.Items() {
		indexed = indexed || item.Kind() >= document.Array
	}
	var i int64
	for item := range n.Items() {
		name = append(name[:own], '[')
		if indexed {
			name = strconv.AppendInt(name, i, 10)
		}
		name = append(name, ']')
		pairs = s.deep(pairs, name, item)
		i++
	}
	return pairs
}

// Joined writes a value for a path or a header.
func (s Style) Joined(name string, n document.Node) string {
	between := ""
	if s.Explode {
		between = "="
	}
	parts := s.flat(n, between)
	switch {
	case s.Name == StyleLabel && s.Explode:
		return "." + strings.Join(parts, ".")
	case s.Name == StyleLabel:
		return "." + strings.Join(parts, ",")
	case s.Name != StyleMatrix:
		return strings.Join(parts, s.delimiter())
	case len(parts) == 0 || len(parts) == 1 && parts[0] == "":
		return ";" + Escape(name)
	case !s.Explode:
		return ";" + Escape(name) + "=" + strings.Join(parts, ",")
	case n.Kind() == document.Object:
		return ";" + strings.Join(parts, ";")
	}
	lead := ";" + Escape(name) + "="
	for range parts {
		if !s.Budget.Spend(len(lead)) {
			return ""
		}
	}
	return lead + strings.Join(parts, lead)
}

// flat lists a value's escaped parts. An object's keys and values alternate, or
// are joined by between if that is given. Nulls inside are left out.
func (s Style) flat(n document.Node, between string) []string {
	var parts []string
	separator := len(s.delimiter())
	add := func(part string) {
		if s.Budget.Spend(len(part) + separator) {
			parts = append(parts, part)
		}
	}
	if n.Kind() < document.Array {
		add(s.Escape(n.Text()))
	}
	for item := range n.Items() {
		if item.Given() {
			add(s.Escape(item.Spelled()))
		}
	}
	for key, value := range n.Members() {
		switch {
		case !value.Given():
		case between == "":
			add(s.Escape(key))
			add(s.Escape(value.Spelled()))
		default:
			add(s.Escape(key) + between + s.Escape(value.Spelled()))
		}
	}
	return parts
}

func (s Style) delimiter() string {
	if delimiter := ownDelimiter(s.Name); delimiter != "" {
		return s.Escape(delimiter)
	}
	return ","
}

// ownDelimiter returns what a style puts between items in place of a comma, or "".
func ownDelimiter(style string) string {
	switch style {
	case StyleSpaceDelimited:
		return " "
	case StylePipeDelimited:
		return "|"
	case StyleTabDelimited:
		return "\t"
	}
	return ""
}

// Separators returns the characters at which a server may split a value that is written in a style.
func Separators(style string) string {
	switch style {
	case StyleLabel:
		return ",."
	case StyleMatrix:
		return ",;"
	}
	return "," + ownDelimiter(style)
}

// Query joins pairs for a URL, after what it has already.
func Query(existing string, pairs []Pair) string { return join(existing, pairs, queryName) }

// queryName keeps OData's $top readable. Some servers refuse a URL with bare brackets.
func queryName(name string) string { return escape(name, "$") }

// Form joins pairs for a URL-encoded body, with the brackets of nested names bare.
func Form(pairs []Pair) string {
	return join("", pairs, func(name string) string { return strings.ReplaceAll(escape(name, "[] "), " ", "+") })
}

func join(start string, pairs []Pair, name Escaper) string {
	size := len(start)
	for _, p := range pairs {
		size += pairSize(p.Name, p.Value)
	}
	var out strings.Builder
	out.Grow(size)
	out.WriteString(start)
	for _, p := range pairs {
		if out.Len() > 0 {
			out.WriteByte('&')
		}
		out.WriteString(name(p.Name))
		out.WriteByte('=')
		out.WriteString(p.Value)
	}
	return out.String()
}
