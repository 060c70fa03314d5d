package approvaldefaults

import (
	"slices"
	"strings"
)

// summaryStart is how many bytes of a summary are read. Its verb comes well within them.
const summaryStart = 160

// judgeSummary judges an operation by the verb that its summary starts with.
func judgeSummary(summary string) finding {
	if _, meaning := senseOfVerb(firstWord(summary)); meaning == reading { // most are, and need no splitting
		return onlyReads
	}
	words := openingWords(summary)
	if len(words) == 0 {
		return unclear
	}
	verb, meaning := senseOfVerb(words[0])
	rest := words[1:]
	switch {
	case meaning == reading:
		return onlyReads
	case mints(words[0]) && slices.ContainsFunc(rest, isMinted) && verb != "request":
		return mayAct
	case !meaning.changes() || len(rest) == 0 && meaning != command:
		return unclear
	case len(rest) == 0:
		return mayAct
	case (verb == "run" || verb == "execute" || verb == "start") && slices.ContainsFunc(rest, isLookUp):
		return unclear
	case isDeterminer(rest[0]):
		return mayAct
	case senseOf(rest[len(rest)-1]) == report:
		return unclear // "Delete job status"
	case meaning == command:
		return mayAct
	case meaning == sometimesNoun && verb != words[0] && !isPreposition(rest[0]):
		return mayAct // "Sends mail", but not "Updates for a project"
	}
	return unclear
}

func isMinted(word string) bool {
	return slices.Contains([]string{"token", "tokens", "credential", "credentials", "secret"}, word)
}

func isLookUp(word string) bool {
	return slices.Contains([]string{"query", "queries", "search", "report", "lookup"}, word)
}

// openingWords returns the words of a summary's first sentence, from its verb on.
func openingWords(summary string) []string {
	text := strings.ToLower(withoutLabels(summary[:min(len(summary), summaryStart)]))
	text, _, _ = strings.Cut(text, "\n")
	text, _, _ = strings.Cut(text, ". ")
	words := strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' && r < 0x80 })
	for len(words) > 0 && isPreamble(words[0]) {
		words = words[1:]
	}
	return joinParticles(words)
}

// withoutLabels removes the tags and labels before a sentence: <p>, [Beta], "Deprecated.".
func withoutLabels(text string) string {
	for {
		text = strings.TrimLeft(strings.TrimPrefix(text, "Deprecated."), " \n*")
		end := strings.IndexAny(text, ">])")
		if end < 0 || !strings.ContainsAny(text[:1], "<[(") {
			return text
		}
		text = text[end+1:]
	}
}

// isPreamble finds the words of "This endpoint will" and "Use this method to".
func isPreamble(word string) bool {
	switch word {
	case "this", "endpoint", "method", "operation", "api", "call", "will", "use", "used", "to", "allows", "lets", "you",
		"permanently", "immediately", "manually":
		return true
	}
	return false
}
