package integration

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Correction is an entry of tools.adjust that would let a tool take inputs which it refuses.
type Correction struct {
	// Kind is the key of the definition's block that the entry goes in.
	Kind Kind
	// Tool is the entry's key.
	Tool string
	// Inputs is the entry's inputs.
	Inputs map[string]toolspec.InputAdjustment
}

// SuggestCorrection returns what a definition would have to say for a generated tool to take these inputs,
// for the case that its source is wrong and the call is right. It returns nil if no correction would help.
// It is for the person who can edit the definition: a model cannot, and should only be shown the refusal.
func SuggestCorrection(tool *toolspec.Tool, inputs json.RawMessage) *Correction {
	kind := kindOfTool(tool)
	inputs = tool.WithoutReadOnly(inputs)
	given, err := validate.Read(inputs)
	if kind == nil || err != nil {
		return nil
	}
	described, err := tool.Inputs()
	if err != nil {
		return nil
	}
	s := suggester{tool: tool, described: described, given: given, found: map[string]toolspec.InputAdjustment{}}
	invalid, _ := errors.AsType[*toolspec.InputError](new(toolspec.Set).Check(tool.InputSchema, inputs))
	if invalid != nil {
		for _, problem := range invalid.Problems {
			s.allow(problem)
		}
	}
	s.allowByRule()
	s.allowEmptyPath()
	if len(s.found) == 0 {
		return nil
	}
	return &Correction{Kind: kind.name, Tool: tool.Name, Inputs: s.found}
}

const (
	// mapValue is what a key calls each value of a map.
	mapValue = "*"
	// anyValue is the schema that refuses nothing.
	anyValue = "{}"
)

// A suggester works out the corrections for one call.
type suggester struct {
	tool      *toolspec.Tool
	described []toolspec.Input
	given     document.Node
	found     map[string]toolspec.InputAdjustment
}

// A spot is a place in a call's inputs, with what the tool's schema says of it.
type spot struct {
	// input is the input that the spot is in. It is empty for the inputs as a whole.
	input string
	// key is what names the spot under inputs.
	key    string
	value  document.Node
	field  toolspec.Input
	fields []toolspec.Input
	// isItem says that the spot is an item of the field, and not the field itself.
	isItem bool
}

// follow finds a problem's place. It fails for one that no key can name, or that is inside a file.
func (s *suggester) follow(path []string) (at spot, ok bool) {
	at = spot{value: s.given, fields: s.described}
	for _, step := range path {
		at.isItem = at.value.Kind() == document.Array
		at.value = childOf(at.value, step)
		if at.isItem {
			continue
		}
		i := slices.IndexFunc(at.fields, func(in toolspec.Input) bool { return in.Name == step })
		switch {
		case i >= 0:
			at.field = at.fields[i]
		case at.input == "":
			return at, false
		default:
			at.field = toolspec.Input{Name: mapValue}
		}
		at.key = s.keyOf(at, at.field.Name)
		at.fields = at.field.Fields()
		if at.input == "" {
			at.input = step
		}
	}
	place := s.tool.Places()[at.input]
	return at, at.value.Kind() != document.Missing && !place.File && place.In != toolspec.InSelection
}

// keyOf returns the key of a member of the object at a spot. An entry knows
// an input by the source's name for it, which "as" may have hidden.
func (s *suggester) keyOf(at spot, name string) string {
	if at.input != "" {
		return at.key + "." + name
	}
	places := s.tool.Places()
	wireName := places[name].Name
	for other, place := range places {
		if other != name && (other == wireName || place.Name == wireName) {
			return name
		}
	}
	if wireName == "" {
		return name
	}
	return wireName
}

func (s *suggester) allow(problem diagnostic.Diagnostic) {
	at, ok := s.follow(problem.Path)
	switch {
	case !ok:
	case problem.Code == diagnostic.UnknownKey:
		s.allowUnknown(at)
	case problem.Code == diagnostic.Missing:
		for _, field := range at.fields {
			if field.Required {
				s.allowMissing(at, field.Name)
			}
		}
	case at.input != "" && (problem.Code == diagnostic.WrongType || problem.Code == diagnostic.Invalid):
		s.allowValue(at)
	}
}

// allowByRule covers what an optional body requires once any of it is given.
func (s *suggester) allowByRule() {
	rule := s.tool.InputRule()
	var demands struct{ Required []string }
	if json.Unmarshal(rule.Schema, &demands) != nil {
		return
	}
	applies := rule.Always
	for name := range s.given.Members() {
		applies = applies || s.tool.Places()[name].In == rule.Covers
	}
	for _, in := range s.described {
		place := s.tool.Places()[in.Name]
		if applies && place.In == rule.Covers && slices.Contains(demands.Required, place.Name) {
			s.allowMissing(spot{value: s.given}, in.Name)
		}
	}
}

