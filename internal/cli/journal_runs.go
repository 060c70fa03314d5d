package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func runsCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List agents' runs, with the number of their calls",
		Long: `List every live run, and then those that have ended, the newest first.

spotlight journal --run ID lists a run's calls, and spotlight run --end ID ends it.`,
		Example: `  spotlight journal runs --live`,
		Args:    cobra.NoArgs,
	}
	onlyLive := cmd.Flags().Bool("live", false, "only the runs that have not ended")
	before := cmd.Flags().String("before", "", "only ended runs that are older than the one with this `ID`")
	limit := cmd.Flags().Uint32("limit", 100, "show at most `N` ended runs, or all for 0")
	cmd.MarkFlagsMutuallyExclusive("live", "before")
	return onWorkspace(cmd, env, func(inv *invocation) (err error) {
		runs := []api.Run{}
		if *before == "" {
			if runs, err = inv.Runs(inv.ctx, api.RunFilter{State: api.LiveRun}); err != nil {
				return err
			}
		}
		if !*onlyLive {
			ended, more, err := inv.PageOfRuns(inv.ctx, api.RunFilter{State: api.EndedRun, Before: *before, Limit: int(*limit)})
			if err != nil {
				return err
			}
			if more != "" {
				defer note(inv.Err, dim, "There are older runs; add --before "+more+", or --limit 0 for all.")
			}
			runs = append(withoutRuns(runs, ended), ended...)
		}
		return show(inv, runs, func(s *screen) { drawRuns(s, runs) })
	})
}

// withoutRuns drops the live runs that turned out to have ended by the time that those were listed.
func withoutRuns(live, ended []api.Run) []api.Run {
	hasEnded := map[string]bool{}
	for i := range ended {
		hasEnded[ended[i].ID] = true
	}
	return slices.DeleteFunc(live, func(run api.Run) bool { return hasEnded[run.ID] })
}

func drawRuns(s *screen, runs []api.Run) {
	if len(runs) == 0 {
		s.line("No runs.")
		return
	}
	var rows [][]string
	for _, run := range runs {
		ended := "live"
		if !run.Live() {
			ended = localTime(run.EndedAt)
		}
		if run.EndedBy != "" {
			ended += " by " + run.EndedBy
		}
		rows = append(rows, []string{
			run.ID, run.Person, cmp.Or(run.Station, "-"), strconv.Itoa(run.Calls), strconv.Itoa(run.Waiting),
			localTime(run.StartedAt), ended,
		})
	}
	s.grid([]string{"RUN", "PERSON", "STATION", "CALLS", "WAITING", "STARTED", "ENDED"}, rows)
}

// endRun ends a run, and says what it leaves in the inbox.
func endRun(ctx context.Context, env Env, id string) error {
	return env.withWorkspace(ctx, nil, func(client *apiclient.Client) error {
		run, err := client.Run(ctx, id)
		if err != nil {
			return err
		}
		// Even one whose lease has lapsed is ended, or its runner could yet renew it.
		if err := client.EndRun(ctx, id); err != nil {
			return err
		}
		s := newScreen(env.Out)
		if run.Live() {
			s.paragraph(0, "", "Ended the run "+run.ID+". Its agent can call no more tools.")
		} else {
			s.paragraph(0, "", "The run "+run.ID+" had ended already, at "+localTime(run.EndedAt)+".")
		}
		if run.Waiting > 0 {
			s.line("It leaves " + count(run.Waiting, "call that waits", "calls that wait") +
				": spotlight inbox dismiss --run " + run.ID)
		}
		return s.flush()
	})
}
