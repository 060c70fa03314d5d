package web

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// The names of a field's controls are these, followed by the input's name.
const (
	valuePrefix   = "input."
	withoutPrefix = "without."
	linesPrefix   = "lines."
)

var (
	errMasked = errors.New(redact.Mask + " stands for a hidden value, and would be sent as those eight characters. " +
		"Type the value in its place, or undo your change to this input")
	errNewLine = errors.New("this was one line, and now has a line break. Take it out, or tick the box to send it")
	// errFields says that each problem is beside its field already.
	errFields = api.Errorf(api.InvalidInput, "correct the marked inputs")
)

// read puts what a person typed into the card's fields, and returns it as changes. An
// input that they did not touch is not among those, so it is sent byte for byte.
func (c *card) read(form url.Values) (api.Approval, error) {
	var approval api.Approval
	var changes api.Object
	var problem error
	for _, f := range c.fields() {
		f.fill(form)
		// A changed input is taken out first, so that an object is replaced and not merged.
		if f.LeftOut || f.Given && f.Changed {
			approval.Without = append(approval.Without, f.Name)
		}
		if f.LeftOut || !f.Changed {
			continue
		}
		value, err := f.parse(c.inputSchema)
		if err != nil {
			f.Error = err.Error()
			problem = errFields
			continue
		}
		changes = append(changes, api.Member{Name: f.Name, Value: value})
	}
	// An input that the form has and the card lacks would be dropped without a word.
	for key, values := range form {
		name, isInput := strings.CutPrefix(key, valuePrefix)
		if isInput && values[0] != "" && c.field(name) == nil {
			problem = api.Errorf(api.InvalidInput, "the tool has no input named %s", name)
		}
	}
	approval.Changes = changes.JSON()
	return approval, problem
}

// fill takes the field's own part of a form.
func (f *field) fill(form url.Values) {
	f.LeftOut = f.Given && form.Has(withoutPrefix+f.Name)
	f.KeepsLines = form.Has(linesPrefix + f.Name)
	if f.Fixed || !form.Has(valuePrefix+f.Name) {
		return
	}
	// A browser sends every line break as CR LF.
	typed := strings.ReplaceAll(form.Get(valuePrefix+f.Name), "\r\n", "\n")
	f.Changed = typed != f.Value
	f.Value = typed
}

// parse returns a changed field's value, unless it is likely to be other than what the person meant.
func (f *field) parse(inputSchema json.RawMessage) (json.RawMessage, error) {
	if strings.Contains(f.Value, redact.Mask) {
		return nil, errMasked
	}
	if f.GainedLines() && !f.KeepsLines {
		return nil, errNewLine
	}
	if f.Plain {
		return api.Quote(f.Value), nil
	}
	if err := f.checkJSON(); err != nil {
		return nil, err
	}
	value := json.RawMessage(strings.TrimSpace(f.Value))
	return value, checkIntegers(inputSchema, f.Name, value)
}

// edits returns the part of a form from which read would make the card's changes again.
func (c *card) edits() url.Values {
	form := url.Values{}
	for _, f := range c.fields() {
		if f.Changed {
			form.Set(valuePrefix+f.Name, f.Value)
		}
		if f.Changed && f.KeepsLines {
			form.Set(linesPrefix+f.Name, "on")
		}
		if f.LeftOut {
			form.Set(withoutPrefix+f.Name, "on")
		}
	}
	return form
}

func (c *card) fields() []*field { return slices.Concat(c.Given, c.Others) }

// field returns the field of the input with that name, or nil.
func (c *card) field(name string) *field {
	for _, f := range c.fields() {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// showError puts each problem with an input beside that input's field, and anything else on the card.
func (c *card) showError(err error) {
	c.Error = "Nothing was sent. Correct the marked inputs."
	if errors.Is(err, errFields) {
		return
	}
	problem := api.AsProblem(err)
	if problem.Code == api.Internal { // such an error may have come after the call was sent
		c.Error = problem.Detail
		return
	}
	if len(problem.Inputs) == 0 {
		c.Error = "Nothing was sent: " + problem.Detail
		return
	}
	var unplaced []string
	for _, input := range problem.Inputs {
		var f *field
		if len(input.Path) > 0 {
			f = c.field(input.Path[0])
		}
		if f == nil {
			unplaced = append(unplaced, input.String())
		} else {
			f.addProblem(input)
		}
	}
	if len(unplaced) > 0 {
		c.Error = "Nothing was sent: " + strings.Join(unplaced, "; ")
	}
}

// addProblem adds to the field's error. It shows the path only of a problem that lies inside the field's value.
func (f *field) addProblem(problem diagnostic.Diagnostic) {
	if len(problem.Path) == 1 {
		problem.Path = nil
	}
	if f.Error != "" {
		f.Error += "; "
	}
	f.Error += problem.String()
}

// Added reports whether a person has typed into any of Others.
func (c *card) Added() bool {
	return slices.ContainsFunc(c.Others, func(f *field) bool { return f.Changed || f.Error != "" })
}

// Edited reports whether a person has changed, added or left out any input.
func (c *card) Edited() bool {
	return slices.ContainsFunc(c.fields(), func(f *field) bool { return f.Changed || f.LeftOut })
}

// Stale reports whether the request that is shown lacks a person's changes.
func (c *card) Stale() bool { return c.Edited() && !c.Previewed }
