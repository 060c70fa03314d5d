package wire

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
)

// Style is how one value is written, with the defaults filled in.
type Style struct {
	Name    string
	Explode bool
	Escape  Escaper
	// InBody says that the value is a form's, where an empty field clears what it names.
	InBody bool
}

// Pair is a name and a value that is escaped already.
type Pair struct{ Name, Value string }

// Pairs writes a value for a query, a form or a cookie. Null gives nothing.
func (s Style) Pairs(name string, n document.Node) []Pair {
	var pairs []Pair
	switch {
	case !n.Given():
	case s.Name == "deepObject":
		return s.deep(nil, name, n)
	case n.Kind() == document.Array && s.Explode:
		for _, item := range s.flat(n, "") {
			pairs = append(pairs, Pair{name, item})
		}
	case n.Kind() == document.Object && s.Explode:
		for key, value := range n.Members() {
			if value.Kind() == document.Object { // no style says how, so it goes as JSON
				pairs = append(pairs, Pair{key, s.Escape(value.Spelled())})
			} else {
				pairs = append(pairs, s.Pairs(key, value)...)
			}
		}
	default:
		pairs = []Pair{{name, strings.Join(s.flat(n, ""), s.delimiter())}}
	}
	return pairs
}

// deep writes nested brackets, as Rails, PHP and Stripe read them: a[b][c]=1,
// a[]=1 for a list of scalars, and a[0][b]=1 for a list of anything else. In a
// body, null and an empty list are a=, which is how those APIs clear a value. An
// empty object sets no key, so it must not clear them all.
func (s Style) deep(pairs []Pair, name string, n document.Node) []Pair {
	switch clears := !n.Given() || n.Kind() == document.Array && n.Len() == 0; {
	case clears && !s.InBody:
		return pairs
	case clears || n.Kind() < document.Array:
		return append(pairs, Pair{name, s.Escape(n.Text())})
	}
	for key, value := range n.Members() {
		pairs = s.deep(pairs, name+"["+key+"]", value)
	}
	indexed := false
	for item := range n.Items() {
		indexed = indexed || item.Kind() >= document.Array
	}
	i := 0
	for item := range n.Items() {
		index := ""
		if indexed {
			index = strconv.Itoa(i)
		}
		pairs, i = s.deep(pairs, name+"["+index+"]", item), i+1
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
	case s.Name == "label" && s.Explode:
		return "." + strings.Join(parts, ".")
	case s.Name == "label":
		return "." + strings.Join(parts, ",")
	case s.Name != "matrix":
		return strings.Join(parts, s.delimiter())
	case len(parts) == 0 || len(parts) == 1 && parts[0] == "":
		return ";" + Escape(name)
	case !s.Explode:
		return ";" + Escape(name) + "=" + strings.Join(parts, ",")
	case n.Kind() == document.Object:
		return ";" + strings.Join(parts, ";")
	}
	lead := ";" + Escape(name) + "="
	return lead + strings.Join(parts, lead)
}

// flat lists a value's escaped parts. An object's keys and values alternate, or
// are joined by between if that is given. Nulls inside are left out.
func (s Style) flat(n document.Node, between string) []string {
	if n.Kind() < document.Array {
		return []string{s.Escape(n.Text())}
	}
	var parts []string
	for item := range n.Items() {
		if item.Given() {
			parts = append(parts, s.Escape(item.Spelled()))
		}
	}
	for key, value := range n.Members() {
		switch {
		case !value.Given():
		case between == "":
			parts = append(parts, s.Escape(key), s.Escape(value.Spelled()))
		default:
			parts = append(parts, s.Escape(key)+between+s.Escape(value.Spelled()))
		}
	}
	return parts
}

func (s Style) delimiter() string {
	switch s.Name {
	case "spaceDelimited":
		return s.Escape(" ")
	case "pipeDelimited":
		return s.Escape("|")
	case "tabDelimited":
		return s.Escape("\t")
	}
	return ","
}

// Query joins pairs for a URL, after what it has already.
func Query(existing string, pairs []Pair) string { return join(existing, pairs, queryName) }

// queryName keeps OData's $top readable. Some servers refuse a URL with bare brackets.
func queryName(name string) string { return escape(name, "$") }

// Form joins pairs for a URL-encoded body, with the brackets of nested names bare.
func Form(pairs []Pair) string {
	brackets := strings.NewReplacer("%5B", "[", "%5D", "]")
	return join("", pairs, func(name string) string { return brackets.Replace(url.QueryEscape(name)) })
}

func join(start string, pairs []Pair, name Escaper) string {
	out := []byte(start)
	for _, p := range pairs {
		if len(out) > 0 {
			out = append(out, '&')
		}
		out = append(append(append(out, name(p.Name)...), '='), p.Value...)
	}
	return string(out)
}
