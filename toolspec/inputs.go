package toolspec

import (
	"encoding/json"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// Input is one of a tool's inputs, or a field of one, with its references and
// alternatives resolved.
type Input struct {
	Name string `json:"name"`
	// Flag is Name in kebab-case, or as it is spelled where that would not tell
	// it from another input. A field has none.
	Flag string `json:"flag,omitempty"`
	// Types lists the JSON types that it takes. It is empty when it takes any.
	Types []string `json:"types,omitempty"`
	// ItemTypes is Types for the items of a list.
	ItemTypes []string `json:"itemTypes,omitempty"`
	// File says that it is, or lists, {filename, contentType, base64}.
	File        bool   `json:"file,omitzero"`
	Required    bool   `json:"required"`
	Description string `json:"description,omitempty"`
	// Enum lists the only values that it, or each of its items, takes.
	Enum    []json.RawMessage `json:"enum,omitempty"`
	Default json.RawMessage   `json:"default,omitempty"`

	value toolschema.Value
}

// Inputs lists the tool's top-level inputs in the order of its schema. It fails
// only if InputSchema is not JSON.
func (t *Tool) Inputs() ([]Input, error) {
	root, err := t.parseSchema()
	if err != nil {
		return nil, err
	}
	inputs := Input{value: toolschema.ValueOf(root)}.Fields()
	flagUses := map[string]int{}
	for i := range inputs {
		in := &inputs[i]
		in.File = t.Places()[in.Name].File || slices.Contains(t.Files, in.Name)
		in.Flag = naming.Kebab(in.Name)
		flagUses[in.Flag]++
	}
	for i := range inputs {
		in := &inputs[i]
		if in.Flag == "" || flagUses[in.Flag] > 1 {
			in.Flag = in.Name
		}
	}
	return inputs, nil
}

// TakesIntent reports whether the tool has an input of its own named intent, which
// is then the API's and not the agent's sentence.
func (t *Tool) TakesIntent() bool {
	root, err := t.parseSchema()
	return err == nil && toolschema.Property(root, approvaldefaults.Intent).Given()
}

func (t *Tool) parseSchema() (document.Node, error) {
	return toolschema.Parse("the input schema of "+t.Name, t.InputSchema)
}

// Needed names the inputs that a smallest call gives: the required ones, and
// those that the first alternative of the binding's rule asks for.
func (t *Tool) Needed(inputs []Input) []string {
	rule := t.InputRule()
	var demands toolschema.Group
	if rule.Always && len(rule.Schema) > 0 {
		root, _ := toolschema.Parse("rule", rule.Schema) // A rule that is not JSON asks for nothing.
		demands = toolschema.FirstChoice(root)
	}
	required := demands.Required()
	missing := int(demands.Limit("minProperties", 0))
	var needed, optional []string
	for _, in := range inputs {
		place := t.Places()[in.Name]
		covered := place.In == rule.Covers
		isNeeded := in.Required || covered && required.Has(place.Name)
		if isNeeded {
			needed = append(needed, in.Name)
		}
		if covered && isNeeded {
			missing--
		} else if covered {
			optional = append(optional, in.Name)
		}
	}
	return append(needed, optional[:min(max(missing, 0), len(optional))]...)
}

// Fields lists the properties of an object, or of a list's objects. Among
// alternatives, a field is required only if each of them requires it. Schemas
// can be recursive, so a caller that descends must bound its depth.
func (in Input) Fields() []Input {
	var fields []Input
	for _, field := range in.value.Fields() {
		fields = append(fields, Input{
			Name:        field.Name,
			Types:       field.Types,
			ItemTypes:   field.ItemTypes,
			Required:    field.Required,
			Description: field.Description,
			Enum:        field.Enum,
			Default:     field.Default,
			value:       field.Value,
		})
	}
	return fields
}

// Type says, for people, what the input takes: "string or null", "list of integer", "file".
func (in Input) Type() string { return toolschema.DescribeTypes(in.Types, in.ItemTypes, in.File) }

// Example returns a small value to start from: the schema's default, or its
// first example or allowed value, or else a placeholder of the right type. An
// object has only the fields it needs, those of its first alternative included.
func (in Input) Example() json.RawMessage { return in.value.Example(in.Name) }
