package approvaldefaults

import (
	"slices"
	"strconv"
	"strings"
)

// Write is an operation that its source does not offer as a read: a POST, or an MCP tool without readOnlyHint.
type Write struct {
	// Name is the tool's name, or the source's own name for the operation.
	Name string
	// Path is the HTTP path, with its {variables}. It is empty for an MCP tool.
	Path string
	// Description is the operation's summary and description.
	Description string
}

// LooksLikeARead returns the evidence that a write only looks something up, as POST /search and
// getByIds do, or nil. It is for a person to review, and [Decide] never uses it.
//
// It leaves out what is in doubt: anything that also speaks of a change, that gives out or checks
// a credential, or that runs a statement of the caller's. The words that it knows are English.
func LooksLikeARead(w Write) (evidence []string) {
	name := withoutMethod(wordsOf(w.Name))
	final := finalName(w.Path)
	end := wordsOf(final)
	sentences := sentencesOf(w.Description)
	var summary []string
	if len(sentences) > 0 {
		summary = sentences[0]
	}
	if len(name) == 0 || speaksOfChange(name) || speaksOfChange(end) ||
		slices.ContainsFunc(sentences[:min(len(sentences), sentencesAboutItself)], describesChange) ||
		slices.ContainsFunc(slices.Concat(name, end, summary), isDelicate) {
		return nil
	}

	inDoubt := (mayOnlyLook(end[0]) || mayOnlyLook(name[0])) && !slices.ContainsFunc(name, looksUp)
	if inDoubt && (slices.ContainsFunc(sentences, describesChange) || mentionsCommand(w.Description)) {
		return nil
	}
	// POST /domains/{id}/validate and /messages/{id}/read change the record that they follow.
	onRecord := len(end) == 1 && lastSegment(w.Path).afterVariable
	pathReads := looksUp(end[0]) || mayOnlyLook(end[0]) && !onRecord
	verb := readingVerb(name, end[0], pathReads)
	nameReads := verb != "" && (w.Path != "" || verb == name[0])
	if nameReads {
		evidence = append(evidence, "its name says "+strconv.Quote(verb))
	}
	if pathReads {
		evidence = append(evidence, "its path ends in "+strconv.Quote(final))
	}
	if summary != nil && describesLookUp(summary) && evidence != nil {
		return append(evidence, "its description says "+strconv.Quote(opening(summary)))
	}
	// A name that starts with the method may be made from the path, and is then no second witness.
	ownName := nameReads && firstWord(w.Name) != "post"
	bothAgree := ownName && pathReads && needsNoDescription(verb)
	oneIsPlain := pathReads && isPlainLookUp(end) || ownName && len(name) > 1 && isPlainLookUp(name)
	if bothAgree || oneIsPlain && summary == nil {
		return evidence
	}
	return nil
}

// readingVerb returns the word of a name that says it reads, or "". One that may
// as well act counts only if the path ends in it too, and was judged to read.
func readingVerb(name []string, pathVerb string, pathReads bool) string {
	for i, word := range name {
		if looksUp(word) || pathReads && word == pathVerb || i == 0 && word == "filter" && len(name) > 1 {
			return word
		}
		if takesAnObject(word) {
			break
		}
	}
	return ""
}

// looksUp reports whether a verb changes nothing even in a POST. Exports, watches and polls start something there.
func looksUp(word string) bool {
	switch word {
	case "get", "list", "search", "find", "retrieve", "count", "describe", "lookup", "preview", "compare", "estimate",
		"calculate", "autocomplete":
		return true
	}
	return false
}

// mayOnlyLook finds the verbs that as often record what they find, or act on it.
func mayOnlyLook(word string) bool {
	switch word {
	case "read", "query", "filter", "check", "validate", "suggest", "parse", "match", "analyse", "analyze", "is":
		return true
	}
	return false
}

// needsNoDescription reports whether a verb is enough when the name and the path agree on it.
// To calculate may be to store the result, and a preview or an estimate may be a new record.
func needsNoDescription(verb string) bool {
	switch verb {
	case "calculate", "preview", "estimate":
		return false
	}
	return looksUp(verb) || verb == "filter" || verb == "query"
}

