package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// isCredential reports whether a field may hold something that grants access,
// given the words of its name and of its parent's. When in doubt it says so,
// since a caller can still select the field.
func isCredential(parent, words []string, def *ast.Definition) bool {
	if def.Name == "Boolean" || def.Kind == ast.Enum {
		return false
	}
	last := words[len(words)-1]
	switch last {
	case "at", "date", "time", "count", "name", "type", "expiry", "expires", "expiration", "length", "ttl", "scopes":
		if def.IsLeafType() {
			return false // only about one
		}
	case "id", "ids":
		return len(words) > 1 && slices.Contains([]string{"secret", "session"}, words[len(words)-2])
	}
	if namesCredential(words) || def.Kind == ast.Scalar && !def.BuiltIn && namesCredential(wordsOf(def.Name)) {
		return true
	}
	// ApiKey.key and Secret.value take their meaning from their type.
	if !slices.Contains([]string{"key", "value", "code", "hash", "raw", "plaintext", "content", "data"}, last) {
		return false
	}
	return namesCredential(parent) ||
		last == "value" && slices.ContainsFunc(parent, func(w string) bool { return w == "variable" || w == "var" || w == "header" })
}

func namesCredential(words []string) bool {
	before := ""
	for _, word := range words {
		switch word = strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "s"); {
		case word == "token" && slices.Contains([]string{"next", "page", "prev", "previou", "continuation", "pagination"}, before):
		case hasAnySuffix(word, "secret", "password", "passwd", "passphrase", "passcode", "credential", "token", "apikey", "privatekey", "secretkey", "accesskey"),
			slices.Contains([]string{"pas", "pwd", "pin", "jwt", "otp", "totp", "cookie", "dsn", "bearer", "authorization", "mnemonic", "cvv", "cvc"}, word),
			word == "key" && grantsAccess(before),
			word == "code" && slices.Contains([]string{"recovery", "backup", "auth", "acces", "verification", "reset", "invite", "security"}, before),
			word == "string" && before == "connection",
			word == "url" && slices.Contains([]string{"webhook", "database", "connection"}, before):
			return true
		}
		before = word
	}
	return false
}

// grantsAccess reports whether a word, without its last s, makes a credential of a "key" after it.
func grantsAccess(word string) bool {
	return slices.Contains([]string{
		"acces", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "decryption", "encryption", "hmac", "ingest", "instrumentation", "integration",
		"license", "master", "private", "recovery", "routing", "server", "service", "session", "shared", "signature", "signing", "ssh", "stream", "subscription", "webhook", "write",
	}, word)
}
