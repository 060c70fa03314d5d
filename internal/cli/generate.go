package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

type generateFlags struct {
	sourceFlags
	format, output string
	strict         bool
}

func generateCommand(env Env) *cobra.Command {
	var f generateFlags
	cmd := &cobra.Command{
		Use:   "generate SOURCE",
		Short: "Turn a description or a definition into tools",
		Long: `Turn a description or a definition into tools, and show which of them wait.

SOURCE is a file, a URL, or - for standard input. It holds a definition, an
OpenAPI or Swagger description, a GraphQL schema, a saved MCP list or a saved
tool set. With --kind, it can be a live GraphQL or MCP endpoint.

A PATTERN is a tool's name with *, or tag:, method: or path: and a pattern.
--include, --exclude, --allow-host and --header can be repeated.`,
		Example: `  spotlight generate openapi.yaml
  spotlight generate petstore.spotlight.yaml --strict -o tools.json
  spotlight generate github.json --include 'issues-*' --exclude method:DELETE
  spotlight generate https://api.example.com/openapi.json --header @auth.txt`,
		Args: oneArgument("SOURCE"),
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], env) }),
	}
	cmd.Flags().StringVar(&f.format, "format", "", formatUsage())
	cmd.Flags().StringVarP(&f.output, "output", "o", "",
		"replace this `FILE`, in one step;\na name that ends in .html gets the review page")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail, and write nothing, if there is a warning")
	cmd.Flags().BoolVar(&f.answers, "answers", false, "add a sketch of each tool's answer")
	f.register(cmd)
	completeFrom(cmd, "format", formats)
	return cmd
}

func (f *generateFlags) run(cmd *cobra.Command, location string, env Env) error {
	format, err := chooseFormat(cmp.Or(f.format, formatOfFile(f.output)), formats, f.output == "" && isTerminal(env.Out))
	if err != nil {
		return err
	}
	src, err := f.load(cmd.Context(), location, env)
	if err != nil {
		return err
	}
	set := src.set
	write, err := prepareFormat(set, format)
	if err != nil {
		return err
	}
	refused := f.strict && len(set.Warnings) > 0
	if !refused {
		if err := writeTo(f.output, env.Out, write); err != nil {
			return err
		}
	}
	// The warnings come after the table, so that it does not scroll them away.
	var from *bareSource
	if src.Bare {
		from = &bareSource{location: location, overlays: f.overlays}
	}
	if err := writeWarnings(env.Err, set, from); err != nil || !refused {
		return err
	}
	return fmt.Errorf("%s under --strict, so nothing was written", count(len(set.Warnings), "warning", "warnings"))
}

// formatOfFile returns the format that a file's name asks for, or "".
func formatOfFile(name string) string {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".html", ".htm":
		return "html"
	}
	return ""
}
