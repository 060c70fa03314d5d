// Package output writes tool sets, and untrusted text, as the command and the provider both do.
package output

import (
	"io"

	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

// Formats lists the formats that [Prepare] takes.
func Formats() []string {
	formats := []string{"json", "html"}
	for _, format := range dialect.Formats() {
		formats = append(formats, string(format))
	}
	return formats
}

// Prepare returns a function that writes the set in a format. It adds the format's own
// warnings to the set's, so that a strict run sees them.
func Prepare(set *toolspec.Set, format string) (func(io.Writer) error, error) {
	switch format {
	case "html":
		return func(w io.Writer) error { return review.Write(w, set) }, nil
	case "json":
		return set.WriteJSON, nil
	}
	list, err := dialect.New(set, dialect.Format(format))
	if err != nil {
		return nil, err
	}
	for _, warning := range list.Warnings {
		if warning.Code == dialect.TooManyTools {
			warning.Message += `. --include and --exclude do the same, and "spotlight tools search" finds those for a task`
		}
		set.Warnings = append(set.Warnings, warning)
	}
	toolspec.SortWarnings(set.Warnings)
	return list.WriteJSON, nil
}
