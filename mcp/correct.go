package mcp

import (
	"errors"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A corrector keeps a tool's binding in step with a definition's corrections.
type corrector struct {
	source.AlwaysJSON
	binding *toolspec.MCP
}

func (r corrector) Correct(c source.Correction) error {
	place := &c.Input.Place
	if place.In == toolspec.InBody { // The arguments are all that a call's body holds.
		place.In = toolspec.InMCPArgument
	}
	switch {
	case c.Placed() && place.In != toolspec.InMCPArgument:
		return errors.New("an MCP tool takes only arguments, so write in: argument")
	case place.In == toolspec.InMCPOthers && !c.Input.Schema.IsObject():
		return errors.New("it holds arguments by name, so its schema needs type: object")
	}
	r.binding.Rule = c.Relax(r.binding.Rule, toolspec.InMCPArgument)
	return nil
}
