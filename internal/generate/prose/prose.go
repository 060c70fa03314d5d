// Package prose turns what a source says, in HTML or Markdown, into the plain text that a model reads.
//
// It works in two passes. The first takes out markup and leaves a mark around the words of each link.
// The second drops the sentences that only pointed at a link, or that no call needs, and the marks.
// When in doubt both keep what is written, since a lost fact costs more than a few tokens.
package prose

import "strings"

// The first pass puts these around the words of a link, and around a bare URL.
const (
	linkStart = '\x01'
	linkEnd   = '\x02'
)

// Clean returns text without HTML, entities, link targets or the sentences that only pointed at a link.
// Code, <placeholders> and markup that the text speaks of stay. Plain text is returned as it is.
func Clean(text string) string {
	if IsPlain(text) {
		return text
	}
	return dropSentences(rewrite(text), false)
}

// CleanOperation is [Clean] for the description of an operation. It also drops the boilerplate
// about scopes and permissions, which is for whoever sets up the credential.
func CleanOperation(text string) string {
	if !IsPlain(text) {
		text = rewrite(text)
	}
	return dropSentences(text, true)
}

// IsPlain reports whether [Clean] has nothing to do. It is a quick scan that allocates nothing.
func IsPlain(text string) bool {
	if startsBlock(text) {
		return false
	}
	for i := nextSpecial(text, 0); i < len(text); i = nextSpecial(text, i+1) {
		if mayBeMarkup(text[i], text[i+1:]) {
			return false
		}
	}
	return true
}

// special holds the bytes at which markup can start.
var special = [256]bool{
	'<': true, '&': true, '[': true, ']': true, '*': true, '`': true, ':': true, '\n': true,
	linkStart: true, linkEnd: true,
}

// nextSpecial returns the position of the first special byte from i on, or the length of text.
func nextSpecial(text string, i int) int {
	for i < len(text) && !special[text[i]] {
		i++
	}
	return i
}

func mayBeMarkup(c byte, after string) bool {
	next := first(after)
	switch c {
	case '<':
		return isLetter(next) || next == '/' || next == '!'
	case '&':
		return isLetter(next) || next == '#'
	case ']':
		return next == '(' || next == '['
	case '*':
		return next == '*'
	case ':':
		return strings.HasPrefix(after, "//")
	case '\n':
		return isLower(next) || next == ' ' || strings.HasPrefix(after, "\n\n") || startsBlock(after)
	}
	return c == linkStart || c == linkEnd
}

// first returns the first byte of text, or 0.
func first(text string) byte {
	if text == "" {
		return 0
	}
	return text[0]
}

// last returns the last byte of text, or 0.
func last[T string | []byte](text T) byte {
	if len(text) == 0 {
		return 0
	}
	return text[len(text)-1]
}

// window returns the start of text. Each search for the end of something looks only
// so far, which keeps the time linear in text that opens much and closes nothing.
func window(text string, size int) string { return text[:min(len(text), size)] }

func isLower(c byte) bool           { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool           { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool          { return isLower(c) || isUpper(c) }
func isDigit(c byte) bool           { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool    { return isLetter(c) || isDigit(c) }
func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
