package web

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/review"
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

	Changed, LeftOut bool
	Error            string
}

type choice struct{ Value, Label string }

// Rows is the height of the field, where a browser does not fit it to its text.
func (f *field) Rows() int { return 1 + strings.Count(f.Value, "\n") + len(f.Value)/40 }

// fieldsOf keeps the schema's order.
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
	if f.Fixed = in.File || len(value) > longestShown; f.Fixed {
		f.Value = "See the request."
		return f
	}
	f.Value = asJSON(value)
	if f.Choices = choicesOf(in); f.Choices != nil {
		if !slices.ContainsFunc(f.Choices, func(c choice) bool { return c.Value == f.Value }) {
			f.Choices = slices.Insert(f.Choices, 0, choice{f.Value, f.Value})
		}
		return f
	}
	// A string stays JSON if a browser would hide or rewrite any of it.
	if text, isString := stringIn(value); isString && review.Visible(text) == text && !strings.Contains(text, "\r") {
		f.Value, f.Plain = text, true
	} else if !f.Given {
		f.Plain = slices.Equal(slices.DeleteFunc(slices.Clone(in.Types), func(t string) bool { return t == "null" }), []string{"string"})
	}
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
		return []choice{{"true", "true"}, {"false", "false"}}
	case slices.Contains(in.Types, "array") || slices.Contains(in.Types, "object"):
		return nil
	}
	for _, value := range in.Enum {
		c := choice{asJSON(value), asJSON(value)}
		if text, _ := stringIn(value); text != "" {
			c.Label = text
		}
		choices = append(choices, c)
	}
	return choices
}

// read takes what a person typed into the fields, and returns it as changes. An
// input that they did not touch is not among those, so it is sent byte for byte.
func (c *card) read(form url.Values) (approval api.Approval, err error) {
	var changes api.Object
	var problems []string
	for _, f := range slices.Concat(c.Given, c.Others) {
		typed := strings.ReplaceAll(form.Get("input."+f.Name), "\r\n", "\n") // as a browser sends every line break
		if f.Changed = form.Has("input."+f.Name) && typed != f.Value && !f.Fixed; f.Changed {
			f.Value = typed
		}
		f.LeftOut = f.Given && form.Has("without."+f.Name)
		if f.LeftOut || f.Given && f.Changed { // so that an object is replaced, where it would be merged
			approval.Without = append(approval.Without, f.Name)
		}
		switch {
		case f.LeftOut || !f.Changed:
		case f.Plain:
			changes = append(changes, api.Member{Name: f.Name, Value: api.Quote(typed)})
		case json.Valid([]byte(typed)):
			changes = append(changes, api.Member{Name: f.Name, Value: json.RawMessage(strings.TrimSpace(typed))})
		default:
			problems = append(problems, f.Name+": write it as JSON, such as "+string(f.Example()))
		}
	}
	// An input that the form has and the card lacks would be dropped without a word.
	for key, values := range form {
		name, isInput := strings.CutPrefix(key, "input.")
		if isInput && values[0] != "" && c.field(name+":") == nil {
			problems = append(problems, "the tool has no input named "+name)
		}
	}
	if len(problems) > 0 {
		return approval, api.Errorf(api.Misfit, "%s", strings.Join(problems, "; "))
	}
	approval.Changes = changes.JSON()
	return approval, nil
}

// field returns the one whose name starts a problem, such as "tags.0: expected string".
func (c *card) field(problem string) (found *field) {
	for _, f := range slices.Concat(c.Given, c.Others) {
		named := strings.HasPrefix(problem, f.Name+":") || strings.HasPrefix(problem, f.Name+".")
		if named && (found == nil || len(f.Name) > len(found.Name)) {
			found = f
		}
	}
	return found
}

// blame puts each part of a problem beside its input, and the rest on the card.
func (c *card) blame(problem *api.Problem) {
	var rest []string
	for part := range strings.SplitSeq(problem.Detail, "; ") {
		if f := c.field(part); f != nil && problem.Code == api.Misfit {
			f.Error = strings.TrimPrefix(f.Error+"; "+strings.TrimPrefix(part, f.Name+": "), "; ")
		} else {
			rest = append(rest, part)
		}
	}
	c.Error = "Nothing was sent. Correct the marked inputs."
	if problem.Code == api.Internal { // which may have come after the call was sent
		c.Error = problem.Detail
	} else if len(rest) > 0 {
		c.Error = "Nothing was sent: " + strings.Join(rest, "; ")
	}
}

// Added reports whether a person has typed into any of Others.
func (c *card) Added() bool {
	return slices.ContainsFunc(c.Others, func(f *field) bool { return f.Changed || f.Error != "" })
}

// Stale reports whether the request that is shown lacks a person's changes.
func (c *card) Stale() bool {
	return !c.Previewed && slices.ContainsFunc(slices.Concat(c.Given, c.Others), func(f *field) bool { return f.Changed || f.LeftOut })
}
