package approvaldefaults

import (
	"slices"
	"strings"
)

// A sense is what a word says about an operation, when it stands in its name or summary.
type sense uint8

const (
	neutral sense = iota
	// reading is a verb that only looks: list.
	reading
	// report is a noun for what is known about something else: status.
	report
	// mostlyNoun is a verb of change that is more often a noun: order, release.
	mostlyNoun
	// oftenNoun is one that is a verb where it starts an id, and as often a noun elsewhere: close, merge.
	oftenNoun
	// sometimesNoun is a verb of change that can be a noun too: update, start.
	sometimesNoun
	// command is a verb of change that is hardly anything else: delete.
	command
)

func (s sense) changes() bool { return s >= mostlyNoun }

func senseOf(word string) sense {
	switch word {
	case "get", "list", "search", "find", "read", "fetch", "retrieve", "show", "check", "query", "count", "describe",
		"view", "lookup", "look", "download", "preview", "is", "has", "can", "watch", "inspect", "validate", "export",
		"browse", "enumerate", "compare", "estimate", "calculate", "return", "display", "obtain", "exists", "poll",
		"suggest", "simulate", "head", "options":
		return reading
	case "status", "statuses", "history", "info", "information", "details", "detail", "stats", "statistics", "logs",
		"log", "state", "result", "results", "progress", "summary", "url", "methods", "settings", "config",
		"configuration", "schedule", "date", "time", "metadata", "meta", "policy", "policies", "reasons", "types",
		"events", "form", "page", "template", "eligibility", "by", "attempts", "times", "dates", "artifacts",
		"height", "hash", "price", "prices", "rate", "rates", "fee", "fees":
		return report
	case "create", "delete", "remove", "destroy", "revoke", "purge", "unsubscribe", "deactivate", "uninstall", "erase",
		"wipe", "terminate", "reboot", "shutdown", "kill", "logout", "logoff", "signout", "rotate", "regenerate",
		"unpublish", "unregister", "deregister", "unassign", "unlink", "unshare", "unblock", "unban", "unmute",
		"unfollow", "unarchive", "undelete", "unlock", "unset", "untag", "disassociate", "detach", "disconnect",
		"reactivate", "resend", "invalidate", "evict", "truncate", "upsert", "insert", "modify", "rename", "approve",
		"reject", "enable", "disable", "activate", "flush", "restart", "reindex", "rebuild", "redeploy", "redeem",
		"withdraw", "impersonate", "poweroff", "portforward", "uninvite", "reopen", "rerun", "dismiss", "abort":
		return command
	case "add", "update", "set", "send", "cancel", "reset", "submit", "publish", "push", "exec", "execute", "attach",
		"connect", "start", "stop", "login", "signin", "signup", "register", "subscribe", "clear", "trigger", "refresh",
		"renew", "reload", "restore", "sync", "upload", "save", "move", "assign", "accept", "decline", "confirm",
		"pause", "resume", "suspend", "toggle", "increment", "decrement", "retry", "notify", "deploy", "apply",
		"provision", "authorize", "launch", "cleanup", "prune", "initiate", "migrate", "upgrade", "install", "mute",
		"join", "buy", "sell", "pay", "write", "put", "mark", "rollback", "revert", "replace", "associate", "allocate",
		"enqueue", "dequeue", "consume", "receive", "acknowledge", "turn", "wake", "del", "kick", "promote", "demote":
		return sometimesNoun
	case "run", "change", "ban", "lock", "close", "edit", "grant", "copy", "clone", "switch", "void", "merge",
		"transfer", "refund", "charge", "import", "invite", "share", "archive", "block", "purchase", "drop", "force":
		return oftenNoun
	case "issue", "order", "release", "book", "open", "post", "leave", "follow", "like", "vote", "exchange", "place",
		"complete", "claim", "dispatch", "link", "reserve", "capture", "proxy", "checkin", "checkout":
		return mostlyNoun
	}
	return neutral
}

// senseOfVerb reads the first word of a sentence, which may be "Delete" or "Deletes".
func senseOfVerb(word string) (verb string, s sense) {
	forms := [...]string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), word}
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		forms[3] = stem + "y"
	}
	for _, form := range forms {
		if s := senseOf(form); s != neutral {
			return form, s
		}
	}
	return word, neutral
}

