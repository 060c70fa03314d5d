package cli

import (
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var formats = append([]string{"table"}, output.Formats()...)

// formatUsage is the help for --format, in lines that fit beside the flag.
func formatUsage() string {
	return "the `FORMAT`: " + strings.Join(formats[:3], ", ") + ", or a model API's:\n" +
		strings.Join(formats[3:], ", ") + "\n(default: table on a terminal, otherwise json)"
}

// prepareFormat is [output.Prepare], with the one format that is the command's own.
func prepareFormat(set *toolspec.Set, format string) (func(io.Writer) error, error) {
	if format == "table" {
		return func(w io.Writer) error { return writeTable(w, set) }, nil
	}
	return output.Prepare(set, format)
}
