package integration

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// Export writes the definition as JSON, with the path or URL that it was read
// from, if any. Given both, [Import] in another process yields the same tools.
func (d *Definition) Export() (data []byte, location string, err error) {
	if source.IsRemote(d.base) {
		location = d.base.String()
	} else if d.base != nil {
		location = d.base.Path
	}
	// Under the older rule for omitempty, an input that is pinned to "" or {} is kept.
	options := jsonv2.JoinOptions(jsonv2.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	exported := exportedDefinition{Definition: d, Tools: map[string]json.RawMessage{}}
	for name, tool := range d.Tools {
		inOrder := jsonv2.MarshalFunc(func(inputs map[string]Input) ([]byte, error) {
			return marshalInputs(inputs, d.inputOrder(name), options)
		})
		exported.Tools[name], err = jsonv2.Marshal(tool, options, jsonv2.WithMarshalers(inOrder))
		if err != nil {
			return nil, "", err
		}
	}
	data, err = jsonv2.Marshal(exported, options)
	return data, location, err
}

// An exportedDefinition has its hand-written tools encoded already, so that their inputs keep their order.
type exportedDefinition struct {
	*Definition
	Tools map[string]json.RawMessage `json:"tools,omitempty"`
}

func marshalInputs(inputs map[string]Input, order []string, options jsonv2.Options) ([]byte, error) {
	out := []byte{'{'}
	for _, name := range order {
		value, err := jsonv2.Marshal(inputs[name], options)
		if err != nil {
			return nil, err
		}
		out = document.AppendKey(out, name)
		out = append(out, value...)
	}
	return append(out, '}'), nil
}

// Import is [Parse] for what [Definition.Export] returned. Relative paths start beside location.
func Import(data []byte, location string) (*Definition, error) {
	def, err := Parse(data)
	if err != nil {
		return nil, err
	}
	def.written.Document().Name = "" // Later problems name no line, since it would be the copy's.
	if location != "" {
		def.base, err = source.Locate(nil, location)
		if err != nil {
			return nil, &SourceError{Source: "the definition's location", Err: err}
		}
	}
	return def, nil
}
