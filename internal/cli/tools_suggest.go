package cli

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func suggestCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print approval lines for writes that look like reads",
		Long: `Print approval lines for the tools that wait though they seem only to search,
filter or count, each with its evidence. Nothing is changed: read the lines, and
paste those that you agree with under tools in the definition.`,
		Example: `  spotlight tools suggest --from jira.json
  spotlight tools suggest --integration jira --format json`,
		Args: cobra.NoArgs,
	}
	source := &toolSource{}
	source.register(cmd)
	formats := []string{"yaml", "json"}
	asked := cmd.Flags().String("format", "yaml", "the `FORMAT`: yaml or json")
	completeFrom(cmd, "format", formats)
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, args []string) error {
		format, err := chooseFormat(*asked, formats, false)
		if err != nil {
			return err
		}
		sets, err := source.sets(cmd, args, env)
		if err != nil {
			return err
		}
		defer sets.explainGaps(env.Err)
		all := []suggestion{}
		for _, set := range sets {
			found := suggestionsFor(set)
			all = append(all, found...)
			if format == "yaml" {
				if err := writeSuggestions(env.Out, set, found); err != nil {
					return err
				}
			}
		}
		if format == "json" {
			return writeIndented(env.Out, all)
		}
		return nil
	})
	return cmd
}

// A suggestion is a tool that waits, and looks like a read.
type suggestion struct {
	ID string `json:"id"`
	// Key names the tool, and no other, under tools.approval.
	Key      string   `json:"key"`
	Route    string   `json:"route"`
	Evidence []string `json:"evidence"`
}

func suggestionsFor(set *toolspec.Set) (found []suggestion) {
	index := naming.Index{Candidates: make([]naming.Candidate, len(set.Tools))}
	for i := range set.Tools {
		t := &set.Tools[i]
		method, _ := t.Route()
		index.Candidates[i].Subject = naming.Subject{ID: t.Name, Method: method, Path: t.HTTPPath()}
	}
	for i := range set.Tools {
		t := &set.Tools[i]
		if !waitsByDefault(set, t) {
			continue
		}
		write := approvaldefaults.Write{Name: t.Name, Path: t.HTTPPath(), Description: t.Description}
		evidence := approvaldefaults.LooksLikeARead(write)
		if evidence == nil {
			continue
		}
		key := t.Name
		if index.Counted(i) != nil { // Such a name frees nothing, since it may move to another operation.
			key = index.Candidates[i].Route()
		}
		found = append(found, suggestion{ID: t.ID, Key: key, Route: t.Address().Operation, Evidence: evidence})
	}
	return found
}

// waitsByDefault reports whether a tool waits only because its source has no way to say that it reads. Of HTTP's
// methods only POST is used so, and GraphQL's authors can choose a query. A definition's own reason stands.
func waitsByDefault(set *toolspec.Set, t *toolspec.Tool) bool {
	if t.Approval.Reason() != approvaldefaults.DefaultReason(set.Name) || t.Approval.Conditional() {
		return false
	}
	isPost := t.HTTP != nil && t.HTTP.Method == http.MethodPost
	return isPost || t.MCP != nil && !t.ReadOnly && !saysItChanges(t.MCP.Annotations)
}

// saysItChanges reports whether an MCP server has stated that its tool is a write.
func saysItChanges(hints toolspec.MCPAnnotations) bool {
	return hints.Destructive != nil && *hints.Destructive
}

// writeSuggestions writes YAML, in which all that the source wrote stays inside a comment or a key.
func writeSuggestions(w io.Writer, set *toolspec.Set, found []suggestion) error {
	waiting := 0
	for i := range set.Tools {
		if set.Tools[i].Approval != nil {
			waiting++
		}
	}
	s := newScreen(w)
	comment := func(indent, text string) { s.line(indent + s.paint(dim, "# "+visibleLine(text))) }
	comment("", set.Integration+": of "+count(waiting, "tool that waits", "tools that wait")+", "+
		count(len(found), "looks like a read", "look like reads")+".")
	if len(found) > 0 {
		comment("", "Nothing has been freed. Check each line, and paste it under tools in the definition.")
		s.line("approval:")
	}
	for _, one := range found {
		comment("  ", one.Route+": "+strings.Join(one.Evidence, "; "))
		s.line("  " + yamlKey(one.Key) + ": false")
	}
	return s.flush()
}

// yamlKey quotes a route, or any other key that is not a plain name.
func yamlKey(key string) string {
	if naming.Kebab(key) == key {
		return key
	}
	return strconv.QuoteToASCII(key)
}
