package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func rulesCommand(streams Streams) *cobra.Command {
	return group("rules", "Choose what tools may do with your own account", `  spotlight rules set acme.get-issue ask
  spotlight rules list acme`,
		onWorkspace(&cobra.Command{Use: "list [INTEGRATION]", Short: "List your rule for each tool that acts as you", Args: cobra.MaximumNArgs(1)}, streams, listRules),
		onWorkspace(&cobra.Command{
			Use: "set TOOL allow|ask|block", Short: "Set your rule for a tool", Args: cobra.ExactArgs(2),
			Long: `Set your rule for a tool that acts with your own account. The stricter of yours
and the team's applies.

  allow  follow the team, which is the default
  ask    put each call to you first; no one else can approve it
  block  refuse each call`,
		}, streams, setRule))
}

func listRules(v *view) error {
	rules, err := v.Rules(v.ctx, append(v.args, "")[0])
	if err != nil {
		return err
	}
	return show(v, rules, func(s *screen) { drawRules(s, rules...) })
}

func setRule(v *view) error {
	tool, err := findTool(v.ctx, v.Client, "", v.args[0])
	if err != nil {
		return err
	}
	rule, err := v.SetRule(v.ctx, tool.Tool.ID, approvaldefaults.Rule(strings.ToLower(v.args[1])))
	if err != nil {
		return err
	}
	return show(v, rule, func(s *screen) { drawRules(s, *rule) })
}

func drawRules(s *screen, rules ...api.Rule) {
	if len(rules) == 0 {
		s.paragraph(0, "", "No tool acts with your own account. One does when its definition has connection.holder: requester.")
		return
	}
	var rows [][]string
	for _, r := range rules {
		rows = append(rows, []string{r.Tool, map[bool]string{false: "runs", true: "waits"}[r.TeamWaits], string(r.Rule)})
	}
	s.grid([]string{"TOOL", "TEAM", "YOU"}, rows)
}
