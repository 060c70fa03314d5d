package prose

import "strings"

// withoutPointer returns a sentence that has links, less the part that only sends the reader to them.
// isAnnounced says that the text before it ends with a colon, so that a link may be the value announced.
func withoutPointer(text string, isAnnounced bool) string {
	const longestSentence = 1000 // A longer one is no mere pointer, and the work below is quadratic.
	if len(text) > longestSentence {
		return text
	}
	isUsual := hasAnyPrefix(text, "For more information, see ", "More info: ") // the commonest, by far
	if isUsual && !namesStandard(firstLabel(text)) {
		return ""
	}
	text = withoutPointingAsides(text)
	start := strings.IndexByte(text, linkStart)
	switch {
	case start < 0:
		return text
	case isOnlyLinks(text):
		if !isAnnounced && (isVague(firstLabel(text)) || isDocsURL(firstLabel(text))) {
			return ""
		}
		return text
	case start == 0 && isCue(text[1:]) && !containsAny(outsideLinks(text), "`", "; "):
		return "" // as in "[Learn more] about refunds"
	}
	for i := start; i < len(text); i++ {
		if text[i] != linkStart {
			continue
		}
		if head, isPointer := cutPointer(text, i); isPointer {
			return head
		}
		if onlyLocates(text, i) {
			return ""
		}
	}
	return text
}

// onlyLocates reports whether a sentence says no more than that something is to be read at the link at start.
func onlyLocates(text string, start int) bool {
	const longest = 160
	label := firstLabel(text[start:])
	locates := hasAnySuffix(strings.TrimRight(text[:start], " :"), " here", "found at", "found in the",
		"documented at", "documented in", "documented in the", "described at", "explained at", "explained in the")
	if !strings.EqualFold(label, "here") && (!locates || !isToDocs(label)) {
		return false
	}
	words := outsideLinks(text)
	return len(words) <= longest && !holdsFact(words) && !containsAny(words, ", ", "; ", "(")
}

// withoutPointingAsides drops each part in parentheses that only points at a link.
func withoutPointingAsides(text string) string {
	before, after, found := strings.Cut(text, " (")
	if !found {
		return text
	}
	aside, _ := bracketed(text[len(before)+1:], '(', ')')
	if start := strings.IndexByte(aside, linkStart); start >= 0 {
		head, isPointer := cutPointer(aside, start)
		if isPointer && head == "" || isOnlyLinks(aside) && isVague(firstLabel(aside)) {
			return before + withoutPointingAsides(after[len(aside)+len(")"):])
		}
	}
	return before + " (" + withoutPointingAsides(after)
}

// cutPointer reports whether text, from some words before the link at start, only points at that link.
// If so, head is what the text says apart from that.
func cutPointer(text string, start int) (head string, isPointer bool) {
	label := firstLabel(text[start:])
	cue := lastCue(text[:start], isToDocs(label))
	if cue < 0 && hasAnySuffix(text[:start], " - ", ": ", ", ", "; ") && isVague(label) && isOnlyLinks(text[start:]) {
		cue = start // as in "The sender - [more info]"
	}
	if cue < 0 {
		return "", false
	}
	tail := outsideLinks(text[start:])
	lead := lowerASCII(text[:start])
	promisesMore := promisesMore(lead) || promisesMore(strings.ToLower(tail))
	switch {
	case namesStandard(label), holdsFact(tail) && !promisesMore, holdsFact(text[cue:start]) && !promisesMore:
		return "", false
	case containsAny(tail, ", which", ", but", "; ", " must ", " then "), strings.Contains(lead[cue:], ", use "):
		return "", false
	case namesOperation(label) && !promisesMore:
		return "", false // It tells which tool to call.
	}
	head = text[:len(strings.TrimSuffix(lead[:cue], "please "))]
	switch {
	case isPreamble(strings.TrimSpace(lead[:len(head)])):
		return "", true
	case !startsClause(head, text[cue:]):
		return "", false
	}
	return closed(head), true
}

// lastCue returns the position of the last words in lead that send a reader somewhere, or -1.
// Some words, such as "as described", do so only before a link that is plainly to documentation.
func lastCue(lead string, toDocs bool) int {
	const farthest = 90 // Past this many bytes, the words have another object than the link.
	found := -1
	for i := max(0, len(lead)-farthest); i < len(lead); i++ {
		if i > 0 && isLetter(lead[i-1]) || !isLetter(lead[i]) {
			continue
		}
		isNear := found >= 0 && i-found < len("documentation can be ")
		if !isNear && (isCue(lead[i:]) || toDocs && isWeakCue(lead[i:], i == 0)) {
			found = i
		}
	}
	return found
}

func isCue(text string) bool {
	switch first(text) | ('a' - 'A') {
	case 's':
		return startsWithAny(text, "see ", "see:", "see\x02")
	case 'r':
		return startsWithAny(text, "refer to ", "read more", "read about", "related guide", "reference:")
	case 'l':
		return startsWithAny(text, "learn more", "learn about", "learn how")
	case 'm':
		return startsWithAny(text, "more info", "more detail", "more about")
	case 'c':
		return startsWithAny(text, "check out ", "consult ", "click ", "cf. ")
	case 'd':
		return startsWithAny(text, "documentation:", "documentation url", "docs:")
	case 'f':
		return startsWithAny(text, "find out more", "find more", "further reading", "further info", "further detail")
	}
	return startsWithAny(text, "visit ")
}

