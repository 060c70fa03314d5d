package prose

import (
	"bytes"
	"strings"
)

// A sentence is a piece of text that is kept or dropped as one.
type sentence struct {
	// gap is the space before it, and bullet is what makes it the start of a list's item.
	gap, bullet string
	text        string
}

func (s sentence) startsLine() bool { return strings.Contains(s.gap, "\n") }

// nextSentence splits off the first sentence of text.
func nextSentence(text string) (s sentence, rest string) {
	rest = strings.TrimLeft(text, " \t\n")
	s.gap = text[:len(text)-len(rest)]
	if (s.gap == "" || s.startsLine()) && hasAnyPrefix(rest, "- ", "* ", "+ ") {
		s.bullet = rest[:len("- ")]
		rest = rest[len("- "):]
	}
	end := sentenceEnd(rest)
	s.text = rest[:end]
	return s, rest[end:]
}

// stops holds the bytes at which a sentence may end, or something starts inside which it cannot.
var stops = [256]bool{'.': true, '!': true, '?': true, '\n': true, '`': true, linkStart: true}

func sentenceEnd(text string) int {
	for i := 0; i < len(text); i++ {
		if !stops[text[i]] {
			continue
		}
		switch text[i] {
		case '\n':
			return i
		case '`':
			i += codeLength(text[i:]) - 1
		case linkStart:
			words, after, _ := strings.Cut(text[i+1:], string(linkEnd))
			i = len(text) - len(after) - 1
			// People leave out the full stop after a URL.
			if (isURL(words) || last(words) == '.') && len(after) > 1 && after[0] == ' ' && isUpper(after[1]) {
				return i + 1
			}
		default:
			after := strings.TrimLeft(text[i+1:], `"')*_`)
			isItemNumber := i <= len("10")
			goesOn := EndsAbbreviated(text[:i+1]) && (isItemNumber || !isDigit(text[i-1]))
			if first(after) == ' ' && !isLower(first(after[1:])) && !goesOn {
				return len(text) - len(after)
			}
		}
	}
	return len(text)
}

// EndsAbbreviated reports a full stop that ends no sentence, as in "e.g." or a list's "2.".
func EndsAbbreviated(text string) bool {
	word := text[max(0, len(text)-len(" e.g.")):]
	word = word[strings.LastIndexAny(word, " \n(")+1:]
	return word == "e.g." || word == "i.e." || word == "vs." || len(word) <= len("10.") && isDigit(first(word))
}

// FirstSentences returns as many whole sentences from the start of plain text as fit in size bytes, and the rest.
func FirstSentences(text string, size int) (head, rest string) {
	rest = text
	for rest != "" {
		_, after := nextSentence(rest)
		if len(text)-len(after) > size {
			break
		}
		rest = after
	}
	return text[:len(text)-len(rest)], rest
}

// dropSentences is the second pass.
func dropSentences(text string, ofOperation bool) string {
	if strings.IndexByte(text, linkStart) < 0 && (!ofOperation || !mayHoldBoilerplate(text)) {
		return text
	}
	kept := keptSentences{out: make([]byte, 0, len(text))}
	for text != "" {
		var s sentence
		s, text = nextSentence(text)
		switch {
		case ofOperation && isBoilerplate(s.text):
			text = skipList(s, text, func(string) bool { return true })
			s.text = ""
		case introducesLinks(s.text, text):
			text = skipList(s, text, isOnlyLinks)
			s.text = ""
		case strings.IndexByte(s.text, linkStart) >= 0:
			s.text = withoutPointer(s.text, last(kept.out) == ':')
		}
		kept.add(s)
	}
	return string(bytes.TrimSpace(kept.out))
}

// keptSentences joins the sentences that stay.
type keptSentences struct {
	out []byte
	// gap and bullet are those of the sentences that were dropped since the last that stayed.
	gap, bullet string
}

// add takes a sentence, which is empty if it was dropped.
func (k *keptSentences) add(s sentence) {
	if s.startsLine() || s.bullet != "" {
		k.bullet = s.bullet
	}
	if strings.Count(s.gap, "\n") >= strings.Count(k.gap, "\n") {
		k.gap = s.gap
	}
	if s.text == "" {
		return
	}
	k.out = append(append(k.out, k.gap...), k.bullet...)
	k.out = appendUnmarked(k.out, s.text)
	k.gap = ""
	k.bullet = ""
}

// skipList returns text without the list at its start, if the sentence before it announced one.
// The list ends at the first line that is no item, or that may not go.
func skipList(before sentence, text string, mayGo func(line string) bool) string {
	if last(before.text) != ':' && !strings.Contains(before.text, "following") {
		return text
	}
	rest := text
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		rest = text[end:]
	}
	for {
		s, _ := nextSentence(rest)
		line, _, _ := strings.Cut(rest[len(s.gap):], "\n")
		if !s.startsLine() || s.bullet == "" && !isOnlyLinks(line) || !mayGo(line) {
			return text
		}
		rest = rest[len(s.gap)+len(line):]
		text = rest
	}
}
