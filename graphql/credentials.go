package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// isCredential reports whether a field may hold something that grants access,
// given the words of its name and its type. When in doubt it says so,
// since a caller can still select the field.
func (s *selector) isCredential(parent *ast.Definition, words []string, def *ast.Definition) bool {
	if def.Name == "Boolean" || def.Kind == ast.Enum {
		return false
	}
	last := words[len(words)-1]
	switch last {
	case "at", "date", "time", "count", "name", "type", "expiry", "expires", "expiration", "length", "ttl", "scopes":
		if def.IsLeafType() {
			return false // only about one
		}
	case "tokens":
		if def.Name == "Int" {
			return false // how many a model used
		}
	case "headers", "env":
		if def.IsLeafType() {
			return true // a webhook's own headers mostly hold its key
		}
	case "id", "ids":
		return len(words) > 1 && slices.Contains([]string{"secret", "session"}, words[len(words)-2])
	}
	if namesCredential(words) || def.Kind == ast.Scalar && !def.BuiltIn && namesCredential(s.wordsOf(def.Name)) {
		return true
	}
	if !slices.Contains([]string{"key", "value", "code", "hash", "raw", "plaintext", "content", "data"}, last) {
		return false
	}
	// ApiKey.key and Secret.value take their meaning from their type, under any of its names.
	return slices.ContainsFunc(slices.Concat([]*ast.Definition{parent}, s.Implements[parent.Name], s.PossibleTypes[parent.Name]), func(holder *ast.Definition) bool {
		name := s.wordsOf(holder.Name)
		return holder.Kind != ast.Union && (namesCredential(name) ||
			last == "value" && slices.ContainsFunc(name, func(w string) bool { return w == "variable" || w == "var" || w == "header" }))
	})
}

func namesCredential(words []string) bool {
	before := ""
	for _, word := range words {
		if word = strings.TrimRight(word, "0123456789"); !strings.HasSuffix(word, "ss") {
			word = strings.TrimSuffix(word, "s")
		}
		switch {
		case word == "token" && slices.Contains([]string{"next", "page", "prev", "continuation", "pagination"}, before):
		case hasAnySuffix(word, "secret", "password", "passwd", "passphrase", "passcode", "credential", "token", "apikey", "privatekey", "secretkey", "accesskey"),
			slices.Contains([]string{"pass", "pwd", "pin", "jwt", "otp", "totp", "cookie", "dsn", "bearer", "authorization", "mnemonic", "cvv", "cvc", "psk", "salt", "kubeconfig"}, word),
			slices.Contains(grantingWords(word), before):
			return true
		}
		before = word
	}
	return false
}

// grantingWords lists the words that make a credential of an innocent one after them.
func grantingWords(innocent string) []string {
	switch innocent {
	case "key":
		return []string{
			"access", "account", "admin", "api", "app", "application", "auth", "client", "consumer", "decryption", "encryption", "hashed", "hmac", "ingest",
			"instrumentation", "integration", "license", "master", "private", "recovery", "routing", "server", "service", "session", "shared",
			"signature", "signing", "ssh", "stream", "subscription", "webhook", "write",
		}
	case "code":
		return []string{"access", "auth", "backup", "invite", "recovery", "reset", "security", "verification"}
	case "hash":
		return []string{"calendar", "invite", "key"}
	case "string", "url", "uri", "link":
		return []string{"connection", "database", "invitation", "invite", "magic", "presigned", "reset", "signed", "webhook"}
	case "phrase":
		return []string{"recovery", "seed"}
	}
	return nil
}
