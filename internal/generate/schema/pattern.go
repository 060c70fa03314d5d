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
	bare := strings.TrimSpace(pattern)
	if strings.HasPrefix(bare, "^") && pattern[0] != '^' ||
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
		c := pattern[i]
		switch {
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
			// Go reads a bracket here as itself, and JavaScript as the end of an empty class.
			if strings.HasPrefix(strings.TrimPrefix(rest, "^"), "]") {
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
	inClass := false    // inside brackets
	afterClass := false // straight after \d or its kin
	for i := 0; i < len(pattern); i++ {
		c := pattern[i]
		followsClass := afterClass
		afterClass = false
		switch {
		case c == '\\':
			i++
			c = pattern[i]
			afterClass = strings.IndexByte("dDsSwW", c) >= 0
			// Bare, the colon of [[\: would open one of Go's named classes.
			if c == ':' && inClass && out[len(out)-1] == '[' {
				out = append(out, `\x3a`...)
				continue
			}
			if keepsEscape(c, inClass) {
				out = append(out, '\\')
			}
		case inClass:
			inClass = c != ']'
			if c == '-' && followsClass && pattern[i+1] != ']' {
				out = append(out, '\\')
			}
		case c == '[':
			inClass = true
		case c == '{' && repeatLength(pattern[i:]) > 0:
			length := repeatLength(pattern[i:])
			out = append(out, pattern[i:i+length]...)
			i += length - 1
			continue
		case c == '{' || c == '}' || c == ']':
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return string(out)
}

// keepsEscape reports whether Unicode mode takes a backslash before c.
func keepsEscape(c byte, inClass bool) bool {
	if unicode.IsLetter(rune(c)) || c == '0' || c == '-' && inClass {
		return true
	}
	return strings.IndexByte(`^$\.*+?()[]{}|/`, c) >= 0
}

// repeatLength returns the length of the {n}, {n,} or {n,m} that s starts with, or 0.
func repeatLength(s string) int {
	const digits = "0123456789"
	rest := strings.TrimLeft(s[1:], digits)
	if len(rest) == len(s)-1 {
		return 0
	}
	rest = strings.TrimLeft(strings.TrimPrefix(rest, ","), digits)
	if !strings.HasPrefix(rest, "}") {
		return 0
	}
	return len(s) - len(rest) + 1
}

func startsWithRepeat(s string) bool {
	return s != "" && strings.IndexByte("*+?{", s[0]) >= 0
}
