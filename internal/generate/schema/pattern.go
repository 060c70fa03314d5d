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
	// So does one with a stray space or line break outside its anchors.
	if bare := strings.TrimSpace(pattern); strings.HasPrefix(bare, "^") && pattern[0] != '^' ||
		strings.HasSuffix(bare, "$") && !strings.HasSuffix(bare, `\$`) && !strings.HasSuffix(pattern, "$") {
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
			case strings.IndexByte("AzQEpPCa1234567", rest[0]) >= 0, strings.HasPrefix(rest, "x{"),
				rest[0] == '0' && len(rest) > 1 && unicode.IsDigit(rune(rest[1])):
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

// strictlySpelled respells a portable pattern, with the same meaning, so that
// JavaScript takes it in Unicode mode too, which is how validators compile it by
// default. That mode refuses a needless escape, a bracket or brace that stands
// for itself unescaped, and a range that starts at a class, as in [\w-.].
func strictlySpelled(pattern string) string {
	out := make([]byte, 0, len(pattern)+4)
	inClass, afterClass := false, false
	for i := 0; i < len(pattern); i++ {
		c, followsClass := pattern[i], afterClass
		afterClass = false
		switch {
		case c == '\\':
			i++
			c = pattern[i]
			afterClass = strings.IndexByte("dDsSwW", c) >= 0
			// Bare, the colon of [[\: would open one of Go's named classes.
			if c == ':' && inClass && out[len(out)-1] == '[' {
				out, c = append(out, `\x3`...), 'a'
			} else if unicode.IsLetter(rune(c)) || c == '0' || c == '-' && inClass || strings.IndexByte(`^$\.*+?()[]{}|/`, c) >= 0 {
				out = append(out, '\\')
			}
		case inClass:
			if inClass = c != ']'; c == '-' && followsClass && pattern[i+1] != ']' {
				out = append(out, '\\')
			}
		case c == '[':
			inClass = true
		case c == '{' && repeatLength(pattern[i:]) > 0:
			end := i + repeatLength(pattern[i:]) - 1
			out, i, c = append(out, pattern[i:end]...), end, '}'
		case c == '{' || c == '}' || c == ']':
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return string(out)
}

// repeatLength returns the length of the {n}, {n,} or {n,m} that s starts with, or 0.
func repeatLength(s string) int {
	const digits = "0123456789"
	rest := strings.TrimLeft(s[1:], digits)
	if len(rest) == len(s)-1 {
		return 0
	}
	if rest = strings.TrimLeft(strings.TrimPrefix(rest, ","), digits); !strings.HasPrefix(rest, "}") {
		return 0
	}
	return len(s) - len(rest) + 1
}

func startsWithRepeat(s string) bool {
	return s != "" && strings.IndexByte("*+?{", s[0]) >= 0
}
