package graphql

import (
	"errors"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A corrector refuses the corrections that would need another document. The server
// checks the variables against the one that is sent, so no call could succeed.
type corrector struct{ source.AlwaysJSON }

func (corrector) Correct(c source.Correction) error {
	switch {
	case c.Placed():
		return errors.New("a GraphQL operation takes only the variables that it declares; " +
			"correct the schema, or write the operation under graphql.operations")
	case c.Optional && c.Was.Required:
		return errors.New("its GraphQL type is non-null, so the server refuses a call without it; " +
			"pin it with value, or correct the schema")
	case c.Input.Place.In == toolspec.InSelection && c.Input.Schema != c.Was.Schema:
		return errors.New("it chooses the fields of the answer, and takes no other schema")
	}
	return nil
}
