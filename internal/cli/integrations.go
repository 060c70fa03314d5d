package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
)

func integrationsCommand(streams Streams) *cobra.Command {
	return group("integrations", "List, show and remove what has been applied", `  spotlight integrations show petstore`,
		onWorkspace(&cobra.Command{Use: "list", Short: "List integrations", Args: cobra.NoArgs}, streams, listIntegrations),
		onWorkspace(&cobra.Command{Use: "show ID", Short: "Show an integration's source, counts and warnings", Args: oneArgument("ID")}, streams, showIntegration),
		onWorkspace(&cobra.Command{Use: "remove ID", Short: "Remove an integration, and void its waiting calls", Args: oneArgument("ID")}, streams, removeIntegration))
}

func listIntegrations(v *view) error {
	all, err := v.Integrations(v.ctx)
	if err != nil {
		return err
	}
	return show(v, all, func(s *screen) {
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
			rows = append(rows, []string{i.Integration, i.Name, strconv.Itoa(i.Tools), strconv.Itoa(i.Waiting), clock(i.AppliedAt), remark})
		}
		s.grid([]string{"INTEGRATION", "NAME", "TOOLS", "WAIT", "APPLIED", ""}, rows)
	})
}

func showIntegration(v *view) error {
	i, err := v.Integration(v.ctx, v.args[0])
	if err != nil {
		return err
	}
	err = show(v, i, func(s *screen) {
		s.line(s.paint(bold, output.OneLine(i.Integration)))
		s.fact("Name", "", i.Name)
		s.fact("Source", "", i.Source)
		s.fact("Tools", "", tally(i))
		if d := i.Described; d != nil {
			s.fact("Read", "", fmt.Sprintf("%s, %s: %d left out, %d passed over", d.Kind, count(d.Operations, "operation", "operations"), d.LeftOut, d.PassedOver))
			s.fact("Problem", red, d.Problem)
		}
		s.fact("Hosts", "", strings.Join(i.Hosts, ", "))
		s.fact("Secrets", "", strings.Join(i.Secrets, ", "))
		s.fact("Applied", "", clock(i.AppliedAt)+" by "+i.AppliedBy)
	})
	if err != nil || v.asJSON {
		return err
	}
	return writeWarnings(v.Out, setOf(i), "")
}

func removeIntegration(v *view) error {
	removed, err := v.RemoveIntegration(v.ctx, v.args[0])
	if err != nil {
		return err
	}
	err = show(v, removed, func(s *screen) {
		s.paragraph(0, "", "Removed "+v.args[0]+" and its "+count(removed.Tools, "tool", "tools")+".")
		if voided := removed.Changes.Voided; len(voided) > 0 {
			s.paragraph(0, yellow, voidedNote(voided))
		}
	})
	return errors.Join(err, judgeRemoval(v.Err, removed.Unrevoked))
}
