// Package toolschema walks the schema of a finished tool, which is self-contained JSON Schema 2020-12.
// It alone knows which keywords hold schemas, and how $ref, allOf and alternatives are followed.
//
// It offers four views of a schema:
//
//   - A [Field] is what a person is told of an input: its types, its values and its own fields.
//   - A [Form] is a value with its alternatives kept apart, for writing it as a type.
//   - A [Position] is a place in a call's inputs, with every schema that may apply there.
//   - A [Part] is the schema as it is written, keyword by keyword, for comparing two of them.
//
// Package schema does the opposite job: it reads the schemas of an API's description, and writes these.
package toolschema

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// maxDepth is the deepest nesting that the checker of inputs accepts in a schema.
const maxDepth = 10_000

// Parse reads a schema. The name is for errors.
func Parse(name string, text []byte) (document.Node, error) {
	limits := document.Limits{Bytes: document.MaxBytes, Depth: maxDepth}
	doc, err := document.Parse(context.Background(), name+".json", nil, string(text), limits)
	if err != nil {
		return document.Node{}, err
	}
	return doc.Root(), nil
}

// allOf returns the schemas, and all the others that a value must fit because it fits them.
func allOf(schemas ...document.Node) Group {
	return expand(schemas, func(document.Node) []document.Node { return nil })
}

// FirstChoice returns the schemas that hold for a value which takes the first of each list of alternatives.
// An alternative that takes only null is skipped.
func FirstChoice(schemas ...document.Node) Group {
	return expand(schemas, func(schema document.Node) (chosen []document.Node) {
		for _, list := range (Group{schema}).alternativeLists() {
			for branch := range list.Items() {
				if !(Group{branch}).takesOnlyNull() {
					chosen = append(chosen, branch)
					break
				}
			}
		}
		return chosen
	})
}

// mayApply returns the schemas, and all the others that may describe the same value.
func mayApply(schemas []document.Node) Group {
	return expand(schemas, func(schema document.Node) []document.Node {
		branches := []document.Node{schema.Get("then"), schema.Get("else")}
		for _, list := range (Group{schema}).alternativeLists() {
			branches = slices.AppendSeq(branches, list.Items())
		}
		return branches
	})
}

// expand lists the schemas and those that they lead to, once each and from the outermost in.
// It always follows $ref and allOf. Of the branches that need not hold, it follows those that choose returns.
func expand(schemas []document.Node, choose func(schema document.Node) []document.Node) Group {
	var found document.Set[document.Node]
	var enter func(schema document.Node)
	enter = func(schema document.Node) {
		if !schema.Given() || !found.Add(schema) {
			return
		}
		enter(referent(schema))
		for _, branch := range choose(schema) {
			enter(branch)
		}
		for part := range schema.Get("allOf").Items() {
			enter(part)
		}
	}
	for _, schema := range schemas {
		enter(schema)
	}
	return found.List()
}

// alternativeLists returns each anyOf and oneOf of the schemas.
func (g Group) alternativeLists() (lists []document.Node) {
	for _, schema := range g {
		for _, keyword := range [...]string{"anyOf", "oneOf"} {
			if list := schema.Get(keyword); list.Kind() == document.Array && list.Len() > 0 {
				lists = append(lists, list)
			}
		}
	}
	return lists
}

// referent follows a schema's $ref, which in a tool's schema is always local.
func referent(schema document.Node) document.Node {
	fragment, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#")
	if !isLocal {
		return document.Node{}
	}
	pointer, err := url.PathUnescape(fragment)
	if err != nil {
		return document.Node{}
	}
	target := schema.Document().Root()
	for token := range jsontext.Pointer(pointer).Tokens() {
		target = child(target, token)
	}
	return target
}

// child returns the member or the item that one token of a JSON Pointer names.
func child(parent document.Node, token string) document.Node {
	position := 0
	for item := range parent.Items() {
		if strconv.Itoa(position) == token {
			return item
		}
		position++
	}
	return parent.Get(token)
}
