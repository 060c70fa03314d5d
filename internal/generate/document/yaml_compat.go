package document

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The YAML library scans by version 1.1. It refuses the %YAML 1.2 directive, C1
// controls and escaped surrogate pairs, and breaks lines at U+0085, U+2028 and
// U+2029, all of which occur in prose that was pasted into real descriptions.
// They cross the library as private-use characters, shifted by this much.
const shift = 0x10d000

const shiftedBackslash = string(rune(shift + '\\'))

var (
	directive     = regexp.MustCompile(`^(?:\s*#.*\n)*\s*%YAML[ \t]+1\.2`)
	surrogatePair = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	shiftedPair   = regexp.MustCompile(`(?:` + shiftedBackslash + `u[[:xdigit:]]{4}){2}`)
)

// isMisread reports whether the library would refuse a character, or take it for a line break.
func isMisread(r rune) bool { return 0x7f <= r && r <= 0x9f || r == '\u2028' || r == '\u2029' }

// substitute returns text as the library can read it, and whether its scalars must then be restored.
func substitute(text string) (string, bool) {
	if m := directive.FindStringIndex(text); m != nil {
		text = text[:m[1]-1] + "1" + text[m[1]:]
	}
	changed := false
	if strings.Contains(text, `\ud`) || strings.Contains(text, `\uD`) {
		text = surrogatePair.ReplaceAllStringFunc(text, func(pair string) string {
			return strings.ReplaceAll(pair, `\`, shiftedBackslash)
		})
		changed = true
	}
	for _, r := range text {
		if isMisread(r) {
			return strings.Map(func(r rune) rune {
				if isMisread(r) {
					return r + shift
				}
				return r
			}, text), true
		}
	}
	return text, changed
}

// restore undoes substitute in one scalar.
func restore(value string, doubleQuoted bool) string {
	if !strings.Contains(value, shiftedBackslash[:1]) {
		return value
	}
	value = shiftedPair.ReplaceAllStringFunc(value, func(pair string) string {
		pair = strings.ReplaceAll(pair, shiftedBackslash, `\`)
		if !doubleQuoted {
			return pair
		}
		char, _ := jsontext.AppendUnquote(nil, `"`+pair+`"`)
		return string(char)
	})
	return strings.Map(func(r rune) rune {
		if isMisread(r - shift) {
			return r - shift
		}
		return r
	}, value)
}
