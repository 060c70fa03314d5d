package openapi

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file completes the requests of tools that a definition has corrected.

// fillOmittedPathInputs gives an empty value to each optional variable of the path that the call leaves out.
func (b *builder) fillOmittedPathInputs() {
	for input, place := range b.tool.HTTP.Inputs {
		if place.In == toolspec.InPath && place.AllowEmpty && b.path[place.Name].In == "" {
			empty, _ := wire.Parse(input, []byte(`""`)) // It is JSON.
			b.path[place.Name] = value{Place: place, input: input, node: empty}
		}
	}
}

// joinWholeBody turns a whole body into fields, where a definition has added others beside it.
// A name cannot be in both, or the body could overrule a pin.
func (b *builder) joinWholeBody() error {
	whole := b.whole
	if b.fields == nil || whole.node.Kind() == document.Missing {
		return nil
	}
	if whole.node.Kind() != document.Object {
		return wire.InvalidInput(whole.input, "must be an object, since %s is one of its fields", b.fields[0].input)
	}
	added := slices.Clone(b.fields)
	for name, n := range whole.node.Members() {
		if slices.ContainsFunc(added, func(f value) bool { return strings.EqualFold(f.Name, name) }) {
			return wire.InvalidInput(whole.input,
				"%q is an input of its own, and cannot be given here too", validate.ClipName(name))
		}
		place := toolspec.Place{In: toolspec.InBody, Name: name}
		b.fields = append(b.fields, value{Place: place, input: whole.input, node: n})
	}
	b.whole.node = document.Node{}
	return nil
}
