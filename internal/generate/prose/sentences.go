package prose

import (
	"iter"
	"strings"
)

// A sentence is a piece of text that is kept or dropped as one.
type sentence struct {
	// gap is the space before it, and bullet is what makes it the start of a list's item.
	gap, bullet string
	text        string
}

func (s sentence) startsLine() bool { return s.gap != " " && strings.Contains(s.gap, "\n") }

// nextSentence splits off the first sentence of text.
func nextSentence(text string) (s sentence, rest string) {
	rest = trimLeftSpace(text)
	s.gap = text[:len(text)-len(rest)]
	if (s.gap == "" || s.startsLine()) && among(first(rest), "-*+") && first(rest[1:]) == ' ' {
		s.bullet = rest[:len("- ")]
		rest = rest[len("- "):]
	}
	end := sentenceEnd(rest)
	s.text = rest[:end]
	return s, rest[end:]
}

// stops holds the bytes at which a sentence may end, or something starts inside which it cannot.
var stops = byteSet{'.': 1, '!': 1, '?': 1, '\n': 1, '`': 1, linkStart: 1}

func sentenceEnd(text string) int {
	for i := nextIn(&stops, text, 0); i < len(text); i = nextIn(&stops, text, i+1) {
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
			end := i + 1
			for end < len(text) && among(text[end], `"')*_`) {
				end++
			}
			if first(text[end:]) != ' ' || isLower(first(text[end+1:])) {
				continue
			}
			isItemNumber := i <= len("10")
			if !EndsAbbreviated(text[:i+1]) || !isItemNumber && isDigit(text[i-1]) {
				return end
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

// Sentences yields the sentences of plain text. Each line of a list is one.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			var s sentence
			s, rest = nextSentence(rest)
			if s.text != "" && !yield(s.bullet+s.text) {
				return
			}
		}
	}
}

// dropSentences is the second pass.
func dropSentences(text string, ofOperation bool) string {
	hasLinks := strings.IndexByte(text, linkStart) >= 0
	if !hasLinks && !ofOperation {
		return text
	}
	kept := keptSentences{source: text}
	for rest := text; rest != ""; {
		var s sentence
		s, rest = nextSentence(rest)
		words := s.text
		switch {
		case ofOperation && isBoilerplate(words):
			rest = skipList(s, rest, func(string) bool { return true })
			s.text = ""
		case hasLinks && introducesLinks(words, rest):
			rest = skipList(s, rest, isOnlyLinks)
			s.text = ""
		case hasLinks && strings.IndexByte(words, linkStart) >= 0:
			s.text = withoutPointer(words, last(kept.String()) == ':')
			kept.changed = true // Its marks have to go.
		}
		kept.add(s)
	}
	return strings.TrimSpace(kept.String())
}

// keptSentences joins the sentences that stay. It copies nothing until one is changed.
type keptSentences struct {
	source string
	// same is how much of the start of source has stayed as it is, and out holds all the text once that has ended.
	same    int
	out     strings.Builder
	changed bool
	// gap and bullet are those of the sentences that were dropped since the last that stayed.
	gap, bullet string
}

func (k *keptSentences) String() string {
	if k.out.Len() == 0 {
		return k.source[:k.same]
	}
	return k.out.String()
}

// add takes a sentence, which is empty if it was dropped.
func (k *keptSentences) add(s sentence) {
	k.changed = k.changed || s.text == ""
	if !k.changed {
		k.same += len(s.gap) + len(s.bullet) + len(s.text)
		return
	}
	if s.startsLine() || s.bullet != "" {
		k.bullet = s.bullet
	}
	if strings.Count(s.gap, "\n") >= strings.Count(k.gap, "\n") {
		k.gap = s.gap
	}
	if s.text == "" {
		return
	}
	if k.out.Len() == 0 {
		k.out.Grow(len(k.source))
		k.out.WriteString(k.source[:k.same])
	}
	k.out.WriteString(k.gap)
	k.out.WriteString(k.bullet)
	writeUnmarked(&k.out, s.text)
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

// WithoutLooseEnd drops the last sentences of plain text if they announce a list or a table that does not follow.
// The first sentence always stays.
func WithoutLooseEnd(text string) string {
	const longest = 250
	if last(text) != ':' && !strings.Contains(text[max(0, len(text)-longest):], "following ") {
		return text
	}
	end := 0
	for rest := text; rest != ""; {
		var s sentence
		s, rest = nextSentence(rest)
		isTold := strings.Contains(s.text, ": ")
		announces := last(s.text) == ':' || !isTold && containsAny(s.text, "following table", "following list",
			"following example")
		if end == 0 || !announces {
			end = len(text) - len(rest)
		}
	}
	return text[:end]
}
