package naming

import "strings"

// LooksLikeAWrite reports whether an operation's name suggests that it changes
// data, as "delete-user" does. A read with such a name deserves a second look.
func LooksLikeAWrite(name string) bool {
	writes, position := false, 0
	last := strings.Count(name, "-")
	for word := range strings.SplitSeq(name, "-") {
		switch word {
		case "get", "list", "search", "find", "read", "fetch", "retrieve", "show", "check", "query", "count",
			"describe", "view", "lookup", "download", "preview", "is", "has", "can", "status", "history":
			return false
		case "create", "delete", "remove", "destroy", "revoke", "purge", "unsubscribe", "deactivate":
			writes = true
		case "add", "update", "set", "send", "cancel", "reset", "enable", "disable", "activate", "approve",
			"reject", "insert", "modify", "rename", "restart", "reboot", "submit", "terminate", "erase", "wipe":
			// These are nouns as often, so they count only where a verb stands.
			writes = writes || position == 0 || position == last && word != "set"
		}
		position++
	}
	return writes
}
