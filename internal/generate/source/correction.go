package source

import (
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Corrector is a kind of source's part in correcting one [Draft], where a definition says that the source is wrong.
type Corrector interface {
	// TakesFiles reports whether an input at this location can be a file.
	TakesFiles(in toolspec.Location) bool
	// Correct makes the draft's binding agree with a corrected input, or says why the kind cannot send it.
	// It may change the input.
	Correct(c Correction) error
}

// Correction is what a definition changed in one input.
type Correction struct {
	// Input is the input as it is now.
	Input *Input
	// Was is the input as the source gave it. It is the zero Input for a new one.
	Was Input
	// Optional says that the definition calls the input optional, which even
	// one that only a rule of the binding asks for may need.
	Optional bool
}

// Placed reports whether the definition chose where the input goes, by adding or moving it.
func (c Correction) Placed() bool { return c.Input.Place.In != c.Was.Place.In }

// Relax returns a binding's rule, which covers the inputs of one location, without what the correction overrules.
func (c Correction) Relax(rule []byte, covers toolspec.Location) []byte {
	covered := c.Input.Place.In == covers || c.Was.Place.In == covers
	if !covered || !c.Optional && !c.Placed() && c.Input.Schema == c.Was.Schema {
		return rule
	}
	return schema.Relaxed(rule, c.Input.Place.Name, c.Optional || c.Input.Place.In != covers)
}
