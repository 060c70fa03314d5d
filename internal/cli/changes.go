package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func changesCommand(streams Streams) *cobra.Command {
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
	return onWorkspace(cmd, streams, func(v *view) error {
		changes, more, err := readChanges(v, *before, int(*limit))
		if err != nil {
			return err
		}
		if more {
			defer note(v.Err, dim, fmt.Sprintf("There are older changes; add --before %d, or --limit 0 for all.", changes[len(changes)-1].ID))
		}
		return show(v, changes, func(s *screen) { drawChanges(s, changes) })
	})
}

// readChanges asks for page after page, and one change more to learn whether there are older ones.
func readChanges(v *view, before int64, limit int) (changes []api.Change, more bool, err error) {
	for {
		size := api.MaxChanges
		if limit > 0 {
			size = min(size, limit+1-len(changes))
		}
		page, err := v.Changes(v.ctx, before, size)
		switch changes = append(changes, page...); {
		case limit > 0 && len(changes) > limit:
			return changes[:limit], true, nil
		case err != nil || len(page) < size:
			return changes, false, err
		}
		before = page[size-1].ID
	}
}

func drawChanges(s *screen, changes []api.Change) {
	const most = 20
	if len(changes) == 0 {
		s.line("No changes.")
	}
	for _, c := range changes {
		s.line(strings.Join([]string{s.paint(dim, clock(c.At)), s.paint(bold, output.OneLine(c.Kind+" "+c.Key)), output.OneLine(string(c.Action) + " by " + cmp.Or(c.By, "the workspace"))}, "  "))
		d := c.Details
		if d.Note != "" {
			s.paragraph(2, dim, d.Note)
		}
		atStations, others := d.SplitStranded()
		for _, t := range atStations[:min(len(atStations), most)] {
			s.paragraph(2, red, "Stranded: "+t.Tool+", at "+someOf(t.Stations, most))
		}
		if len(atStations) > most {
			s.paragraph(2, red, fmt.Sprintf("Stranded: %d more at stations; --format json names them all", len(atStations)-most))
		}
		for _, part := range []struct {
			label string
			shade colour
			names []string
		}{
			{"Stranded, at no station", "", others}, {"Waiting until the next apply", yellow, d.Held}, {"No longer waiting", yellow, d.Freed},
			{"Void calls", yellow, d.Voided}, {"Added", "", d.Added}, {"Changed", "", d.Changed},
		} {
			if len(part.names) > 0 {
				s.paragraph(2, part.shade, part.label+": "+someOf(part.names, most))
			}
		}
		drawRewrites(s, d.Diff)
	}
}

// drawRewrites shows how a listing changed tools, with the old and the new text on lines of their own.
func drawRewrites(s *screen, diff api.Diff) {
	shades := map[toolspec.Impact]colour{toolspec.Sensitive: red, toolspec.Breaking: yellow}
	for _, c := range diff.Changes {
		heading := plainly(c.Subject()) + ": " + output.ChangeHeading(c.Change, plainly)
		if c.Impact != toolspec.Minor {
			heading += " (" + string(c.Impact) + ")"
		}
		s.paragraph(4, shades[c.Impact], heading)
		if c.Old != "" {
			s.paragraph(6, dim, "was: "+plainly(c.Old))
		}
		if c.New != "" {
			s.paragraph(6, "", "now: "+plainly(c.New))
		}
	}
	for _, omitted := range diff.Omitted {
		s.paragraph(4, shades[omitted.Impact], "and "+plainly(omitted.String()))
	}
}
