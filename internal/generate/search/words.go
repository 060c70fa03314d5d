package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

const (
	// firstUnspacedRune is below every character of the scripts that have no spaces.
	firstUnspacedRune = 0x2E80
	// maxTagLength is how far the end of an HTML tag is sought.
	maxTagLength = 200
)

// tokens yields the runs of letters and digits in text, outside HTML tags and
// URLs. In a script that has no spaces, each character is a token.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(text); {
			if i < len(text) && 'a' <= text[i] && text[i] <= 'z' { // Most bytes are these.
				i++
				continue
			}
			rest := text[i:]
			r, size := utf8.DecodeRuneInString(rest)
			standsAlone := r >= firstUnspacedRune && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
			if !standsAlone && isWordRune(r) {
				i += size
				continue
			}
			switch {
			case strings.HasPrefix(rest, "://"):
				start = i // What came before is the URL's scheme.
				size = strings.IndexAny(rest, " \n)\"'")
				if size < 0 {
					return
				}
			case r == '<' && len(rest) > 1 && rest[1] != ' ':
				size = max(1, strings.IndexByte(rest[:min(len(rest), maxTagLength)], '>'))
			}
			if start < i && !yield(text[start:i]) {
				return
			}
			if standsAlone && !yield(rest[:size]) {
				return
			}
			i += max(size, 1)
			start = i
		}
	}
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)
}

// wordsOf splits a token such as "getPetById" into lowercase words without
// accents, and leaves out those that say nothing.
func wordsOf(token string) (words []string) {
	plain := strings.ToLower(token)
	if naming.Usable(token) {
		plain = naming.Kebab(token)
	}
	for word := range strings.SplitSeq(plain, "-") {
		if !isFiller(word) {
			words = append(words, word)
		}
	}
	return words
}

// wordsIn returns the words of every token in text.
func wordsIn(text string) (words []string) {
	for token := range tokens(text) {
		words = append(words, wordsOf(token)...)
	}
	return words
}

func isFiller(word string) bool {
	switch word {
	case "a", "an", "the", "of", "for", "to", "in", "into", "on", "at", "by", "from", "with", "as", "and", "or", "s",
		"is", "are", "be", "am", "was", "do", "does", "can", "it", "its", "this", "that", "these", "those", "their",
		"how", "what", "which", "who", "please", "want", "some", "someone", "up":
		return true
	}
	return false
}

// joinPhrases rewrites the verbs of two words whose parts mean something else.
// The first verb's object may stand between them, as in "turn the alerts off".
func joinPhrases(words []string) []string {
	for i := 1; i < len(words); i++ {
		// To stop following is to unfollow.
		if strings.EqualFold(words[i-1], "stop") && strings.HasSuffix(words[i], "ing") && i+1 < len(words) &&
			startsObject(words[i+1]) {
			words[i-1] = "remove"
			words[i] = "un" + words[i]
		}
		for _, first := range [...]int{i - 1, 0} {
			verb, apart := phrasalVerb(strings.ToLower(words[first] + " " + words[i]))
			if verb != "" && (apart || first == i-1) {
				words[first] = verb
				words[i] = ""
			}
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// phrasalVerb returns the word for a phrase, and whether its parts can stand apart.
func phrasalVerb(phrase string) (verb string, apart bool) {
	switch phrase {
	case "turn on", "switch on":
		return "enable", true
	case "turn off", "switch off":
		return "disable", true
	case "log in", "sign in":
		return "login", false
	case "log out", "sign out":
		return "logout", true
	case "set up", "spin up":
		return "create", true
	case "kick off":
		return "start", false
	case "shut down", "call off":
		return "stop", true
	case "bring back", "put back":
		return "restore", true
	case "hand over":
		return "transfer", true
	case "tear down", "get rid", "take off", "take out", "take down", "take away", "throw away", "throw out":
		return "delete", true
	}
	return "", false
}

// stem gives the forms of a word one spelling.
func stem(word string) string {
	for _, ending := range [...]string{"ise", "ised", "ises", "ising", "isation", "isations"} {
		if root, british := strings.CutSuffix(word, ending); british && len(root) > 3 {
			word = root + "iz" + ending[2:]
		}
	}
	if word == "people" {
		word = "person"
	}
	// Snowball keeps the s of "prs" and "vms".
	if len(word) == 3 && isPlural(word) {
		word = word[:2]
	}
	return english.Stem(word, true)
}

func isPlural(word string) bool {
	hasSingularEnding := strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us")
	return len(word) > 2 && strings.HasSuffix(word, "s") && !hasSingularEnding
}

// oneTypo reports whether a letter added, dropped or changed, or two swapped, make a into b.
func oneTypo(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a)-len(b) > 1 {
		return false
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	if len(a) > len(b) {
		return a[i+1:] == b[i:]
	}
	if i == len(a) {
		return false
	}
	if a[i+1:] == b[i+1:] {
		return true
	}
	swapped := a[i] == b[i+1] && a[i+1] == b[i]
	return swapped && a[i+2:] == b[i+2:]
}
