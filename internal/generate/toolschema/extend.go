package toolschema

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// HasInput reports whether a tool's schema has an input of that name, which needs no escaping.
func HasInput(inputSchema []byte, name string) bool {
	if !bytes.Contains(inputSchema, []byte(`"`+name+`"`)) {
		return false
	}
	root, err := Parse("the input schema", inputSchema)
	return err == nil && Property(root, name).Given()
}

// WithInput returns a tool's schema with one more input, after the others.
func WithInput(inputSchema []byte, name, schema string, required bool) ([]byte, error) {
	root, err := splitRoot(inputSchema)
	if err != nil {
		return nil, err
	}
	quoted := document.AppendString(nil, name)
	out := make([]byte, 0, len(inputSchema)+len(schema)+2*len(quoted)+64)
	out = append(out, `{"type":"object","properties":`...)
	out = appendExtended(out, root.properties, string(quoted)+":"+schema)
	out = append(out, `,"required":`...)
	if required {
		out = appendExtended(out, root.required, string(quoted))
	} else {
		out = append(out, root.required...)
	}
	out = append(out, root.others...)
	return append(out, '}'), nil
}

// rootMembers is the JSON of the members of a schema's root, without its type.
type rootMembers struct {
	properties []byte
	required   []byte
	// others holds the rest, each with its key and a comma before it.
	others []byte
}

// splitRoot builds no tree, since it runs for every tool that waits.
func splitRoot(inputSchema []byte) (rootMembers, error) {
	root := rootMembers{properties: []byte("{}"), required: []byte("[]")}
	dec := jsontext.NewDecoder(bytes.NewBuffer(inputSchema), jsontext.AllowDuplicateNames(true))
	if _, err := dec.ReadToken(); err != nil {
		return root, err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return root, err
		}
		key := token.String()
		value, err := dec.ReadValue()
		switch {
		case err != nil:
			return root, err
		case key == "properties" && value.Kind() == '{':
			root.properties = bytes.Clone(value)
		case key == "required" && value.Kind() == '[':
			root.required = bytes.Clone(value)
		case key != "type":
			root.others = append(root.others, ',')
			root.others = document.AppendString(root.others, key)
			root.others = append(root.others, ':')
			root.others = append(root.others, value...)
		}
	}
	return root, nil
}

// appendExtended appends an object or a list, with one more member at its end.
func appendExtended(out, container []byte, member string) []byte {
	last := len(container) - 1
	out = append(out, bytes.TrimSpace(container[:last])...)
	out = document.AppendComma(out)
	out = append(out, member...)
	return append(out, container[last])
}
