package search

import (
	"iter"
	"strings"
)

// In the two tables below, the words before a line's colon mean the same. Those
// after it are everyday words that can mean them. A line that starts with a tab continues the one before.

// verbs says what a call does. The first word of the first five lines is the
// one that a tool's method implies.
const verbs = `get retrieve fetch read show view describe: see display look lookup inspect check download
	find list open load print info details
list enumerate: all every browse show get fetch view see display find search history
create add new make insert: open post start write submit publish register generate upload send file raise log
	record invite schedule set put attach book place issue
update edit modify change patch replace alter amend: set put rename move close reopen mark complete finish
	resolve assign configure adjust toggle archive enable disable save fix make
delete remove destroy erase drop: cancel clear purge discard revoke kick wipe trash kill terminate detach
	unassign unlink unregister uninstall forget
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
recommend suggest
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
image picture photo: avatar logo icon thumbnail
similar related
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
name: rename
content: file
me my mine myself i authenticated: current
current self: me my i`

// synonymLines yields the two sides of each line of a table.
func synonymLines(table string) iter.Seq2[string, string] {
	return func(yield func(same, related string) bool) {
		for line := range strings.Lines(strings.ReplaceAll(table, "\n\t", " ")) {
			same, related, _ := strings.Cut(line, ":")
			if !yield(same, related) {
				return
			}
		}
	}
}
