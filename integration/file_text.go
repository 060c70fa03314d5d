package integration

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// refuseFileNames refuses "@PATH" where the description asks for a file that the request has no place for,
// as in a JSON body or in the query beside one. The server would get the file's name as its content.
func refuseFileNames(tool *toolspec.Tool, inputs document.Node) error {
	hasBytes := func(word string) bool { return bytes.Contains(tool.InputSchema, []byte(word)) }
	if tool.HTTP == nil || !hasBytes(`"binary"`) && !hasBytes(`"contentMediaType"`) {
		return nil
	}
	doc, err := document.ParseJSON("inputSchema", string(tool.InputSchema))
	if err != nil {
		return err
	}
	search := fileNameSearch{defs: doc.Root().Get("$defs"), seen: map[[2]document.Node]bool{}}
	path, found := search.find(doc.Root(), inputs)
	if !found || len(path) == 0 {
		return nil
	}
	advice := ""
	if tool.HTTP.Body != nil && tool.HTTP.Body.Kind != toolspec.MultipartBody {
		advice = fmt.Sprintf("if the API takes an upload, put `%s: {mediaType: multipart/form-data}` "+
			"under the definition's tools.adjust; ", tool.Name)
	}
	problem := "is described as a file, but this request can carry only text there, so the file's name would be sent; " +
		advice + "to send text that starts with @, correct the input with `schema: {type: string}`"
	return toolspec.NewInputError(diagnostic.Invalid, path, problem)
}

// A fileNameSearch walks a value beside its schema.
type fileNameSearch struct {
	defs document.Node
	// seen holds the pairs of a schema and a value that have been searched, since schemas can refer to themselves.
	seen map[[2]document.Node]bool
}

// find returns the path to a text that starts with @ where the schema asks for bytes.
func (s fileNameSearch) find(schema, value document.Node) (path []string, found bool) {
	pair := [2]document.Node{schema, value}
	if schema.Kind() != document.Object || s.seen[pair] {
		return nil, false
	}
	s.seen[pair] = true
	if value.Kind() == document.String && strings.HasPrefix(value.Text(), "@") && asksForBytes(schema) {
		return nil, true
	}
	alike := []document.Node{sharedSchema(s.defs, schema)}
	for _, keyword := range [...]string{"anyOf", "allOf"} {
		for branch := range schema.Get(keyword).Items() {
			alike = append(alike, branch)
		}
	}
	for _, branch := range alike {
		if path, found := s.find(branch, value); found {
			return path, true
		}
	}
	for name, member := range value.Members() {
		inner := schema.Get("properties").Get(name)
		if !inner.Given() {
			inner = schema.Get("additionalProperties")
		}
		if path, found := s.find(inner, member); found {
			return append([]string{name}, path...), true
		}
	}
	at := 0
	for item := range value.Items() {
		if path, found := s.find(schema.Get("items"), item); found {
			return append([]string{strconv.Itoa(at)}, path...), true
		}
		at++
	}
	return nil, false
}

func sharedSchema(defs, schema document.Node) document.Node {
	return defs.Get(strings.TrimPrefix(schema.Get("$ref").Text(), "#/$defs/"))
}

// asksForBytes leaves out the media types of text, such as Markdown, in which @ is an ordinary start.
func asksForBytes(schema document.Node) bool {
	return schema.Get("format").Text() == "binary" || isBinaryType(schema.Get("contentMediaType").Text())
}
