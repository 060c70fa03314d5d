package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func rulesCommand(env Env) *cobra.Command {
	list := subcommand{
		use:   "list [INTEGRATION]",
		short: "List your rule for each tool that acts as you",
		args:  cobra.MaximumNArgs(1),
		run:   listRules,
	}
	set := subcommand{
		use:   "set TOOL allow|ask|block",
		short: "Set your rule for a tool",
		long: `Set your rule for a tool that acts with your own account. The stricter of yours
and the team's applies.

  allow  follow the team, which is the default
  ask    put each call to you first; no one else can approve it
  block  refuse each call`,
		args: cobra.ExactArgs(2),
		run:  setRule,
	}
	example := `  spotlight rules set acme.get-issue ask
  spotlight rules list acme`
	return group("rules", "Choose what tools may do with your own account", example, list.build(env), set.build(env))
}

func listRules(inv *invocation) error {
	rules, err := inv.Rules(inv.ctx, argumentOr(inv.args, ""))
	if err != nil {
		return err
	}
	return show(inv, rules, func(s *screen) { drawRules(s, rules...) })
}

func setRule(inv *invocation) error {
	tool, err := findTool(inv.ctx, inv.Client, "", inv.args[0])
	if err != nil {
		return err
	}
	rule, err := inv.SetRule(inv.ctx, tool.Tool.ID, approvaldefaults.Rule(strings.ToLower(inv.args[1])))
	if err != nil {
		return err
	}
	return show(inv, rule, func(s *screen) { drawRules(s, *rule) })
}

func drawRules(s *screen, rules ...api.Rule) {
	if len(rules) == 0 {
		s.paragraph(0, "", "No tool acts with your own account. "+
			"One does when its definition has connection.holder: requester.")
		return
	}
	var rows [][]string
	for _, r := range rules {
		teamRule := "runs"
		if r.TeamWaits {
			teamRule = "waits"
		}
		rows = append(rows, []string{r.Tool, teamRule, string(r.Rule)})
	}
	s.grid([]string{"TOOL", "TEAM", "YOU"}, rows)
}
