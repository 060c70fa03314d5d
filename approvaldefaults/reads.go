package approvaldefaults

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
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
		return !slices.ContainsFunc(wordsOf(action), isReading) || senseOf(wordsOf(action)[0]).changes()
	}
	id := withoutRoute(r.ID, r.Path)
	name := max(judgeName(id, r.Path != ""), judgeName(action, true))
	if name == surelyActs || name == onlyReads {
		return name == surelyActs
	}
	switch summary := judgeSummary(r.Summary); {
	case summary == onlyReads:
		return false
	case name == mayAct || summary == mayAct, name == unclear && r.Path != "" && leadsWithLikelyVerb(id):
		return true
	}
	segment := lastSegment(r.Path)
	if name == gets {
		// Many ids start with "get" only because the method is GET: getUserLogout.
		return senseOf(strings.ToLower(segment)) == command
	}
	return judgeName(segment, true) >= mayAct
}

// A finding is what one name or summary says of an operation.
type finding uint8

const (
	unclear finding = iota
	// gets is a name whose verb is "get", which may only repeat the method.
	gets
	onlyReads
	// mayAct gives way to a name or summary that says it only reads, and surelyActs does not.
	mayAct
	surelyActs
)

func wordsOf(text string) []string { return strings.Split(naming.Kebab(text), "-") }

// firstWord returns the letters that text starts with, up to a capital, in lowercase.
func firstWord(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] < 'a' || text[i] > 'z' {
			return strings.ToLower(text[:i])
		}
	}
	return strings.ToLower(text)
}

func isReading(word string) bool { return senseOf(word) == reading }

func isCommand(word string) bool { return senseOf(word) == command }

// judgeName judges an id or a segment of a path. verbLast says that its verb may stand at
// the end, as in views.publish. Among GraphQL's fields such a word is a noun: projectUpdate.
func judgeName(name string, verbLast bool) finding {
	if name == "" {
		return unclear
	}
	member := memberOf(name)
	if verb := firstWord(member); isReading(verb) { // most are, and need no splitting
		return readingFinding(verb)
	}
	own := joinParticles(wordsOf(member))
	if isReading(own[0]) {
		return readingFinding(own[0])
	}
	words := own
	if member != name {
		words = joinParticles(wordsOf(name))
	}
	last := words[len(words)-1]
	switch {
	case isCommand(own[0]):
		return surelyActs
	case len(words) == 1 && !verbLast && namesRecord(last):
		return unclear
	case leadsWithVerb(own) && !isReading(last):
		return mayAct
	}
	if i := slices.IndexFunc(words, isReading); i >= 0 {
		return readingFinding(words[i])
	}
	switch {
	case mintsCredential(words), leadsWithVerb(words):
		return mayAct
	case senseOf(last) == report:
		return unclear
	case slices.ContainsFunc(words, isCommand):
		return mayAct
	case verbLast && senseOf(last) == sometimesNoun && last != "set":
		return mayAct
	}
	return unclear
}

func readingFinding(verb string) finding {
	if verb == "get" {
		return gets
	}
	return onlyReads
}

// leadsWithVerb reports whether the first word is a verb of change, and not part of a noun such as syncStatus.
func leadsWithVerb(words []string) bool {
	if senseOf(words[0]) < sometimesNoun {
		return false
	}
	if len(words) > 1 && (words[1] == "by" || words[1] == "ons") { // uploadById, addOns
		return false
	}
	return takesAnyObject(words[0]) || senseOf(words[len(words)-1]) != report
}

// leadsWithLikelyVerb finds the ids such as closeTicket and verifyEmail. It is not for
// paths and GraphQL's fields, which are mostly nouns: merge_requests.
func leadsWithLikelyVerb(id string) bool {
	words := wordsOf(memberOf(id))
	if len(words) < 2 || senseOf(words[len(words)-1]) == report || slices.ContainsFunc(words, isLookUp) {
		return false
	}
	if words[0] == "verify" {
		return slices.Contains([]string{"email", "account", "user", "phone"}, words[1])
	}
	return senseOf(words[0]) == oftenNoun && !isPreposition(words[1])
}

// mintsCredential finds names such as database-generate-credentials.
func mintsCredential(words []string) bool {
	i := slices.IndexFunc(words, mints)
	if i < 0 || i == len(words)-1 {
		return false
	}
	last := words[len(words)-1]
	object := strings.Join(words[i+1:], "-")
	return isMinted(last) || words[i] == "generate" && (last == "key" || NamesCredential(object))
}

// joinParticles makes one word of "log out" and its kin.
func joinParticles(words []string) []string {
	for i := 0; i+1 < len(words); i++ {
		switch words[i+1] {
		case "out", "off", "in", "up", "down":
			if joined := words[i] + words[i+1]; senseOf(joined) != neutral {
				words = slices.Replace(words, i, i+2, joined)
			}
		}
	}
	return words
}

// memberOf returns a name without the group that frameworks put before it:
// users.delete, users/delete, UsersController_delete, Users_ResetPassword.
func memberOf(name string) string {
	separators := "./:#"
	if strings.ToLower(name) != name && strings.ToUpper(name) != name && strings.Count(name, "_") == 1 {
		separators += "_" // in a name that is all snake case, it only parts words
	}
	member := name[strings.LastIndexAny(name, separators)+1:]
	if strings.Trim(member, "0123456789") == "" {
		return name
	}
	return member
}

// withoutRoute removes what frameworks add to an id to spell its method and path, since
// "get" there is not the author's word.
func withoutRoute(id, path string) string {
	for _, method := range [...]string{"GET", "HEAD", "OPTIONS"} {
		id, _, _ = strings.Cut(id, "Using"+method) // Springfox
		if rest, ok := strings.CutPrefix(id, method); ok && strings.IndexAny(rest, "_- /") == 0 {
			id = rest[1:]
		}
	}
	function, ok := strings.CutSuffix(id, "_get")
	if !ok || path == "" {
		return id
	}
	// FastAPI joins the function, the path and the method.
	spelled := strings.Map(func(r rune) rune {
		if strings.ContainsRune("/{}-.:", r) {
			return '_'
		}
		return r
	}, path)
	if function, ok = strings.CutSuffix(function, spelled); ok {
		return function
	}
	return id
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

// lastSegment returns the last fixed part of a path, without a file's extension.
func lastSegment(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		segment, _, _ = strings.Cut(segment, "(") // OData's arguments
		if strings.HasPrefix(segment, ":") {
			continue
		}
		if end := strings.LastIndexByte(segment, '}'); end >= 0 {
			segment = segment[end+1:]
		}
		if dot := strings.LastIndexByte(segment, '.'); dot >= 0 && isExtension(segment[dot+1:]) {
			segment = segment[:dot]
		}
		if segment = strings.Trim(segment, ":."); segment != "" {
			return segment
		}
	}
	return ""
}

func isExtension(text string) bool {
	return slices.Contains([]string{"json", "xml", "php", "asp", "aspx", "ashx", "cgi", "do", "html", "jsp"}, text)
}