// mints reports whether a verb changes data when its object is a credential. To
// generate a report only reads, and to generate a token does not.
func mints(verb string) bool {
	switch strings.TrimSuffix(verb, "s") {
	case "generate", "issue", "mint", "request", "exchange":
		return true
	}
	return false
}

// takesAnyObject reports whether a verb stays one before a noun such as "status".
// So setStatus sets a status, where syncStatus is the status of a sync.
func takesAnyObject(verb string) bool {
	switch verb {
	case "set", "update", "reset", "clear", "add", "save", "toggle", "put", "write", "reload":
		return true
	}
	return false
}

// namesRecord finds the verbs that, alone as a GraphQL field or as a collection, are the record that is read.
func namesRecord(word string) bool {
	switch word {
	case "sync", "update", "upload", "trigger", "push", "upgrade", "install", "move", "mark", "deploy", "stop":
		return true
	}
	return false
}

// isPlainVerb reports whether a verb of change is hardly ever a noun, even at the end of a name.
func isPlainVerb(word string) bool {
	switch word {
	case "add", "send", "cancel", "reset", "submit", "publish", "execute", "start", "stop", "register", "subscribe",
		"clear", "renew", "reload", "restore", "save", "assign", "accept", "decline", "confirm", "pause", "suspend",
		"toggle", "increment", "decrement", "retry", "notify", "apply", "initiate", "migrate", "revert", "replace",
		"enqueue", "dequeue", "acknowledge", "promote", "demote":
		return true
	}
	return isCommand(word)
}

// readsOrNames finds the words for reading that also name a kind of record, such as a saved view.
func readsOrNames(word string) bool {
	switch word {
	case "view", "list", "query", "search", "export", "watch", "download", "poll", "return":
		return true
	}
	return false
}

// describesNouns finds the verbs that often say which kind of a thing is meant, as in loginSessions.
func describesNouns(verb string) bool {
	switch verb {
	case "deploy", "login", "signin", "signup", "push", "stop", "start", "pay", "buy", "sell", "upload", "trigger",
		"launch", "install", "upgrade", "connect":
		return true
	}
	return false
}

// isCompoundNoun reports whether a verb and the word after it name a thing, as "pay slip" does.
func isCompoundNoun(verb, next string) bool {
	noun := strings.TrimSuffix(next, "s")
	if verb == "refresh" || verb == "set" || verb == "add" || verb == "connect" {
		// In the singular these are commands: refreshToken.
		return slices.Contains([]string{"refresh tokens", "add ons", "connect accounts"}, verb+" "+next)
	}
	return slices.Contains(nounsAfter(verb), noun)
}

// nounsAfter lists the nouns that make the name of a thing with a verb.
func nounsAfter(verb string) []string {
	switch verb {
	case "deploy":
		return []string{"key", "token", "hook", "freeze", "target", "environment"}
	case "login", "signin", "signup":
		return []string{"attempt", "session", "provider", "profile", "audit", "activity", "activitie", "option"}
	case "push":
		return []string{"subscription", "rule", "token", "device", "certificate", "mirror", "channel"}
	case "stop":
		return []string{"time", "point", "area", "place", "word"}
	case "pay":
		return []string{"run", "slip", "stub", "period", "item", "group", "grade", "code", "calendar", "statement"}
	case "purchase", "buy", "sell":
		return []string{"order", "invoice", "receipt", "requisition", "request"}
	case "merge", "change", "transfer", "refund", "join":
		return []string{"request", "queue", "train", "set", "field", "rule", "order"}
	case "upload", "sync", "import":
		return []string{"session", "job", "run", "task", "error"}
	case "trigger":
		return []string{"rule", "run", "definition", "condition"}
	case "launch":
		return []string{"template", "configuration", "profile", "plan"}
	case "charge":
		return []string{"point", "station", "code", "back"}
	case "block":
		return []string{"header", "reward", "transaction", "storage", "device", "number"}
	case "share":
		return []string{"classe", "holder"}
	}
	return nil
}

func isConjunction(word string) bool { return word == "and" || word == "or" }

func isDeterminer(word string) bool {
	switch word {
	case "a", "an", "the", "all", "this", "your", "one", "any", "every", "new", "existing", "multiple", "specified":
		return true
	}
	return false
}

func isPreposition(word string) bool {
	switch word {
	case "for", "of", "to", "in", "on", "by", "from", "with", "that":
		return true
	}
	return false
}
