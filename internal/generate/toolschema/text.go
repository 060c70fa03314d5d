package toolschema

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Digest returns a hash, in hex, of all that a schema says apart from its prose.
// Stored calls depend on it, so the bytes that are hashed must never change.
func Digest(schema []byte) []byte {
	text := schema
	if doc, err := document.ParseJSON("schema", string(schema)); err == nil {
		text = appendWithoutProse(nil, doc.Root())
	}
	sum := sha256.Sum256(text)
	return hex.AppendEncode(nil, sum[:])
}

// appendWithoutProse goes by position, so that a property named "description" stays.
// What it writes is only for hashing, and is not JSON.
func appendWithoutProse(dst []byte, n document.Node) []byte {
	if n.Kind() == document.Array {
		for item := range n.Items() {
			dst = appendWithoutProse(dst, item)
			dst = append(dst, ',')
		}
		return append(dst, ']')
	}
	if n.Kind() != document.Object {
		return n.AppendJSON(dst)
	}
	dst = append(dst, '{')
	for keyword, value := range n.Members() {
		if keyword != "description" && keyword != "examples" && keyword != "deprecated" {
			dst = appendKeyword(dst, keyword, value)
		}
	}
	return append(dst, '}')
}

func appendKeyword(dst []byte, keyword string, value document.Node) []byte {
	dst = document.AppendKey(dst, keyword)
	switch keyword {
	case "enum", "const", "default", "dependentRequired":
		return value.AppendJSON(dst)
	}
	if roleOf(keyword) != SchemaMap {
		return appendWithoutProse(dst, value)
	}
	dst = append(dst, '{')
	for name, schema := range value.Members() {
		dst = document.AppendKey(dst, name)
		dst = appendWithoutProse(dst, schema)
	}
	return append(dst, '}')
}

// MayHavePassword reports whether a schema is worth parsing to find a value with the format "password".
func MayHavePassword(schema []byte) bool { return bytes.Contains(schema, []byte(`"password"`)) }
