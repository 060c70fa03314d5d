package toolschema

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A Role says how the value of a keyword is to be read.
type Role uint8

// The roles.
const (
	// Literal is data, such as a limit or a default.
	Literal Role = iota
	// Prose is text for people and models.
	Prose
	// UnorderedList is data in a list whose order means nothing.
	UnorderedList
	// Schema is one schema.
	Schema
	// SchemaMap is an object with a schema under each name.
	SchemaMap
	// SchemaList is a list of schemas.
	SchemaList
)

func roleOf(keyword string) Role {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "$defs":
		return SchemaMap
	case "items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else",
		"unevaluatedItems", "unevaluatedProperties", "contentSchema":
		return Schema
	case "anyOf", "oneOf", "allOf", "prefixItems":
		return SchemaList
	case "description":
		return Prose
	case "required", "enum", "type":
		return UnorderedList
	}
	return Literal
}

// IsAnnotation reports whether a keyword only informs, and never refuses a value.
func IsAnnotation(keyword string) bool {
	switch keyword {
	case "description", "title", "examples", "default", "deprecated", "readOnly", "writeOnly", "$comment",
		"format", "contentEncoding", "contentMediaType":
		return true
	}
	return false
}

// A Part is a schema, or the value of one of its keywords.
type Part struct {
	Node document.Node
	Role Role
}

// SchemaPart returns a schema as a part.
func SchemaPart(schema document.Node) Part { return Part{Node: schema, Role: Schema} }

// KeywordPart returns the value of a keyword as a part.
func KeywordPart(keyword string, value document.Node) Part {
	return Part{Node: value, Role: roleOf(keyword)}
}

// HoldsSchemas reports whether the part is a schema with keywords, or a map or a list of schemas.
func (p Part) HoldsSchemas() bool {
	switch p.Role {
	case Schema, SchemaMap:
		return p.Node.Kind() == document.Object
	case SchemaList:
		return p.Node.Kind() == document.Array
	default:
		return false
	}
}

// A Link leads from a part to one inside it, under a keyword, a name or an index.
type Link struct {
	Key string
	To  Part
}

// Links returns what a part holds, in an order that does not depend on how it was written.
// A schema holds the keywords of what it refers to, in place of its $ref and its $defs.
func (p Part) Links() (links []Link) {
	switch p.Role {
	case Schema:
		links = keywordLinks(p.Node)
	case SchemaMap:
		for name, schema := range p.Node.Members() {
			links = append(links, Link{Key: name, To: SchemaPart(schema)})
		}
	case SchemaList:
		for schema := range p.Node.Items() {
			links = append(links, Link{Key: strconv.Itoa(len(links)), To: SchemaPart(schema)})
		}
		return links
	default:
	}
	slices.SortStableFunc(links, func(a, b Link) int { return strings.Compare(a.Key, b.Key) })
	return links
}

// LeadsToProperties reports whether one of the part's links leads to an object's properties.
func (p Part) LeadsToProperties(link Link) bool { return p.Role == Schema && link.Key == "properties" }

// keywordLinks returns a schema's keywords, and those of what it refers to. Of two
// values of one keyword the outer one stands, unless they hold schemas, which both apply.
func keywordLinks(schema document.Node) (links []Link) {
	given := map[string]bool{}
	var followed document.Set[document.Node]
	for schema.Given() && followed.Add(schema) {
		for keyword, value := range schema.Members() {
			inner := KeywordPart(keyword, value)
			if keyword == "$defs" || keyword == "$ref" || given[keyword] && !inner.HoldsSchemas() {
				continue
			}
			given[keyword] = true
			links = append(links, Link{Key: keyword, To: inner})
		}
		schema = referent(schema)
	}
	return links
}

// reach yields a part and all that it leads to, once each.
func (p Part) reach() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		var found document.Set[Part]
		found.Add(p)
		for i := 0; i < len(found.List()); i++ {
			next := found.List()[i]
			if !yield(next) {
				return
			}
			for _, link := range next.Links() {
				found.Add(link.To)
			}
		}
	}
}

// FieldNames returns the names and patterns of the properties at any depth within the part.
func (p Part) FieldNames() map[string]bool {
	names := map[string]bool{}
	for inner := range p.reach() {
		if inner.Role != SchemaMap {
			continue
		}
		for name := range inner.Node.Members() {
			names[name] = true
		}
	}
	return names
}

// HoldsPassword reports whether a schema at any depth within the part has the format "password".
func (p Part) HoldsPassword() bool {
	for inner := range p.reach() {
		if inner.Role == Schema && slices.ContainsFunc(allOf(inner.Node), isPassword) {
			return true
		}
	}
	return false
}
