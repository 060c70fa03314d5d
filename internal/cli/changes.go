package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func changesCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "List changes to the configuration, and the tools that they stranded",
		Long: `List changes to the team's configuration, the newest first: those that people
made, and those that came from listing an MCP server's tools again.

A stranded tool is one that is no longer offered. A held one is now marked as
reading, and waits for approval until the next apply. Where a listing rewrote a
tool, the old and the new text are shown.`,
		Example: `  spotlight changes
  spotlight changes --limit 0 --format json`,
		Args: cobra.NoArgs,
	}
	before := cmd.Flags().Int64("before", 0, "only changes older than the one with this `ID`")
	limit := cmd.Flags().Uint32("limit", api.DefaultChanges, "show at most `N` changes, or all for 0")
	return onWorkspace(cmd, env, func(inv *invocation) error {
		changes, more, err := readChanges(inv, *before, int(*limit))
		if err != nil {
			return err
		}
		if more {
			oldest := changes[len(changes)-1].ID
			hint := fmt.Sprintf("There are older changes; add --before %d, or --limit 0 for all.", oldest)
			defer note(inv.Err, dim, hint)
		}
		return show(inv, changes, func(s *screen) { drawChanges(s, changes) })
	})
}

// readChanges reads up to limit changes in pages. It asks for one more, to learn whether there are older ones.
func readChanges(inv *invocation, before int64, limit int) (changes []api.Change, more bool, err error) {
	for {
		size := api.MaxChanges
		if limit > 0 {
			size = min(size, limit+1-len(changes))
		}
		page, err := inv.Changes(inv.ctx, before, size)
		changes = append(changes, page...)
		switch {
		case limit > 0 && len(changes) > limit:
			return changes[:limit], true, nil
		case err != nil || len(page) < size:
			return changes, false, err
		}
		before = page[size-1].ID
	}
}

func drawChanges(s *screen, changes []api.Change) {
	if len(changes) == 0 {
		s.line("No changes.")
	}
	for _, c := range changes {
		when := s.paint(dim, localTime(c.At))
		subject := s.paint(bold, output.OneLine(c.Kind+" "+c.Key))
		action := output.OneLine(string(c.Action) + " by " + cmp.Or(c.By, "the workspace"))
		s.line(when + "  " + subject + "  " + action)
		drawChangeDetails(s, c)
	}
}

func drawChangeDetails(s *screen, c api.Change) {
	const most = 20
	d := c.Details
	if d.Note != "" {
		s.paragraph(2, dim, d.Note)
	}
	atStations, others := d.SplitStranded()
	for _, t := range atStations[:min(len(atStations), most)] {
		s.paragraph(2, red, "Stranded: "+t.Tool+", at "+someOf(t.Stations, most))
	}
	if more := len(atStations) - most; more > 0 {
		s.paragraph(2, red, fmt.Sprintf("Stranded: %d more at stations; --format json names them all", more))
	}
	drawNames := func(label string, shade colour, names []string) {
		if len(names) > 0 {
			s.paragraph(2, shade, label+": "+someOf(names, most))
		}
	}
	drawNames("Stranded, at no station", "", others)
	drawNames("Waiting until the next apply", yellow, d.Held)
	drawNames("No longer waiting", yellow, d.Freed)
	drawNames("New or changed condition", yellow, d.Conditioned)
	drawNames("Void calls", yellow, d.Voided)
	drawNames("Disconnected", red, d.Accounts())
	drawNames("Taken away", yellow, d.Taken)
	drawNames("Added", "", d.Added)
	drawNames("Changed", "", d.Changed)
	drawRewrites(s, d.Diff)
}

// drawRewrites shows how a listing changed tools, with the old and the new text on lines of their own.
func drawRewrites(s *screen, diff api.Diff) {
	shades := map[toolspec.Impact]colour{toolspec.Sensitive: red, toolspec.Breaking: yellow}
	for _, c := range diff.Changes {
		heading := visibleLine(c.Subject()) + ": " + output.ChangeHeading(c.Change, visibleLine)
		if c.Impact != toolspec.Minor {
			heading += " (" + string(c.Impact) + ")"
		}
		s.paragraph(4, shades[c.Impact], heading)
		if c.Old != "" {
			s.paragraph(6, dim, "was: "+visibleLine(c.Old))
		}
		if c.New != "" {
			s.paragraph(6, "", "now: "+visibleLine(c.New))
		}
	}
	for _, omitted := range diff.Omitted {
		s.paragraph(4, shades[omitted.Impact], "and "+visibleLine(omitted.String()))
	}
}
