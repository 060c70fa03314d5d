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
	switch last {
	case "at", "date", "time", "count", "name", "type", "expiry", "expires", "expiration", "length", "ttl", "scopes":
		if def.IsLeafType() {
			return false // only about one
		}
	case "tokens":
		if def.Name == "Int" {
			return false // how many a model used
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
	return slices.ContainsFunc(slices.Concat([]*ast.Definition{parent}, s.Implements[parent.Name], s.PossibleTypes[parent.Name]), func(holder *ast.Definition) bool {
		name := s.wordsOf(holder.Name)
		return holder.Kind != ast.Union && (mentionsCredential(name) ||
			last == "value" && slices.ContainsFunc(name, func(w string) bool { return w == "variable" || w == "var" || w == "header" }))
	})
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
