package approvaldefaults

import (
	"slices"
)

// Read is an operation that its source offers as a read: a GET, a GraphQL query,
// or an MCP tool with readOnlyHint. Any field may be empty.
type Read struct {
	// ID is the source's own name for the operation.
	ID string
	// Path is the HTTP path, with its {variables}.
	Path string
	// Summary is the operation's summary or description. Only its start counts.
	Summary string
	// Vouched says that the author stated outright that it changes nothing, as
	// readOnlyHint does. Then only a name that starts with a plain command counts against it.
	Vouched bool
}

// A finding is what one name or summary says of an operation.
type finding uint8

const (
	unclear finding = iota
	// gets is a name whose verb is "get", which may only repeat the method.
	gets
	onlyReads
	// mayAct gives way to a summary that says it only reads, and surelyActs does not.
	mayAct
	surelyActs
)

// LooksLikeAWrite reports whether a read's id, path or summary says that it changes
// data, as deleteUser, /apps.uninstall and "Revokes a token." do. One that only
// mentions a change, such as listDeletedUsers or getUpdateSchedule, does not.
// The words that it knows are English.
func LooksLikeAWrite(r Read) bool {
	if r.Vouched {
		return judgeName(r.ID, false) == surelyActs
	}
	action, amazon := actionInQuery(r.Path)
	if amazon {
		// These APIs take every action by GET, and name all their reads with a verb that says so.
		words := wordsOf(action)
		return !slices.ContainsFunc(words, isReading) || senseOf(words[0]).changes()
	}
	id := withoutRoute(r.ID, r.Path)
	name := max(judgeName(id, r.Path != ""), judgeName(action, true))
	if name == surelyActs {
		return true
	}
	summary, verb := judgeSummary(r.Summary)
	switch {
	case name == onlyReads:
		// The id's word for reading may be a noun or a framework's, if the rest agrees on another verb.
		return summary == mayAct && repeatsVerb(verb, id, r.Path)
	case summary == onlyReads:
		// "Returns" describes the answer, which an operation that acts has too.
		return verb == "return" && name == mayAct && actsDespiteAnswer(id, r.Summary)
	case name == mayAct || summary == mayAct:
		return true
	case name == gets:
		// Many ids start with "get" only because the method is GET: getUserLogout.
		return pathActsPlainly(r.Path)
	case r.Path == "":
		return false
	case isGeneratedID(r.ID, r.Path):
		return pathActsPlainly(r.Path) || endsInActionOnRecord(r.Path)
	}
	return leadsWithLikelyVerb(id) || pathActs(r.Path)
}

// repeatsVerb reports whether a summary's verb is also a word of the id, or the end of the path.
func repeatsVerb(verb, id, path string) bool {
	words := joinParticles(wordsOf(id))
	return slices.Contains(words, verb) || lastSegment(path).is(verb)
}

// actsDespiteAnswer reports whether an id starts with a verb that its summary does not use as a
// noun. So sendSms acts, and sendQuota does not if it "Returns the send quota".
func actsDespiteAnswer(id, summary string) bool {
	words := wordsOf(memberOf(id))
	return len(words) > 1 && isPlainVerb(words[0]) && !slices.Contains(openingWords(summary), words[0])
}
