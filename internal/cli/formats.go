package cli

import (
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

var formats = []string{
	"table", "json", "html",
	string(dialect.MCP), string(dialect.OpenAI), string(dialect.OpenAIStrict), string(dialect.Anthropic), string(dialect.Gemini),
}

// formatUsage is the help for --format, in lines that fit beside the flag.
func formatUsage() string {
	return "the `FORMAT`: " + strings.Join(formats[:3], ", ") + ", or a model API's:\n" +
		strings.Join(formats[3:], ", ") + "\n(default: table on a terminal, otherwise json)"
}

// prepareFormat returns what writes the set in a format. It adds the format's
// own warnings to the set's, so that --strict sees them.
func prepareFormat(set *toolspec.Set, format string) (func(io.Writer) error, error) {
	switch format {
	case "table":
		return func(w io.Writer) error { return writeTable(w, set) }, nil
	case "html":
		return func(w io.Writer) error { return writePage(w, set) }, nil
	case "json":
		return set.WriteJSON, nil
	}
	list, err := dialect.New(set, dialect.Format(format))
	if err != nil {
		return nil, err
	}
	set.Warnings = append(set.Warnings, list.Warnings...)
	toolspec.SortWarnings(set.Warnings)
	return list.WriteJSON, nil
}
