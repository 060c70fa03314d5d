package approvaldefaults

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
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
	if verb := firstWord(member); isReading(verb) && !mayHideVerb(verb, member) {
		return readingFinding(verb) // Most names end here, without being split into words.
	}
	own := joinParticles(withoutVersion(wordsOf(member)))
	if isReading(own[0]) {
		return judgeAfterReading(own)
	}
	words := own
	if member != name {
		words = joinParticles(wordsOf(name))
	}
	last := lastOf(words)
	switch {
	case isCommand(own[0]):
		return surelyActs
	case !verbLast && namesRecords(words):
		return unclear
	case leadsWithVerb(own) && !isReading(last), startsWithCommand(own[0]):
		return mayAct
	case member != name && len(own) == 1 && isPlainVerb(last):
		return mayAct // In export.cancel, "export" only names the group.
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

func lastOf(words []string) string { return words[len(words)-1] }

// withoutVersion drops the version that some ids start with: v1_send_sms.
func withoutVersion(words []string) []string {
	first := words[0]
	if len(words) > 2 && len(first) > 1 && strings.TrimRight(first, "0123456789") == "v" {
		return words[1:]
	}
	return words
}

// startsWithCommand finds words that are run together, as in deleteuser, but not deleteditems.
func startsWithCommand(word string) bool {
	for _, verb := range [...]string{"create", "delete", "remove", "revoke"} {
		if object, ok := strings.CutPrefix(word, verb); ok {
			return len(object) > 2 && object[0] != 'd'
		}
	}
	return false
}

// mayHideVerb reports whether a name that starts with a word for reading could still act.
func mayHideVerb(first, name string) bool {
	second := firstWord(strings.TrimLeft(name[min(len(first), len(name)):], "-_ "))
	if first == "check" && (second == "in" || second == "out") {
		return true
	}
	return isConjunction(second) || readsOrNames(first) && isPlainVerb(second)
}

// judgeAfterReading judges a name that starts with a word for reading. It acts if a second verb
// is joined to that word, as in findOrCreateUser, or if the word is the verb's object, as in viewDelete.
func judgeAfterReading(words []string) finding {
	switch {
	case joinsVerbOfChange(words):
		return surelyActs
	case len(words) == 2 && readsOrNames(words[0]) && isPlainVerb(words[1]):
		return mayAct
	}
	return readingFinding(words[0])
}

// joinsVerbOfChange reports whether "and" or "or" joins a verb of change to the first word.
func joinsVerbOfChange(words []string) bool {
	return len(words) > 2 && isConjunction(words[1]) && senseOf(words[2]) >= sometimesNoun
}

// namesRecords finds the GraphQL fields whose first word only says what they return: sync, stopTimes.
func namesRecords(words []string) bool {
	if len(words) == 1 {
		return namesRecord(words[0])
	}
	last := lastOf(words)
	plural := strings.HasSuffix(last, "s") && !strings.HasSuffix(last, "ss")
	return plural && describesNouns(words[0]) && !slices.ContainsFunc(words, isCommand)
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
	if len(words) > 1 && (words[1] == "by" || isCompoundNoun(words[0], words[1])) {
		return false // Examples are uploadById and deployKeys.
	}
	return takesAnyObject(words[0]) || senseOf(lastOf(words)) != report
}

// leadsWithLikelyVerb finds the ids such as closeTicket and verifyEmail. It is not for
// paths and GraphQL's fields, which are mostly nouns: merge_requests.
func leadsWithLikelyVerb(id string) bool {
	words := wordsOf(memberOf(id))
	if len(words) < 2 || senseOf(lastOf(words)) == report || slices.ContainsFunc(words, isLookUp) {
		return false
	}
	if isCompoundNoun(words[0], words[1]) {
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
	last := lastOf(words)
	object := strings.Join(words[i+1:], "-")
	return isMinted(last) || words[i] == "generate" && (last == "key" || NamesCredential(object))
}

// joinParticles makes one word of "log out" and its kin.
func joinParticles(words []string) []string {
	for i := 0; i+1 < len(words); i++ {
		switch words[i+1] {
		case "out", "off", "in", "up", "down":
			joined := words[i] + words[i+1]
			if senseOf(joined) != neutral {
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
		separators += "_" // In a name that is all snake case, it only parts words.
	}
	member := name[strings.LastIndexAny(name, separators)+1:]
	if strings.Trim(member, "0123456789") == "" {
		return name
	}
	return member
}

// isGeneratedID reports whether an id is the end of its path and then a word that only stands for
// GET, as Django REST framework writes them: users_deactivate_retrieve.
func isGeneratedID(id, path string) bool {
	for _, suffix := range [...]string{"_retrieve", "_read", "_list"} {
		if route, ok := strings.CutSuffix(id, suffix); ok {
			last := strings.ReplaceAll(lastSegment(path).text, "-", "_")
			return last != "" && (route == last || strings.HasSuffix(route, "_"+last))
		}
	}
	return false
}

// withoutRoute removes what frameworks add to an id to spell its method and path, since
// "get" there is not the author's word.
func withoutRoute(id, path string) string {
	if isGeneratedID(id, path) {
		return ""
	}
	for _, method := range [...]string{"GET", "HEAD", "OPTIONS"} {
		id, _, _ = strings.Cut(id, "Using"+method) // Springfox writes deleteUsingGET.
		rest, prefixed := strings.CutPrefix(id, method)
		if prefixed && strings.IndexAny(rest, "_- /") == 0 {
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
	function, ok = strings.CutSuffix(function, spelled)
	if ok {
		return function
	}
	return id
}
