package toolschema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

const (
	// maxBriefValues is the most values of an enum that lists states, and not things such as currencies.
	maxBriefValues = 16
	// fewInputs is the most inputs of a tool whose optional objects are taken to hold the real inputs.
	fewInputs = 3
)

// A Brief is the little that a search needs of an input, or of a field of one.
type Brief struct {
	Name     string
	Required bool
	// Values lists the texts that it is limited to, if they are few.
	Values []string
	// Plain says that it takes, or lists, text or numbers of the caller's choice, as an id does.
	Plain bool
	// Fields is set for an object that wraps the real inputs, such as GraphQL's "input". A field has none.
	Fields []Brief
}

// Briefs lists a tool's inputs. A schema that cannot be read has none. They share its bytes, which must not change.
func Briefs(schema []byte) []Brief {
	doc, err := document.ParseJSON("schema", document.View(schema))
	if err != nil {
		return nil
	}
	return briefsOf(Group{doc.Root()}, true)
}

func briefsOf(object Group, isRoot bool) []Brief {
	required := object.Required()
	isSmall := object.get("properties").Len() <= fewInputs
	var briefs []Brief
	var seen document.Set[string]
	for name, schema := range object.properties() {
		if !seen.Add(name) {
			continue
		}
		value := mayApply([]document.Node{schema})
		if items := value.each("items"); len(items) > 0 {
			value = mayApply(items)
		}
		brief := Brief{Name: name, Required: required.Has(name), Values: value.fewTexts(), Plain: value.isPlain()}
		if isRoot && (brief.Required || isSmall) {
			brief.Fields = briefsOf(value, false)
		}
		briefs = append(briefs, brief)
	}
	return briefs
}

func (g Group) fewTexts() (texts []string) {
	values := g.get("enum")
	if values.Len() > maxBriefValues {
		return nil
	}
	for value := range values.Items() {
		if value.Kind() == document.String {
			texts = append(texts, value.Text())
		}
	}
	return texts
}

func (g Group) isPlain() bool {
	if g.has("enum") || g.has("const") || g.has("properties") {
		return false
	}
	return !slices.ContainsFunc(g.each("type"), func(declared document.Node) bool {
		types := declaredTypes(declared)
		return slices.Contains(types, "object") || slices.Contains(types, "boolean")
	})
}

// Abridge returns a small schema that has the same [Briefs]. It is not for checking inputs.
func Abridge(schema []byte) []byte {
	if IsBlank(schema) {
		return []byte("{}")
	}
	return append(appendBriefs([]byte{'{'}, Briefs(schema)), '}')
}

// IsBlank reports whether a schema does not even say that there are no inputs, as in an outline that an earlier
// release stored.
func IsBlank(schema []byte) bool { return len(schema) <= len("{}") }

// appendBriefs appends the members of an object's schema.
func appendBriefs(dst []byte, briefs []Brief) []byte {
	var required []string
	dst = append(document.AppendKey(dst, "properties"), '{')
	for _, brief := range briefs {
		dst = append(document.AppendKey(dst, brief.Name), '{')
		if !brief.Plain {
			dst = document.AppendStrings(document.AppendKey(dst, "enum"), brief.Values)
		}
		if len(brief.Fields) > 0 {
			dst = appendBriefs(dst, brief.Fields)
		}
		dst = append(dst, '}')
		if brief.Required {
			required = append(required, brief.Name)
		}
	}
	dst = append(dst, '}')
	if len(required) > 0 {
		dst = document.AppendStrings(document.AppendKey(dst, "required"), required)
	}
	return dst
}
