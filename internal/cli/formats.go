package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var formats = append([]string{"table"}, output.Formats()...)

const defaultFormatHelp = "(default: table on a terminal, otherwise json)"

// formatUsage is the help for --format, in lines that fit beside the flag.
func formatUsage() string {
	const width = 50
	ofModels := wrap(strings.Join(formats[3:], ", "), width, ' ')
	return "the `FORMAT`: " + strings.Join(formats[:3], ", ") + ", or a model API's:\n" +
		strings.Join(ofModels, "\n") + "\n" + defaultFormatHelp
}

// prepareFormat is [output.Prepare], with the one format that is the command's own.
func prepareFormat(set *toolspec.Set, format string) (func(io.Writer) error, error) {
	if format == "table" {
		return func(w io.Writer) error { return writeTable(w, set) }, nil
	}
	return output.Prepare(set, format)
}

func formatFlag(cmd *cobra.Command) *string {
	format := cmd.Flags().String("format", "", "the `FORMAT`: table or json\n"+defaultFormatHelp)
	completeFrom(cmd, "format", toolsFormats)
	return format
}

// chooseFormat returns the format that was asked for, or else the one that suits the reader.
func chooseFormat(asked string, known []string, toPerson bool) (string, error) {
	switch {
	case slices.Contains(known, asked):
		return asked, nil
	case asked != "":
		return "", usageError("--format must be one of %s, not %q", strings.Join(known, ", "), asked)
	case toPerson:
		return "table", nil
	}
	return "json", nil
}
