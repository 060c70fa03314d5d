package integration

import (
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
)

// This file settles which inputs of a hand-written tool are files, and checks that its action can write its body.

// fileType is the type of an input that takes {filename, contentType, base64}.
const fileType = "file"

// fileInputs names, in order, a hand-written tool's inputs that take files: those of that type, and
// those with a binary schema which are the whole body or the fields of a multipart one.
func (d *Definition) fileInputs(tool Tool) []string {
	request := d.Actions[tool.Does].Request
	layout := action.LayoutOf(&request)
	hasParts := action.IsMultipart(layout.ContentType) ||
		slices.ContainsFunc(layout.Fields, func(name string) bool { return tool.Inputs[name].Type == fileType })
	var files []string
	for _, name := range slices.Sorted(maps.Keys(tool.Inputs)) {
		in := tool.Inputs[name]
		couldBeFile := name == layout.Whole || hasParts && slices.Contains(layout.Fields, name)
		if in.Type == fileType || couldBeFile && in.plainSchema().AsksForFile() {
			files = append(files, name)
		}
	}
	return files
}

// plainSchema returns the input's schema without files. One that cannot be read takes any value.
func (in Input) plainSchema() *schema.Schema {
	s, err := in.schema(false, nil)
	if err != nil {
		return &schema.Schema{}
	}
	return s.Resolved()
}

// checkBody checks a tool's action against its inputs. uses holds the action's expressions.
func (c *checker) checkBody(name string, tool Tool, uses []inputUse) {
	request := c.def.Actions[tool.Does].Request
	layout := action.LayoutOf(&request)
	files := c.def.fileInputs(tool)
	places := map[string]int{layout.Whole: 1}
	for _, input := range layout.Fields {
		places[input]++
	}
	for _, use := range uses {
		places[use.input]--
	}
	for _, input := range files {
		path := []string{"tools", name, "inputs", input}
		if places[input] < 0 {
			c.Add(diagnostic.Invalid, path, "is a file, so it can stand only as the whole body or as a field of it")
		} else if input == layout.Whole && tool.Inputs[input].plainSchema().Types&schema.Array != 0 {
			c.Add(diagnostic.Invalid, path, "is a list of files, so it can stand only as a field of the body")
		}
	}
	if writtenAs := mislabelled(layout, tool, files); writtenAs != "" {
		path := []string{"actions", tool.Does, "request", "headers", layout.Header}
		c.Add(diagnostic.Invalid, path, "does not suit the tool %s, whose body is %s", name, writtenAs)
	}
}

// mislabelled says what an action's body is, if its Content-Type header calls it something else.
func mislabelled(layout action.Layout, tool Tool, files []string) string {
	name := wire.Essence(layout.ContentType)
	var types schema.Types
	if layout.Whole != "" {
		types = tool.Inputs[layout.Whole].plainSchema().Types &^ schema.Null
	}
	isObject := layout.IsObject || types == schema.Object
	isList := layout.IsList || types == schema.Array
	takesJSON := strings.Contains(name, "json") || strings.HasSuffix(name, "yaml") || // JSON is YAML.
		strings.HasPrefix(name, "application/vnd.") && !strings.HasSuffix(name, "xml")
	switch {
	case name == "":
		return ""
	case slices.Contains(files, layout.Whole):
		if action.IsMultipart(name) {
			return "one file; to send it as a part, make it a field of the body"
		}
	case action.IsMultipart(name):
		if isList || !isObject && (layout.Whole == "" || types != 0) &&
			!strings.Contains(strings.ToLower(layout.ContentType), "boundary=") {
			return "not an object, with a member for each part"
		}
	case slices.ContainsFunc(layout.Fields, func(input string) bool { return slices.Contains(files, input) }):
		return "multipart, since it has a file"
	case takesJSON, strings.Contains(name, "${{"), isObject && name == "application/x-www-form-urlencoded":
	case isObject || isList:
		return "JSON; to send anything else but a form, write the body as text"
	}
	return ""
}
