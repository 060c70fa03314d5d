package toolspec

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// runs yields the runs of letters and digits in text, outside HTML tags and
// URLs. In a script that has no spaces, each character is a run.
func runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, i := 0, 0; i <= len(text); {
			r, size := utf8.DecodeRuneInString(text[i:])
			alone := r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
			if !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)) {
				i += size
				continue
			}
			rest := text[i:]
			switch {
			case strings.HasPrefix(rest, "://"):
				start, size = i, strings.IndexAny(rest, " \n)\"'")
				if size < 0 {
					return
				}
			case r == '<' && len(rest) > 1 && rest[1] != ' ':
				size = max(1, strings.IndexByte(rest[:min(len(rest), 200)], '>'))
			}
			if start < i && !yield(text[start:i]) || alone && !yield(rest[:size]) {
				return
			}
			i += max(size, 1)
			start = i
		}
	}
}

// wordsOf splits a run such as "getPetById" into lowercase words without
// accents, and leaves out those that say nothing.
func wordsOf(run string) (words []string) {
	plain := strings.ToLower(run)
	if naming.Usable(run) {
		plain = naming.Kebab(run)
	}
	for word := range strings.SplitSeq(plain, "-") {
		if !isFiller(word) {
			words = append(words, word)
		}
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
func joinPhrases(query string) string {
	words := strings.Fields(query)
	for i := 1; i < len(words); i++ {
		for _, first := range [...]int{i - 1, 0} {
			verb, apart := phrasalVerb(strings.ToLower(words[first] + " " + words[i]))
			if verb != "" && (apart || first == i-1) {
				words[first], words[i] = verb, ""
			}
		}
	}
	return strings.Join(words, " ")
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
	// Snowball keeps the s of "prs" and "vms".
	if len(word) == 3 && isPlural(word) {
		word = word[:2]
	}
	return english.Stem(word, true)
}

func isPlural(word string) bool {
	return len(word) > 2 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us")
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
	return i < len(a) && (a[i+1:] == b[i+1:] || a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:])
}

// In the two tables below, the words before a line's colon mean the same. Those
// after it are everyday words that can mean them.

// verbs says what a call does. The first word of the first five lines is the
// one that a tool's method implies.
const verbs = `get retrieve fetch read show view describe: see display look lookup inspect check download find list open load print info details
list enumerate: all every browse show get fetch view see display find search history
create add new make insert: open post start write submit publish register generate upload send file raise log record invite schedule set put attach book place issue
update edit modify change patch replace alter amend: set put rename move close reopen mark complete finish resolve assign configure adjust toggle archive enable disable save fix
delete remove destroy erase drop: cancel clear purge discard revoke kick wipe trash kill terminate detach unassign unlink unregister uninstall forget
search find query lookup: look filter locate
cancel abort: stop kill terminate halt void
stop halt: pause suspend kill shutdown end
start launch begin: run boot resume
run execute exec trigger invoke dispatch: start launch fire call
retry rerun: redo restart repeat resend
restart reboot
copy duplicate clone: fork
enable activate
disable deactivate: suspend
approve accept: confirm allow
reject deny decline refuse: dismiss
reply respond answer
attach link associate: connect assign add
detach unlink disassociate: disconnect remove
verify validate: check test
download export
upload import: attach
send deliver: post
subscribe watch follow
unsubscribe unwatch unfollow
block ban
restore recover undelete unarchive
transfer move
login signin authenticate
logout signout`

// nouns holds the short forms and near synonyms that APIs of any kind use.
const nouns = `repository repo
organization org: company
application app
configuration config settings preferences
information info details
authentication auth
administrator admin
environment env
database db
directory folder dir
document doc
message msg: email mail
email mail
image picture photo: avatar
statistics stats metrics
variable var
parameter param
certificate cert
specification spec
reference ref: branch
identifier id
number num
permission perm: access
webhook hook
namespace ns
pull pr
user: person people account profile member
member membership: people user
customer client
comment note
tag label
issue ticket bug
task todo
event: meeting appointment
latest newest: last recent
content: file
me my mine myself i authenticated: current
current self: me my i`