// allowEmptyPath covers a path's variable that a call gives as empty text. One that it leaves out is only forgotten.
func (s *suggester) allowEmptyPath() {
	for name, value := range s.given.Members() {
		place := s.tool.Places()[name]
		_, pinned := s.tool.Pinned[name]
		isEmpty := value.Kind() == document.String && value.Text() == ""
		if place.In == toolspec.InPath && isEmpty && !place.AllowEmpty && !pinned {
			key := s.keyOf(spot{}, name)
			s.found[key] = toolspec.InputAdjustment{Required: new(false), Schema: s.found[key].Schema}
		}
	}
}

func (s *suggester) allowMissing(at spot, name string) {
	if at.value.Get(name).Kind() != document.Missing {
		return
	}
	// A GraphQL server holds a call to its own types.
	if in := s.tool.Places()[name].In; at.input == "" && (in == toolspec.InPath || in == toolspec.InVariable) {
		return
	}
	s.found[s.keyOf(at, name)] = toolspec.InputAdjustment{Required: new(false)}
}

func (s *suggester) allowUnknown(at spot) {
	usual := s.locationOfNew(at)
	for name, value := range at.value.Members() {
		known := slices.ContainsFunc(at.fields, func(field toolspec.Input) bool { return field.Name == name })
		if known || usual == "" || len(s.found) >= validate.MaxProblems {
			continue
		}
		in := usual
		if at.input == "" && s.tool.HTTP != nil && looksLikeHeader(name) {
			in = toolspec.InHeader
		}
		// A credential goes in auth. As an input it would be in a model's hands, and in a URL in a server's log.
		isCredential := (in == toolspec.InQuery || in == toolspec.InHeader) && approvaldefaults.NamesCredential(name)
		if at.input == "" && (isCredential || s.isWithheld(name)) {
			continue
		}
		s.found[s.keyOf(at, name)] = toolspec.InputAdjustment{In: in, Schema: schemaOfTypes(nil, value)}
	}
}

func looksLikeHeader(name string) bool {
	return strings.HasPrefix(strings.ToLower(name), "x-") || egress.CredentialHeader(name)
}

// isWithheld reports whether a name is kept from callers on purpose, or is one that
// the tool takes in another way: under an alias, or inside its whole body.
func (s *suggester) isWithheld(name string) bool {
	for _, in := range s.described {
		isNamed := func(field toolspec.Input) bool { return field.Name == name }
		if s.tool.Places()[in.Name].In == toolspec.InWholeBody && slices.ContainsFunc(in.Fields(), isNamed) {
			return true
		}
	}
	for input, place := range s.tool.Places() {
		if input == name || place.Name == name {
			return true
		}
	}
	return name == approvaldefaults.Intent || egress.MethodOverride(name)
}

// locationOfNew guesses where an unknown member of the object at a spot goes. It is empty if none can be added.
func (s *suggester) locationOfNew(at spot) toolspec.Location {
	in := s.tool.Places()[at.input].In
	operation := s.tool.HTTP
	switch {
	case s.tool.MCP != nil:
		return toolspec.InMCPArgument
	case in == toolspec.InWholeBody:
		return toolspec.InBody
	case at.input != "":
		return in
	case operation == nil:
		return ""
	case operation.Body == nil && approvaldefaults.MethodReads(operation.Method),
		operation.Body == nil && operation.Method == http.MethodDelete:
		return toolspec.InQuery
	case operation.Body == nil:
		return toolspec.InBody
	}
	withFields := []toolspec.BodyKind{toolspec.JSONBody, toolspec.FormBody, toolspec.MultipartBody}
	isList := func(in toolspec.Input) bool {
		return s.tool.Places()[in.Name].In == toolspec.InWholeBody && slices.Contains(in.Types, "array")
	}
	if slices.Contains(withFields, operation.Body.Kind) && !slices.ContainsFunc(s.described, isList) {
		return toolspec.InBody
	}
	return toolspec.InQuery
}

// allowValue gives the field a schema that takes the value, and still takes the types that it did.
// It names only types, since the value itself may be private.
func (s *suggester) allowValue(at spot) {
	text := schemaOfTypes(at.field.Types, at.value)
	switch {
	case s.tool.Places()[at.input].Slashes:
		return // Its pattern is what keeps it from the routes of other operations.
	case at.isItem:
		text = json.RawMessage(`{"type":"array"}`)
	case at.field.Name == mapValue:
		text = json.RawMessage(anyValue) // A map's types are not listed, and none of them may be lost.
	}
	s.found[at.key] = toolspec.InputAdjustment{Schema: text}
}

// schemaOfTypes returns a schema that takes these types and that of a value.
func schemaOfTypes(types []string, value document.Node) json.RawMessage {
	if len(types) == 0 && !value.Given() {
		return json.RawMessage(anyValue) // A null does not show what else the field takes.
	}
	own := value.Kind().TypeName()
	if own == "number" && !strings.ContainsAny(value.Text(), ".eE") && !slices.Contains(types, own) {
		own = "integer"
	}
	if !slices.Contains(types, own) {
		types = append(slices.Clip(types), own)
	}
	if len(types) == 1 {
		return json.RawMessage(`{"type":` + strconv.Quote(own) + "}")
	}
	return append(document.AppendStrings([]byte(`{"type":`), types), '}')
}
