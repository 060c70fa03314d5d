package route

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// Variable is a variable of a path. Routers' own spellings leak into descriptions:
// {+name}, {*rest}, {proxy+}, {name=shelves/*}, {id:[0-9]{3}}, :id and <path:rest>.
type Variable struct {
	// Name is its name, without those marks.
	Name string
	// Spans says that its value may hold slashes.
	Spans bool
	// Pattern, if set, is a regular expression for the whole of a value that spans segments.
	Pattern string
}

// CutVariable splits text, which starts with a brace, into what the variable holds and what follows it.
// Braces inside it come in pairs. closed is false if it has no end.
func CutVariable(text string) (inner, rest string, closed bool) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth > 0 {
			continue
		}
		inner = text[1:i]
		for strings.HasPrefix(inner, "{") && strings.HasSuffix(inner, "}") { // {{name}}
			inner = inner[1 : len(inner)-1]
		}
		return inner, text[i+1:], true
	}
	return "", text, false
}

// ReadVariable reads what stands between a variable's braces.
func ReadVariable(inner string) Variable {
	if !strings.ContainsAny(inner, "=:+*?. ") {
		return Variable{Name: inner}
	}
	end := strings.IndexAny(inner, "=:")
	if end < 0 {
		end = len(inner)
	}
	marked := strings.TrimSpace(inner[:end])
	v := Variable{Name: strings.TrimSuffix(strings.Trim(marked, "+*? "), "...")}
	v.Spans = strings.ContainsAny(marked, "+*") || strings.HasSuffix(marked, "...")
	if end == len(inner) {
		return v
	}
	rule := strings.TrimSpace(inner[end+1:])
	catchAll := []string{"path", "*", "**", ".*", ".+", ".*?", ".+?", "(.*)", "(.+)"}
	switch {
	case inner[end] == '=' && strings.Contains(rule, "/"):
		v.Spans = true
		v.Pattern = globPattern(rule)
	case inner[end] == '=':
		v.Spans = v.Spans || rule == "**"
	case slices.Contains(catchAll, strings.Trim(rule, "^$")):
		v.Spans = true
	default:
		v.Pattern = SpanningPattern(rule)
		v.Spans = v.Spans || v.Pattern != ""
	}
	return v
}

// globPattern translates the segments of a gRPC HTTP rule, such as shelves/*/books/**.
func globPattern(glob string) string {
	respell := strings.NewReplacer("/**", "(?:/.+)?", "**", ".+", "*", "[^/]+", ".", `\.`)
	return "^" + respell.Replace(glob) + "$"
}

// SpanningPattern returns "" unless a value's pattern spells out path segments, as shelves/[^/]+ does. It then
// returns the pattern as a router applies it, to the whole value: a longer value would name another route.
//
// A pattern that merely allows a slash does not count. Nor does one for an ARN or a URL, which has a colon
// before its first slash and is sent as one segment.
func SpanningPattern(pattern string) string {
	if !strings.Contains(pattern, "/") || strings.HasPrefix(strings.TrimLeft(pattern, `^\`), "/") {
		return ""
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || firstSeparator(parsed) != '/' {
		return ""
	}
	bare := strings.TrimPrefix(pattern, "^")
	if !strings.HasSuffix(bare, `\$`) {
		bare = strings.TrimSuffix(bare, "$")
	}
	switch {
	case strings.HasSuffix(bare, "/"): // It gives only the value's start.
		return "^" + bare
	case strings.Contains(bare, "|"):
		return "^(?:" + bare + ")$"
	}
	return "^" + bare + "$"
}

// firstSeparator returns the first slash or colon that a pattern spells out, or 0.
func firstSeparator(pattern *syntax.Regexp) rune {
	if pattern.Op == syntax.OpLiteral {
		for _, r := range pattern.Rune {
			if r == '/' || r == ':' {
				return r
			}
		}
	}
	for _, part := range pattern.Sub {
		if r := firstSeparator(part); r != 0 {
			return r
		}
	}
	return 0
}

// CutFrameworkVariable reads a segment that starts with :id, :rest*, *rest or <int:id>, and returns
// what follows the variable. Any of these may be plain text too.
func CutFrameworkVariable(segment string) (v Variable, rest string, found bool) {
	switch {
	case segment == "*" || segment == "**":
		return Variable{Name: segment, Spans: true}, "", true
	case strings.HasPrefix(segment, ":"), strings.HasPrefix(segment, "*"):
		end := 1 + strings.IndexAny(segment[1:]+".", ".:?#(")
		v = ReadVariable(strings.TrimPrefix(segment[:end], ":"))
		rest = segment[end:]
		if strings.HasPrefix(rest, "(.*)") || strings.HasPrefix(rest, "(.+)") {
			v.Spans = true
			rest = rest[len("(.*)"):]
		}
		return v, rest, true
	case strings.HasPrefix(segment, "<"):
		inner, rest, closed := strings.Cut(segment[1:], ">")
		v = Variable{Name: inner[strings.LastIndexByte(inner, ':')+1:], Spans: strings.HasPrefix(inner, "path:")}
		return v, rest, closed
	}
	return Variable{}, segment, false
}

// Braced writes in braces those of a path's framework variables that are declared.
func Braced(path string, declared func(Variable) bool) string {
	if !strings.Contains(path, "/:") && !strings.Contains(path, "/<") && !strings.Contains(path, "/*") {
		return path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		v, rest, found := CutFrameworkVariable(segment)
		if found && v.Name != "" && !strings.Contains(path, "{"+v.Name+"}") && declared(v) {
			segments[i] = "{" + v.Name + "}" + rest
		}
	}
	return strings.Join(segments, "/")
}
