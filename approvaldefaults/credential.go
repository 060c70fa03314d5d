package approvaldefaults

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// NamesCredential reports whether a value of this name is something that grants
// access, such as a password, a token or a private key. The name may be in any
// spelling: apiKey, API_KEY and X-Api-Key are alike.
//
// A name is judged by what it is the name of. So newPassword and
// password_confirmation are credentials, and secret_name, tokenUrl, pageToken,
// max_tokens and Idempotency-Key are not.
func NamesCredential(name string) bool {
	words := strings.Split(naming.Kebab(name), "-")
	// In "passwordForAdmin", what follows the preposition only says whose it is.
	if i := slices.IndexFunc(words, isPreposition); i > 0 && endsInCredential(words[:i]) {
		return true
	}
	return endsInCredential(words)
}

func endsInCredential(words []string) bool {
	for len(words) > 0 {
		if naming.EndsInCredential(words) {
			return true
		}
		if !isFormOfValue(words[len(words)-1]) {
			return false
		}
		words = words[:len(words)-1]
	}
	return false
}

// isFormOfValue reports whether a word leaves the thing before it what it is, and
// only says which copy it is or how it is written.
func isFormOfValue(word string) bool {
	switch strings.TrimRight(word, "0123456789") {
	case "", "again", "b", "base", "binary", "blob", "body", "bytes", "code", "confirm", "confirmation", "confirmed",
		"content", "contents", "current", "data", "digest", "encoded", "encrypted", "hash", "hashed", "header", "hex",
		"input", "json", "key", "list", "material", "new", "number", "old", "pem", "plain", "plaintext", "raw",
		"repeat", "seed", "str", "string", "text", "v", "value", "values", "verify":
		return true
	}
	return false
}
