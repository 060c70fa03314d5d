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

func searchCommand(env Env) *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find tools by what they do",
		Long: `Find tools by what they do, the best match first. WORDS can be a few words, a
question or a whole task. A tool that gives the id which a match needs follows it.

Search looks at names, descriptions, paths, tags, keywords and inputs. It allows for
plurals, word order, a typo in a word, and everyday verbs such as remove for delete.`,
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
	source.answers = true // A workspace searches answers too.
	return browsing(cmd, source, env, func(c catalogue, args []string, asJSON bool) error {
		query := strings.Join(args, " ")
		found := source.found
		if found == nil {
			found = c.search(query, limit)
		}
		if err := explainFound(env.Err, query, found); err != nil {
			return err
		}
		if asJSON {
			return writeFoundJSON(env.Out, &found.Results)
		}
		return writeFound(env.Out, &found.Results)
	})
}

func (c catalogue) search(query string, limit uint) *api.Found {
	tools := c.tools()
	var passedOver []toolspec.PassedOver
	for _, set := range c {
		passedOver = append(passedOver, set.PassedOver()...)
	}
	most := int(min(limit, uint(len(tools))))
	return &api.Found{Results: *toolspec.NewIndex(tools, passedOver...).Find(query, most), Among: len(tools)}
}

// explainFound says why the results may not hold what was asked for.
func explainFound(w io.Writer, query string, found *api.Found) error {
	s := newScreen(w)
	switch {
	case found.PassedOver != nil:
		s.paragraph(0, yellow, found.PassedOver.String())
	case len(found.Tools) == 0:
		s.paragraph(0, "", fmt.Sprintf("Nothing matches %q among %s.", query, count(found.Among, "tool", "tools")))
	}
	return s.flush()
}

// A foundTool is a listed tool with one sentence of its description.
type foundTool struct {
	listedTool
	// Gives names the inputs of other results whose ids it gives.
	Gives []string `json:"gives,omitempty"`
}

// writeFoundJSON writes no spaces, since a model pays for each.
func writeFoundJSON(w io.Writer, found *toolspec.Results) error {
	listed := []foundTool{}
	for _, t := range found.Tools {
		entry := foundTool{listedTool: listing(t), Gives: found.Gives[t.ID]}
		entry.Description = t.Summary()
		listed = append(listed, entry)
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(listed)
}

func writeFound(w io.Writer, found *toolspec.Results) error {
	s := newScreen(w)
	for _, t := range found.Tools {
		s.line(waitsLabel(s, t) + s.paint(bold, output.OneLine(t.ID)))
		route := t.Address().Operation
		if inputs := found.Gives[t.ID]; len(inputs) > 0 {
			route += " (gives " + strings.Join(inputs, ", ") + ")"
		}
		s.paragraph(waitsColumn, dim, route)
		lines := wrap(output.OneLine(t.Summary()), s.width-waitsColumn-2, ' ')
		if len(lines) > 2 {
			lines = []string{lines[0], lines[1] + " …"}
		}
		for _, line := range lines {
			s.line(pad("", waitsColumn) + line)
		}
	}
	return s.flush()
}
