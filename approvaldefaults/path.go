package approvaldefaults

import (
	"slices"
	"strings"
)

// A segment is a fixed part of a path.
type segment struct {
	text string
	// afterVariable and beforeVariable say that a record's id stands next to it.
	afterVariable  bool
	beforeVariable bool
	// above is the part of the path before it.
	above string
}

func (s segment) is(word string) bool { return strings.EqualFold(s.text, word) }

// word returns the segment as one word, if that is all that it is.
func (s segment) word() string { return strings.ToLower(s.text) }

// pathActs judges a path that the operation's id and summary say nothing about.
func pathActs(path string) bool {
	last := lastSegment(path)
	if last.beforeVariable && isRoot(last.above) && namesRecord(last.word()) && !last.is("update") {
		return false // /trigger/{id} is a trigger, where /jobs/trigger/{id} triggers a job.
	}
	found := judgeName(last.text, true)
	if found != unclear {
		return found >= mayAct
	}
	return endsInActionOnRecord(path) || commandsAbove(last) || callsMethodOfChange(last.text)
}

// callsMethodOfChange finds segments such as chat.postMessage. The word after the dot is a method's verb,
// even if it is a noun elsewhere.
func callsMethodOfChange(text string) bool {
	dot := strings.LastIndexByte(text, '.')
	if dot < 0 {
		return false
	}
	words := wordsOf(text[dot+1:])
	if len(words) > 1 && isCompoundNoun(words[0], words[1]) {
		return false
	}
	return senseOf(words[0]).changes() && senseOf(lastOf(words)) != report
}

// pathActsPlainly finds the paths that act even though the id says "get": /user/logout,
// /deleteUser and /jobs/{id}/cancel. It leaves out every word that can be a noun.
func pathActsPlainly(path string) bool {
	last := lastSegment(path)
	verb := firstWord(last.text)
	if len(verb) == len(last.text) {
		hasObject := last.afterVariable || last.beforeVariable
		return isCommand(verb) || isPlainVerb(verb) && (hasObject || isRoot(last.above))
	}
	if !isCommand(verb) {
		return false
	}
	words := wordsOf(last.text)
	return !isReading(lastOf(words)) && senseOf(lastOf(words)) != report
}

// endsInActionOnRecord finds paths such as /orders/{id}/refund. With a variable after it, as in
// /repos/{id}/archive/{ref}, the word is a noun.
func endsInActionOnRecord(path string) bool {
	last := lastSegment(path)
	return last.afterVariable && !last.beforeVariable && senseOf(last.word()) >= oftenNoun
}

// commandsAbove finds paths such as /delete/user/{id}, whose verb comes before its object.
func commandsAbove(last segment) bool {
	return isCommand(lastSegment(last.above).word()) && senseOf(lastOf(wordsOf(last.text))) != report
}

// isRoot reports whether a path holds no more than a prefix such as /api/v2.
func isRoot(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		part = strings.TrimRight(part, "0123456789.")
		if part != "" && part != "api" && part != "rest" && part != "v" {
			return false
		}
	}
	return true
}

// lastSegment returns the last fixed part of a path, without a file's extension.
func lastSegment(path string) segment {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	var last segment
	for path != "" {
		slash := strings.LastIndexByte(path, '/')
		part := path[slash+1:]
		path = path[:max(slash, 0)]
		last.text = fixedText(part)
		if last.text == "" {
			last.beforeVariable = last.beforeVariable || isVariable(part)
			continue
		}
		previous := path[strings.LastIndexByte(path, '/')+1:]
		last.afterVariable = isVariable(previous) || isVariable(part)
		last.above = path
		break
	}
	return last
}

func isVariable(part string) bool {
	return strings.HasPrefix(part, ":") || strings.HasPrefix(part, "{")
}

// fixedText returns what one part of a path says besides its variables and its file's extension.
func fixedText(part string) string {
	part, _, _ = strings.Cut(part, "(") // OData's arguments follow.
	if strings.HasPrefix(part, ":") {
		return ""
	}
	part = part[strings.LastIndexByte(part, '}')+1:]
	if dot := strings.LastIndexByte(part, '.'); dot >= 0 && isExtension(part[dot+1:]) {
		part = part[:dot]
	}
	return strings.Trim(part, ":.")
}

func isExtension(text string) bool {
	return slices.Contains([]string{"json", "xml", "php", "asp", "aspx", "ashx", "cgi", "do", "html", "jsp"}, text)
}

// actionInQuery returns the action that a path names after "?" or "#", and whether it
// does so as Amazon's APIs do: /?Action=DeleteVolume.
func actionInQuery(path string) (action string, amazon bool) {
	start := strings.IndexAny(path, "?#")
	if start < 0 {
		return "", false
	}
	for _, pair := range strings.FieldsFunc(path[start:], func(r rune) bool { return strings.ContainsRune("?#&", r) }) {
		name, value, _ := strings.Cut(pair, "=")
		if value == "" || strings.Contains(value, "{") {
			continue
		}
		switch strings.ToLower(name) {
		case "action", "operation", "op", "method", "command", "cmd", "do", "function":
			return value, name == "Action"
		}
	}
	return "", false
}
