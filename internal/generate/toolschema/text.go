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
	sum := sha256.Sum256(essence{}.of(schema))
	return hex.AppendEncode(nil, sum[:])
}

// SameWhereItApplies reports whether two schemas differ only in prose, and in keywords that do not apply to a type.
func SameWhereItApplies(a, b []byte) bool {
	applied := essence{onlyApplied: true}
	return bytes.Equal(applied.of(a), applied.of(b))
}

// TypeOfKeyword returns the one JSON type of which a keyword limits the values, or "" if it is not such a keyword.
// "number" includes the integers.
func TypeOfKeyword(keyword string) string {
	switch keyword {
	case "uniqueItems", "minItems", "maxItems":
		return "array"
	case "minLength", "maxLength", "pattern":
		return "string"
	case "minProperties", "maxProperties":
		return "object"
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return "number"
	}
	return ""
}

func applies(keyword string, schema document.Node) bool {
	needed := TypeOfKeyword(keyword)
	types := declaredTypes(schema.Get("type"))
	return needed == "" || types == nil || commonTypes([]string{needed}, types) != nil
}

// An essence writes what a schema says apart from its prose.
type essence struct{ onlyApplied bool }

func (e essence) of(schema []byte) []byte {
	doc, err := document.ParseJSON("schema", string(schema))
	if err != nil {
		return schema
	}
	return e.appendWithoutProse(nil, doc.Root())
}

// appendWithoutProse goes by position, so that a property named "description" stays.
// What it writes is only for hashing, and is not JSON.
func (e essence) appendWithoutProse(dst []byte, n document.Node) []byte {
	if n.Kind() == document.Array {
		for item := range n.Items() {
			dst = e.appendWithoutProse(dst, item)
			dst = append(dst, ',')
		}
		return append(dst, ']')
	}
	if n.Kind() != document.Object {
		return n.AppendJSON(dst)
	}
	dst = append(dst, '{')
	for keyword, value := range n.Members() {
		isProse := keyword == "description" || keyword == "examples" || keyword == "deprecated"
		if !isProse && (!e.onlyApplied || applies(keyword, n)) {
			dst = e.appendKeyword(dst, keyword, value)
		}
	}
	return append(dst, '}')
}

func (e essence) appendKeyword(dst []byte, keyword string, value document.Node) []byte {
	dst = document.AppendKey(dst, keyword)
	switch keyword {
	case "enum", "const", "default", "dependentRequired":
		return value.AppendJSON(dst)
	}
	if roleOf(keyword) != SchemaMap {
		return e.appendWithoutProse(dst, value)
	}
	dst = append(dst, '{')
	for name, schema := range value.Members() {
		dst = document.AppendKey(dst, name)
		dst = e.appendWithoutProse(dst, schema)
	}
	return append(dst, '}')
}

// MayHavePassword reports whether a schema is worth parsing to find a value with the format "password".
func MayHavePassword(schema []byte) bool { return bytes.Contains(schema, []byte(`"password"`)) }
