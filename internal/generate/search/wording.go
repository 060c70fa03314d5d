package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSpoken bounds the words of a query that are looked at, those that say nothing included.
const maxSpoken = 8 * maxQueryWords

// A wording is what the form of a sentence says, whatever tools there are.
type wording struct {
	// spoken holds its words as they were written, and parts holds them in runs.
	spoken []string
	parts  []part
	// length counts the words.
	length int
	// verb is the first word, if it stands as an order with its object.
	verb string
	// asks says that the sentence wants to be told something, and asksWho that this is a person.
	asks, asksWho bool
	// refersBack says that it has a word such as "it".
	refersBack bool
}

// A part is a run of words.
type part struct {
	text string
	// mayBeName says that they are in quotes, or have capitals in the middle of a sentence.
	// isName says that they are a name even if tools have the same words.
	mayBeName, isName bool
	// mayBePerson says that they stand as a person's name does: "by Ann Lee", or "Ann Lee's".
	mayBePerson bool
	// before and after are the words next to them.
	before, after string
}

func readWording(text string) wording {
	var spoken []string
	for word := range strings.FieldsSeq(text) {
		if len(spoken) == maxSpoken {
			break
		}
		spoken = append(spoken, word)
	}
	w := wording{length: len(spoken)}
	spoken, opening := withoutOpening(spoken)
	if len(spoken) == 0 {
		return w
	}
	spoken = joinPhrases(spoken)
	first := bare(spoken[0])
	if len(spoken) > 2 && spoken[1] == "me" { // In "remind me to", it is not the caller's account that is wanted.
		spoken = slices.Delete(spoken, 1, 2)
	}
	isQuestion := isQuestionWord(first) || strings.HasSuffix(spoken[len(spoken)-1], "?")
	w.asks = opening == forFacts || opening == neutral && isQuestion
	for _, written := range spoken {
		word := bare(written)
		w.asksWho = w.asksWho || w.asks && word == "who"
		w.refersBack = w.refersBack || word == "it" || word == "them"
	}
	w.spoken = spoken
	w.parts = partsOf(spoken, opening != forFacts)
	if len(spoken) > 1 && !isPlural(first) && (startsObject(bare(spoken[1])) || hasCapital(spoken[1])) {
		w.verb = first
	}
	return w
}

// bare returns a word in lowercase, without the marks around it or an ending such as "'s".
func bare(word string) string {
	for token := range tokens(word) {
		return strings.ToLower(token)
	}
	return ""
}

// An opening is what the first words of a request say of the rest.
type opening int

const (
	neutral opening = iota
	forAction
	forFacts
)

// withoutOpening takes off words such as "can you" and "tell me", which no tool is about.
func withoutOpening(spoken []string) ([]string, opening) {
	found := neutral
	for length := 3; length > 0; length-- {
		if len(spoken) <= length {
			continue
		}
		switch strings.ToLower(strings.Join(spoken[:length], " ")) {
		case "please", "please,":
		case "how do i", "how can i", "how to", "can you", "could you", "would you", "can i", "i want to", "i need to",
			"i'd like to", "help me":
			found = forAction
		case "tell me", "give me", "show me", "get me", "let me see":
			found = forFacts
		default:
			continue
		}
		spoken, length = spoken[length:], 4
	}
	return spoken, found
}

// partsOf sets apart the runs of words that may be names.
// startsSentence says that a capital on the first of them means nothing.
func partsOf(spoken []string, startsSentence bool) (parts []part) {
	isHeadline := !slices.ContainsFunc(spoken, func(word string) bool { return !hasCapital(word) && !isFiller(word) })
	var quoted, inSubject bool
	for i, word := range spoken {
		before := bare(spoken[max(i-1, 0)])
		opening, _ := utf8.DecodeRuneInString(word)
		quoted = quoted || isQuote(opening)
		// A record's subject runs to the next small word, as in "give the ticket about slow search to Ann".
		isSmall := isFiller(bare(word)) || startsObject(bare(word))
		inSubject = !isSmall && (inSubject || i > 2 && startsSubject(bare(spoken[i-2]), before))
		isName := quoted || inSubject
		mayBeName := isName || hasCapital(word) && !startsSentence && !isHeadline
		if len(parts) == 0 || parts[len(parts)-1].mayBeName != mayBeName {
			mayBePerson := !quoted && (before == "by" || before == "with")
			parts = append(parts, part{mayBeName: mayBeName, isName: isName, mayBePerson: mayBePerson, before: before})
		}
		last := &parts[len(parts)-1]
		last.text += word + " "
		last.after = bare(spoken[min(i+1, len(spoken)-1)])
		last.mayBePerson = last.mayBePerson || strings.HasSuffix(word, "'s") || strings.HasSuffix(word, "’s")
		closing, _ := utf8.DecodeLastRuneInString(strings.TrimRight(word, ".,?!"))
		quoted = quoted && !isQuote(closing)
		startsSentence = strings.ContainsAny(word[len(word)-1:], ".?!")
	}
	if len(parts) == 1 && parts[0].isName { // Quotes around a whole query make no name of it.
		return []part{{text: parts[0].text}}
	}
	return parts
}

// hasCapital reports whether a word is written as a name is. An abbreviation such as "API" is not.
func hasCapital(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && strings.ContainsFunc(word, unicode.IsLower) && bare(word) != "i"
}

func isQuote(r rune) bool { return unicode.Is(unicode.Quotation_Mark, r) }

// startsSubject reports whether a record's name or subject follows two words, as it does "ticket about".
func startsSubject(thing, word string) bool {
	switch thing {
	case "information", "info", "details", "data", "facts", "stats", "statistics", "more", "everything":
		return false
	}
	return word == "called" || word == "named" || word == "titled" || word == "about"
}

// startsObject reports whether a word is one that follows a verb.
func startsObject(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "my", "our", "its", "all", "someone", "it", "them", "to", "on", "with":
		return true
	}
	return false
}

// namesRole reports whether a word ends as one for a person does: "supervisor", "editor", "analyst", "employee".
func namesRole(word string) bool {
	word = strings.TrimSuffix(word, "s")
	hasEnding := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.ContainsFunc([]string{"tor", "sor", "yst", "tist", "gist", "nist", "yee", "nee", "dee"}, hasEnding)
}

func isQuestionWord(word string) bool {
	switch word {
	case "what", "which", "who", "whose", "when", "where", "why", "how", "is", "are", "was", "were", "does", "did":
		return true
	}
	return false
}

// isSmallTalk reports whether a word belongs to how people speak, and seldom to what they want.
func isSmallTalk(word string) bool {
	switch word {
	case "about", "also", "any", "been", "but", "called", "could", "did", "had", "has", "have", "he", "her", "him",
		"his", "if", "just", "ll", "m", "many", "more", "much", "named", "need", "not", "one", "our", "re", "she",
		"should", "so", "still", "t", "than", "them", "then", "there", "they", "us", "ve", "we", "were", "when",
		"where", "whose", "why", "will", "would", "you", "your":
		return true
	}
	return false
}
