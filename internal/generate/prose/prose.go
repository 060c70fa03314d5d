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
// Of a long text it reads only the paragraphs that can end up in a tool's description.
func CleanOperation(text string) string {
	const enough = 3000
	if end := strings.Index(text[min(len(text), enough):], "\n\n"); end >= 0 {
		text = text[:enough+end]
	}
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
var special = byteSet{
	'<': 1, '&': 1, '[': 1, ']': 1, '*': 1, '`': 1, ':': 1, '\\': 1, '\n': 1, linkStart: 1, linkEnd: 1,
}

// nextSpecial returns the position of the first special byte from i on, or the length of text.
func nextSpecial(text string, i int) int { return nextIn(&special, text, i) }

// A byteSet has 1 for each of its bytes.
type byteSet [256]uint8

// nextIn returns the position of the first byte of the set from i on, or the length of text.
func nextIn(set *byteSet, text string, i int) int {
	// Every byte of every description passes through here, and testing eight at once halves the time.
	for ; i+8 <= len(text); i += 8 {
		t := text[i : i+8]
		if set[t[0]]|set[t[1]]|set[t[2]]|set[t[3]]|set[t[4]]|set[t[5]]|set[t[6]]|set[t[7]] != 0 {
			break
		}
	}
	for i < len(text) && set[text[i]] == 0 {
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
	case '\\':
		return next == '_'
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

// trimLeftSpace is quicker than strings.TrimLeft, which builds a set on each call.
func trimLeftSpace(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

func isLower(c byte) bool           { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool           { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool          { return isLower(c) || isUpper(c) }
func isDigit(c byte) bool           { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool    { return isLetter(c) || isDigit(c) }
func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if first(text) == prefix[0] && strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// startsWithAny is hasAnyPrefix in any letter case. The prefixes start with a lower-case letter.
func startsWithAny(text string, prefixes ...string) bool {
	initial := first(text) | ('a' - 'A')
	for _, prefix := range prefixes {
		if prefix[0] == initial && strings.EqualFold(window(text, len(prefix)), prefix) {
			return true
		}
	}
	return false
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if last(text) == last(suffix) && strings.HasSuffix(text, suffix) {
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
