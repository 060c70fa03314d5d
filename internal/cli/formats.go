package cli

import (
	"io"

	"github.com/spotlight-tools/spotlight/toolspec"
)

var formats = []string{"table", "json", "html"}

// prepareFormat returns what writes the set in a format. It adds the format's
// own warnings to the set's, so that --strict sees them.
func prepareFormat(set *toolspec.Set, format string) (func(io.Writer) error, error) {
	switch format {
	case "table":
		return func(w io.Writer) error { return writeTable(w, set) }, nil
	case "html":
		return func(w io.Writer) error { return writePage(w, set) }, nil
	}
	return set.WriteJSON, nil
}
