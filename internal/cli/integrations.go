package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
)

func integrationsCommand(env Env) *cobra.Command {
	list := subcommand{use: "list", short: "List integrations", args: cobra.NoArgs, run: listIntegrations}
	show := subcommand{
		use:   "show ID",
		short: "Show an integration's source, counts and warnings",
		args:  oneArgument("ID"),
		run:   showIntegration,
	}
	remove := subcommand{
		use:   "remove ID",
		short: "Remove an integration, and void its waiting calls",
		args:  oneArgument("ID"),
		run:   removeIntegration,
	}
	example := `  spotlight integrations show petstore`
	return group("integrations", "List, show and remove what has been applied", example,
		list.build(env), show.build(env), remove.build(env))
}

func listIntegrations(inv *invocation) error {
	all, err := inv.Integrations(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, all, func(s *screen) {
		if len(all) == 0 {
			s.line(nothingApplied)
			return
		}
		var rows [][]string
		for _, i := range all {
			remark := ""
			if i.Described != nil && i.Described.Problem != "" {
				remark = "the last read failed"
			} else if len(i.Warnings) > 0 {
				remark = count(len(i.Warnings), "warning", "warnings")
			}
			rows = append(rows, []string{
				i.Integration, i.Name, strconv.Itoa(i.Tools), strconv.Itoa(i.Waiting), localTime(i.AppliedAt), remark,
			})
		}
		s.grid([]string{"INTEGRATION", "NAME", "TOOLS", "WAIT", "APPLIED", ""}, rows)
	})
}

func showIntegration(inv *invocation) error {
	i, err := inv.Integration(inv.ctx, inv.args[0])
	if err != nil {
		return err
	}
	err = show(inv, i, func(s *screen) {
		s.line(s.paint(bold, output.OneLine(i.Integration)))
		s.fact("Name", "", i.Name)
		s.fact("Source", "", i.Source)
		s.fact("Tools", "", toolCounts(i.Tools, i.Waiting))
		if d := i.Described; d != nil {
			s.fact("Read", "", fmt.Sprintf("%s, %s: %d left out, %d passed over",
				d.Kind, count(d.Operations, "operation", "operations"), d.LeftOut, d.PassedOver))
			s.fact("Problem", red, d.Problem)
		}
		s.fact("Hosts", "", strings.Join(i.Hosts, ", "))
		s.fact("Secrets", "", strings.Join(i.Secrets, ", "))
		s.fact("Applied", "", localTime(i.AppliedAt)+" by "+i.AppliedBy)
	})
	if err != nil || inv.asJSON {
		return err
	}
	return writeWarnings(inv.Out, setOf(i), nil)
}

func removeIntegration(inv *invocation) error {
	removed, err := inv.RemoveIntegration(inv.ctx, inv.args[0])
	if err != nil {
		return err
	}
	err = show(inv, removed, func(s *screen) {
		s.paragraph(0, "", "Removed "+inv.args[0]+" and its "+count(removed.Tools, "tool", "tools")+".")
		drawBreaks(s, inv.args[0], removed.Breaks)
		if voided := removed.Changes.Voided; len(voided) > 0 {
			s.paragraph(0, yellow, voidedNote(voided))
		}
	})
	return errors.Join(err, checkRevoked(inv.Err, removed.Unrevoked))
}