func isWeakCue(text string, startsSentence bool) bool {
	return startsWithAny(text, "as described", "as documented", "as explained", "as defined", "as detailed") ||
		startsSentence && startsWithAny(text, "read ", "check ", "review ", "view ", "go to ", "details")
}

// isPreamble reports whether words, in lower case, only lead up to a pointer: "For more about forks,".
func isPreamble(words string) bool {
	words = strings.TrimRight(strings.TrimLeft(words, "*_(>"), " ,:-")
	words = strings.TrimSpace(strings.TrimPrefix(words, "note:"))
	switch words {
	case "", "also", "you can", "you can also", "you may", "you", "note", "tip", "for", "to", "and", "or":
		return true
	}
	isPurpose := hasAnyPrefix(words, "for ", "to ", "if you want to ", "if you'd like to ", "if you need ", "more ")
	return isPurpose && (promisesMore(words) || !strings.Contains(words, ",") && !holdsFact(words))
}

// startsClause reports whether the pointer is a clause of its own, unlike in "those who can see [the project]".
func startsClause(head, pointer string) bool {
	head = strings.TrimRight(head, " ")
	return among(last(head), ",;:-(.") || hasAnySuffix(head, "–", "—") || isUpper(first(pointer)) ||
		hasAnyPrefix(pointer, "as ") || first(pointer) == linkStart
}

// closed ends what was said before a pointer as a sentence, without the words that led up to the pointer.
func closed(head string) string {
	for _, opening := range [...]string{", for more ", "; for more ", " - for more ", " For more ", ", to learn "} {
		head, _, _ = strings.Cut(head, opening)
	}
	head = strings.TrimRight(strings.TrimSuffix(head, " see "), " ,;:-(–—")
	if head == "" || last(head) == '.' {
		return head
	}
	return head + "."
}

func promisesMore(text string) bool {
	return containsAny(text, "more info", "more detail", "learn ", "for details", "for information", "further ",
		"read more", "additional info", "more about", "more on ", "related guide")
}

// holdsFact reports whether words have code or a number, which a call may need.
func holdsFact(words string) bool { return strings.ContainsAny(words, "`0123456789") }

// namesStandard reports whether a link's words give a format by themselves, as "ISO 4217" does.
func namesStandard(label string) bool {
	return !isURL(label) && containsAny(label, "ISO ", "ISO-", "ISO8", "RFC", "IANA", "BCP", "E.164", "UTC", "IETF")
}

// namesOperation reports whether a link's words are the title of an operation or the name of a field.
func namesOperation(label string) bool {
	return hasAnyPrefix(label, "`", "Get ", "List ", "Search ", "Find ", "Retrieve ", "Create ", "Update ", "Delete ",
		"Add ", "Remove ", "Set ", "GET ", "POST ", "PUT ", "PATCH ", "DELETE ")
}

// isVague reports whether a link's words mean nothing without its target.
func isVague(label string) bool {
	label = strings.TrimSuffix(label, ".")
	switch label {
	case "here", "Here", "link", "Link", "this", "this link", "this page", "this article", "this guide", "more", "More",
		"details", "Details", "info":
		return true
	}
	return startsWithAny(label, "learn more", "learn how", "read more", "more info", "more detail", "see ",
		"click here", "find out") || hasAnySuffix(label, "ocumentation", "docs", "Docs")
}

func isToDocs(label string) bool { return isVague(label) || isDocsURL(label) }

func isURL(label string) bool { return hasAnyPrefix(label, "http://", "https://") }

// isDocsURL tells the address of a page to read from one that may be an input's value.
func isDocsURL(label string) bool {
	return isURL(label) && containsAny(label, "docs", "/doc/", "wiki", "developer", "help", "support.", "/reference",
		"learn.", "/guide", ".md")
}

// firstLabel returns the words of the first link in text.
func firstLabel(text string) string {
	_, rest, _ := strings.Cut(text, string(linkStart))
	label, _, _ := strings.Cut(rest, string(linkEnd))
	return label
}

// outsideLinks returns text without its links.
func outsideLinks(text string) string {
	outside, rest, found := strings.Cut(text, string(linkStart))
	for found {
		var between string
		_, rest, _ = strings.Cut(rest, string(linkEnd))
		between, rest, found = strings.Cut(rest, string(linkStart))
		outside += between
	}
	return outside
}

// isOnlyLinks reports whether text has links, and otherwise only what joins them.
func isOnlyLinks(text string) bool {
	const joints = ` .,;:"'()*_-+`
	if isLetter(first(text)) || first(strings.TrimLeft(text, joints)) != linkStart || len(text) > longestTarget {
		return false
	}
	return strings.Trim(strings.ReplaceAll(outsideLinks(text), " and ", ""), joints) == ""
}

// introducesLinks reports whether a sentence such as "See also:" only announces the links at the start of rest.
func introducesLinks(text, rest string) bool {
	if last(text) != ':' || len(text) > longestLabel {
		return false
	}
	next, _ := nextSentence(rest)
	if !isOnlyLinks(next.text) {
		return false
	}
	words := strings.ToLower(text)
	return hasAnyPrefix(words, "see ", "see:", "related ", "reference", "learn ", "more ", "further ") ||
		isPreamble(words) && promisesMore(words) || strings.Contains(words, " are related to ")
}

// lowerASCII keeps the position of every byte, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}