// isPlainLookUp reports whether words can hardly mean anything else: POST /list may create a list.
func isPlainLookUp(words []string) bool {
	switch words[0] {
	case "get", "find", "describe", "retrieve", "search":
		return true
	case "list", "count", "check", "validate", "is":
		return len(words) > 1
	}
	return false
}

// takesAnObject reports whether a word for reading is only a noun after this one, as in markRead and shareList.
func takesAnObject(word string) bool { return senseOf(word) >= oftenNoun }

// withoutMethod drops the "post" that frameworks put in an id.
func withoutMethod(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "post" })
}

// finalName returns the last name in a path, be it a segment, a method after a dot or a colon, or an action.
func finalName(path string) string {
	if _, target, found := strings.Cut(path, "#"); found && strings.Contains(target, "=") {
		path = target[strings.IndexByte(target, '=')+1:]
	}
	text := lastSegment(path).text
	return text[strings.LastIndexAny(text, ".:")+1:]
}

// speaksOfChange reports whether a name has a verb of change in it.
func speaksOfChange(words []string) bool {
	for i, word := range words {
		joined := i > 0 && isConjunction(words[i-1]) && senseOf(word).changes()
		checksIn := i > 0 && words[i-1] == "check" && (word == "in" || word == "out")
		if joined || checksIn || isPlainVerb(word) || takesAnyObject(word) || keeps(word) {
			return true
		}
	}
	return false
}

// keeps finds further words that tell of a change wherever they stand, as in newList and savedSearch.
func keeps(word string) bool { return word == "mark" || word == "new" || word == "saved" }

// isRecording finds the verbs of change that are too often nouns to count in a name.
func isRecording(word string) bool {
	return slices.Contains([]string{"store", "record", "make", "define", "persist"}, strings.TrimSuffix(word, "s"))
}

// isDelicate finds the subjects of a "get" or a "check" that mint something, use something up, or run what they get.
func isDelicate(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "token", "credential", "secret", "password", "key", "session", "login", "otp", "mfa", "totp", "captcha", "pin",
		"verification", "verify", "signed", "presigned", "upload", "ownership", "challenge", "oauth", "sql", "graphql",
		"statement", "script", "mutation", "auth", "secure", "connect", "async", "asynchronously":
		return true
	}
	return false
}

// sentencesAboutItself is how many sentences of a description surely speak of its own operation.
const sentencesAboutItself = 3

// sentencesOf returns the words of a description's sentences, without those that only repeat its name or its route.
func sentencesOf(description string) (sentences [][]string) {
	for line := range strings.Lines(description) {
		for sentence := range strings.SplitSeq(line, ". ") {
			words := openingWords(sentence)
			isLabel := strings.HasPrefix(sentence, "Invoke action ") || strings.HasPrefix(sentence, "POST /")
			if len(words) > 0 && !isLabel {
				sentences = append(sentences, words)
			}
		}
	}
	return sentences
}

func describesLookUp(sentence []string) bool {
	verb, _ := senseOfVerb(sentence[0])
	isVerb := func(word string) bool { return looksUp(word) || mayOnlyLook(word) }
	return isVerb(verb) || isVerb(strings.TrimSuffix(verb, "s")) || verb == "return" || verb == "fetch"
}

// describesChange reports whether a sentence starts with a verb of change, or has one that is surely a verb.
func describesChange(sentence []string) bool {
	for i, word := range sentence {
		verb, meaning := senseOfVerb(word)
		changes := meaning.changes() || mints(word) || keeps(verb) || isRecording(word)
		isVerb := i == 0 || isConjunction(sentence[i-1]) || sentence[i-1] == "will"
		isLongRunning := word == "running" && i > 0 && sentence[i-1] == "long"
		if changes && isVerb || meaning == command && verb != word || isLongRunning {
			return true
		}
	}
	return false
}

// mentionsCommand reports whether any part of a description has words such as "create a".
func mentionsCommand(description string) bool {
	words := wordsOf(description)
	for i := 1; i < len(words); i++ {
		if isCommand(words[i-1]) && isDeterminer(words[i]) {
			return true
		}
	}
	return false
}

// opening returns the first words of a sentence.
func opening(sentence []string) string {
	const shown = 8
	if len(sentence) > shown {
		return strings.Join(sentence[:shown], " ") + " …"
	}
	return strings.Join(sentence, " ")
}
