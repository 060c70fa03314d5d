package source

import (
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Corrector is a kind of source's part in correcting one [Draft], where a definition says that the source is wrong.
type Corrector interface {
	// InMediaType returns the draft with its body, if it has one, written in a media type.
	InMediaType(mediaType string) (*Draft, error)
	// CheckContentType says why the corrected draft's body cannot be sent under this header, if it cannot.
	CheckContentType(contentType string) error
	// TakesFiles reports whether an input at this location can be a file.
	TakesFiles(in toolspec.Location) bool
	// Correct makes the draft's binding agree with a corrected input, or says why the kind cannot send it.
	// It may change the input.
	Correct(c Correction) error
}

// AlwaysJSON gives a [Corrector] the methods of a kind whose every call is one JSON message.
type AlwaysJSON struct{}

var errAlwaysJSON = errors.New("its protocol sends every call as application/json")

// InMediaType refuses any choice.
func (AlwaysJSON) InMediaType(string) (*Draft, error) { return nil, errAlwaysJSON }

// CheckContentType takes the types that are JSON.
func (AlwaysJSON) CheckContentType(contentType string) error {
	if name := wire.Essence(contentType); !strings.HasSuffix(name, "/json") && !strings.HasSuffix(name, "+json") {
		return errAlwaysJSON
	}
	return nil
}

// TakesFiles takes none.
func (AlwaysJSON) TakesFiles(toolspec.Location) bool { return false }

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
