package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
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

func searchCommand(env Env) *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find tools by what they do",
		Long: `Find tools by what they do, the best match first.

Search looks at names, descriptions, paths and tags. It allows for plurals, word
order, a typo in a word, and everyday verbs such as remove for delete.`,
		Example: `  spotlight tools search open a pull request --from github.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if strings.TrimSpace(strings.Join(args, "")) == "" {
				return errors.New("give the WORDS to search for")
			}
			return nil
		},
	}
	cmd.Flags().UintVar(&limit, "limit", 10, "show at most `N` tools, or all for 0")
	source := &toolSource{limit: &limit}
	return browsing(cmd, source, env, func(c catalogue, args []string, asJSON bool) error {
		query := strings.Join(args, " ")
		if source.found == nil {
			tools := c.tools()
			most := int(min(limit, uint(len(tools))))
			source.found = &api.Found{Tools: toolspec.NewIndex(tools).Search(query, most), Among: len(tools)}
		}
		found := source.found.Tools
		if len(found) == 0 {
			s := newScreen(env.Err)
			among := count(source.found.Among, "tool", "tools")
			s.paragraph(0, "", fmt.Sprintf("Nothing matches %q among %s.", query, among))
			if err := s.flush(); err != nil {
				return err
			}
		}
		if !asJSON {
			return writeFound(env.Out, found)
		}
		listed := []listedTool{}
		for _, t := range found {
			listed = append(listed, listing(t))
		}
		return writeIndented(env.Out, listed)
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

func writeFound(w io.Writer, found []*toolspec.Tool) error {
	s := newScreen(w)
	for _, t := range found {
		s.line(waitsLabel(s, t) + s.paint(bold, output.OneLine(t.ID)))
		summary, _, _ := strings.Cut(t.Description, "\n")
		lines := wrap(output.OneLine(summary), s.width-waitsColumn-2, ' ')
		if len(lines) > 2 {
			lines = []string{lines[0], lines[1] + " …"}
		}
		for _, line := range lines {
			s.line(pad("", waitsColumn) + line)
		}
	}
	return s.flush()
}
