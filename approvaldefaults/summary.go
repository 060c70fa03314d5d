package approvaldefaults

import (
	"slices"
	"strings"
)

// summaryStart is how many bytes of a summary are read. Its verb comes well within them.
const summaryStart = 160

// judgeSummary judges an operation by the verb that its summary starts with, and returns that verb.
func judgeSummary(summary string) (found finding, verb string) {
	first := firstWord(summary)
	verb, meaning := senseOfVerb(first)
	if meaning == reading && verb != "check" && !strings.HasPrefix(summary[min(len(first), len(summary)):], " or create") {
		return onlyReads, verb // Most summaries end here, without being split into words.
	}
	words := openingWords(summary)
	if len(words) == 0 {
		return unclear, ""
	}
	verb, _ = senseOfVerb(words[0])
	return judgeSentence(words), verb
}

// judgeSentence judges the words of a sentence that starts with its verb.
func judgeSentence(words []string) finding {
	verb, meaning := senseOfVerb(words[0])
	rest := words[1:]
	switch {
	case meaning == reading && len(rest) > 1 && rest[0] == "or" && strings.TrimSuffix(rest[1], "s") == "create":
		return mayAct
	case verb == "check" && len(rest) > 1 && (rest[0] == "in" || rest[0] == "out") && isDeterminer(rest[1]):
		return mayAct
	case meaning == reading:
		return onlyReads
	case mints(words[0]) && slices.ContainsFunc(rest, isMinted) && verb != "request":
		return mayAct
	case tellsTheAPI(words[0]) && len(rest) > 0 && rest[0] == "that":
		return mayAct
	case !meaning.changes() || len(rest) == 0 && meaning != command:
		return unclear
	case len(rest) == 0:
		return mayAct
	case (verb == "run" || verb == "execute" || verb == "start") && slices.ContainsFunc(rest, isLookUp):
		return unclear
	case verb == "turn" && slices.Contains(rest, "into"):
		return unclear // It converts its input.
	case isDeterminer(rest[0]):
		return mayAct
	case senseOf(lastOf(rest)) == report:
		return unclear // "Delete job status" is the status of a job that deletes.
	case meaning == command:
		return mayAct
	case meaning == sometimesNoun && verb != words[0] && !isPreposition(rest[0]):
		return mayAct // "Sends mail" acts, but "Updates for a project" does not.
	}
	return unclear
}

// tellsTheAPI finds the verbs of "Report that a job has failed". With an s, they describe the answer instead.
func tellsTheAPI(word string) bool {
	return slices.Contains([]string{"indicate", "report", "signal", "record", "declare"}, word)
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
