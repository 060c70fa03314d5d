package schema

import (
	"regexp/syntax"
	"strings"
	"unicode"
)

// portable reports whether Go compiles a pattern and JavaScript reads it alike.
func portable(pattern string) bool {
	// "/^a$/i" is a JavaScript literal pasted whole. As a pattern it matches nothing.
	if strings.HasPrefix(pattern, "/^") || strings.HasPrefix(pattern, "/") && strings.Contains(pattern, "$/") {
		return false
	}
	// Outside its Unicode mode, JavaScript takes such a character for two.
	if strings.ContainsFunc(pattern, func(r rune) bool { return r > 0xffff }) {
		return false
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	groups := map[string]bool{}
	for _, name := range re.CapNames() {
		if name != "" && (groups[name] || unicode.IsDigit(rune(name[0]))) {
			return false
		}
		groups[name] = true
	}
	return sharedSyntax(pattern)
}

// sharedSyntax looks, in a pattern that Go compiles, for what is Go's alone.
func sharedSyntax(pattern string) bool {
	inClass := false
	for i := 0; i < len(pattern); i++ {
		rest := pattern[i+1:]
		switch c := pattern[i]; {
		case c == '\\':
			i++
			switch {
			case strings.IndexByte("AzQEpPCa1234567", rest[0]) >= 0, strings.HasPrefix(rest, "x{"):
				return false
			case (rest[0] == 'b' || rest[0] == 'B') && startsWithRepeat(rest[1:]):
				return false
			}
		case inClass:
			if c == '[' && strings.HasPrefix(rest, ":") { // [[:alpha:]]
				return false
			}
			inClass = c != ']'
		case c == '[':
			if strings.HasPrefix(strings.TrimPrefix(rest, "^"), "]") { // a bracket to Go, an empty class to JavaScript
				return false
			}
			inClass = true
		case c == '(' && strings.HasPrefix(rest, "?"):
			if !strings.HasPrefix(rest, "?:") && !strings.HasPrefix(rest, "?<") { // flags, or (?P<name>
				return false
			}
		case (c == '^' || c == '$') && startsWithRepeat(rest):
			return false
		}
	}
	return true
}

func startsWithRepeat(s string) bool {
	return s != "" && strings.IndexByte("*+?{", s[0]) >= 0
}
