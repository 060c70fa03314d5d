package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/toolspec"
)

var toolsFormats = []string{"table", "json"}

// A catalogue is the tools of one or more integrations.
type catalogue []*toolspec.Set

func (c catalogue) tools() []toolspec.Tool {
	var tools []toolspec.Tool
	for _, set := range c {
		tools = append(tools, set.Tools...)
	}
	return tools
}

// explainGaps says why a list may be shorter than its reader expects.
func (c catalogue) explainGaps(w io.Writer) {
	s := newScreen(w)
	for _, set := range c {
		for _, warning := range set.Warnings {
			if warning.Code == toolspec.Unmatched || warning.Code == toolspec.NoOperations {
				s.paragraph(0, yellow, string(warning.Code)+": "+warning.Message)
			}
		}
		if d := set.Described; d != nil && d.PassedOver > 0 {
			operations := count(d.PassedOver, "operation", "operations")
			s.paragraph(0, yellow, operations+" of "+set.Integration+" passed over; spotlight generate says why.")
		}
	}
	_ = s.flush() // there is nowhere left to report it
}

func toolsCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List, search and describe tools",
		Long:  "List, search and describe the workspace's tools or, with --from, those of any source.",
		Example: `  spotlight tools list --integration petstore
  spotlight tools search remove a pet
  spotlight tools describe delete-pet --from openapi.yaml`,
		RunE: needsCommand,
	}
	cmd.AddCommand(listCommand(env), searchCommand(env), describeCommand(env), suggestCommand(env))
	return cmd
}

// A showTools prints what a tools command was asked for.
type showTools func(c catalogue, args []string, asJSON bool) error

// browsing gives cmd the flags of a source and a format, and runs show on the tools.
func browsing(cmd *cobra.Command, source *toolSource, env Env, show showTools) *cobra.Command {
	asked := formatFlag(cmd)
	source.register(cmd)
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, args []string) error {
		format, err := chooseFormat(*asked, toolsFormats, isTerminal(env.Out))
		if err != nil {
			return err
		}
		sets, err := source.sets(cmd, args, env)
		if err != nil {
			return err
		}
		return show(sets, args, format == "json")
	})
	return cmd
}

func listCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List tools, and which of them wait",
		Example: `  spotlight tools list --from github.json --include 'issues-*'`,
		Args:    cobra.NoArgs,
	}
	return browsing(cmd, &toolSource{}, env, func(c catalogue, _ []string, asJSON bool) error {
		defer c.explainGaps(env.Err)
		if asJSON {
			tools := c.tools()
			listed := []listedTool{}
			for i := range tools {
				listed = append(listed, listing(&tools[i]))
			}
			return writeIndented(env.Out, listed)
		}
		for i, set := range c {
			if i > 0 {
				_, _ = fmt.Fprintln(env.Out) // the table's own writes report a failure
			}
			if err := writeTable(env.Out, set); err != nil {
				return err
			}
		}
		return nil
	})
}

// A listedTool is enough to choose a tool by.
type listedTool struct {
	ID          string             `json:"id"`
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Route       string             `json:"route"`
	ReadOnly    bool               `json:"readOnly"`
	Approval    *toolspec.Approval `json:"approval,omitzero"`
	Deprecated  bool               `json:"deprecated,omitzero"`
	Tags        []string           `json:"tags,omitempty"`
}

func listing(t *toolspec.Tool) listedTool {
	return listedTool{
		ID:          t.ID,
		Name:        t.Name,
		Description: t.Description,
		Route:       t.Address().Operation,
		ReadOnly:    t.ReadOnly,
		Approval:    t.Approval,
		Deprecated:  t.Deprecated,
		Tags:        t.Tags,
	}
}

func writeIndented[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}
