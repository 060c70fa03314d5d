package graphql

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// isCredential reports whether a field may hold something that grants access,
// given the words of its name and its type. When in doubt it says so,
// since a caller can still select the field and wait for approval.
func (s *selector) isCredential(parent *ast.Definition, words []string, def *ast.Definition) bool {
	if def.Name == "Boolean" || def.Kind == ast.Enum {
		return false
	}
	last := words[len(words)-1]
	if def.IsLeafType() && describesCredential(last) || isAsset(def) {
		return false
	}
	switch last {
	case "tokens":
		if def.Name == "Int" {
			return false // It counts what a model used.
		}
	case "id", "ids":
		return len(words) > 1 && slices.Contains([]string{"secret", "session"}, words[len(words)-2])
	}
	if holdsSettings(last) && def.IsLeafType() {
		return true
	}
	if mentionsCredential(words) || def.Kind == ast.Scalar && !def.BuiltIn && mentionsCredential(s.wordsOf(def.Name)) {
		return true
	}
	if !holdsAnything(last) {
		return false
	}
	// ApiKey.key and Secret.value take their meaning from their type, under any of its names.
	holders := slices.Concat([]*ast.Definition{parent}, s.Implements[parent.Name], s.PossibleTypes[parent.Name])
	return slices.ContainsFunc(holders, func(holder *ast.Definition) bool {
		if holder.Kind == ast.Union {
			return false
		}
		name := s.wordsOf(holder.Name)
		return mentionsCredential(name) || last == "value" && slices.ContainsFunc(name, namesSetting)
	})
}

// namesSetting finds the words for a named value that is often a secret, such as a pipeline's variable.
func namesSetting(word string) bool { return word == "variable" || word == "var" || word == "header" }

// describesCredential finds the last words of fields that only say something about a credential,
// or about a token that is money: tokenExpiry, tokenBalance.
func describesCredential(word string) bool {
	switch word {
	case "at", "date", "time", "count", "name", "type", "expiry", "expires", "expiration", "length", "ttl", "scopes",
		"balance", "balances", "symbol", "amount", "price", "decimals", "supply", "address", "standard", "volume",
		"usage", "limit", "cost", "quota", "status", "description", "label", "lifetime", "duration", "strength":
		return true
	}
	return false
}

// isAsset reports whether a type is a token in the sense of money, which grants nothing.
func isAsset(def *ast.Definition) bool {
	return def.Fields.ForName("symbol") != nil || def.Fields.ForName("decimals") != nil
}

// holdsSettings finds the fields such as a webhook's own headers, which mostly hold its key.
func holdsSettings(word string) bool { return word == "headers" || word == "env" }

// holdsAnything finds the fields that take their meaning from their type.
func holdsAnything(word string) bool {
	return slices.Contains([]string{"key", "value", "code", "hash", "raw", "plaintext", "content", "data"}, word)
}

// mentionsCredential reports whether any part of a name stands for a credential. It
// is wider than approvaldefaults.NamesCredential, since a type such as
// ApiKeyPayload holds a credential without being one.
func mentionsCredential(words []string) bool {
	for i := range words {
		if naming.EndsInCredential(words[:i+1]) {
			return true
		}
	}
	return false
}
