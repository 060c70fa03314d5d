package web

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A field is one input in a call's form.
type field struct {
	toolspec.Input
	// Value is the field's text. It is a string's own if Plain, and otherwise JSON.
	Value string
	Plain bool
	// Choices lists the only values that it takes.
	Choices []choice
	// Given says that the call has it, and Fixed that it cannot be changed here.
	Given, Fixed bool

	// OneLine says that it is plain text, and had no line break before any change.
	OneLine bool
	// Masked says that the call's value holds a secret, which is hidden.
	Masked bool

	Changed, LeftOut bool
	// KeepsLines says that the person means the line breaks that they have added.
	KeepsLines bool
	Error      string
}

type choice struct{ Value, Label string }

// Rows is the height of the field, where a browser does not fit it to its text.
func (f *field) Rows() int { return 1 + strings.Count(f.Value, "\n") + len(f.Value)/40 }

// GainedLines reports whether a text of one line has been given a line break, as a stray Enter does.
func (f *field) GainedLines() bool { return f.OneLine && strings.Contains(f.Value, "\n") }

// fieldsOf returns a field for each input that a call gives, and for each that it could add, in the schema's order.
func fieldsOf(inputs []toolspec.Input, values api.Object) (given, others []*field) {
	byName := make(map[string]json.RawMessage, len(values))
	for _, m := range values {
		byName[m.Name] = m.Value
	}
	for _, in := range inputs {
		if value := byName[in.Name]; value != nil {
			given = append(given, newField(in, value))
		} else if !in.File {
			others = append(others, newField(in, nil))
		}
		delete(byName, in.Name)
	}
	for _, m := range values {
		if byName[m.Name] != nil {
			given = append(given, newField(toolspec.Input{Name: m.Name}, m.Value))
		}
	}
	return given, others
}

func newField(in toolspec.Input, value json.RawMessage) *field {
	f := &field{Input: in, Given: value != nil}
	f.Description, _, _ = strings.Cut(in.Description, "\n")
	f.Fixed = in.File || len(value) > longestShown
	if f.Fixed {
		f.Value = "It is shown with the request, and cannot be changed here."
		return f
	}
	f.Value = asJSON(value)
	f.Masked = strings.Contains(f.Value, redact.Mask)
	f.Choices = choicesOf(in)
	if f.Choices != nil {
		if !slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Value == f.Value }) {
			f.Choices = slices.Insert(f.Choices, 0, choice{Value: f.Value, Label: f.Value})
		}
		return f
	}
	// A string stays JSON if a browser would hide or rewrite any of it.
	text, isString := stringIn(value)
	survives := review.Visible(text) == text && !strings.Contains(text, "\r")
	// A masked number looks like a string, but what is typed in its place is not one.
	takesString := len(in.Types) == 0 || slices.Contains(in.Types, "string")
	if isString && survives && takesString {
		f.Value = text
		f.Plain = true
	} else if !f.Given {
		notNull := slices.DeleteFunc(slices.Clone(in.Types), func(t string) bool { return t == "null" })
		f.Plain = slices.Equal(notNull, []string{"string"})
	}
	f.OneLine = f.Plain && !strings.Contains(f.Value, "\n")
	return f
}

func asJSON(value json.RawMessage) string { return review.Visible(indented(value)) }

func stringIn(value json.RawMessage) (text string, ok bool) {
	ok = bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil
	return text, ok
}

func choicesOf(in toolspec.Input) (choices []choice) {
	switch {
	case slices.Equal(in.Types, []string{"boolean"}):
		return []choice{{Value: "true", Label: "true"}, {Value: "false", Label: "false"}}
	case slices.Contains(in.Types, "array") || slices.Contains(in.Types, "object"):
		return nil
	}
	for _, value := range in.Enum {
		c := choice{Value: asJSON(value), Label: asJSON(value)}
		if text, _ := stringIn(value); text != "" {
			c.Label = text
		}
		choices = append(choices, c)
	}
	return choices
}
