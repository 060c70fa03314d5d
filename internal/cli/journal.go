package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func journalCommand(env Env) *cobra.Command {
	var filter api.Filter
	cmd := &cobra.Command{
		Use:   "journal",
		Short: "List every call, who decided it and how it ended",
		Long: `List calls, the newest first, each with its caller, tool, inputs, decision and
outcome. spotlight calls show ID shows one in full.

A STATE is waiting, sending, done, failed, unknown, dismissed or void.
A DECISION is allowed, allowed-for-run, approved, edited, dismissed or refused.`,
		Example: `  spotlight journal --tool petstore --since 2h
  spotlight journal --state unknown --limit 0 --format json`,
		Args: cobra.NoArgs,
	}
	cmd.AddCommand(runsCommand(env), pruneCommand(env))
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&filter.Tool, "tool", "", "a `TOOL`'s id or name, or an integration; * matches any")
	flags.StringVar((*string)(&filter.State), "state", "", "only calls in this `STATE`")
	flags.StringVar((*string)(&filter.Decision), "decision", "", "only calls with this `DECISION`")
	flags.StringVar(&filter.Caller, "caller", "", "only the calls of this `PERSON`")
	flags.StringVar(&filter.Run, "run", "", "only the calls of the run with this `ID`")
	since := flags.String("since", "", "only calls after a `TIME`: 90m, 7d or 2027-01-31")
	flags.StringVar(&filter.Before, "before", "", "only calls older than the one with this `ID`")
	limit := flags.Uint32("limit", 100, "show at most `N` calls, or all for 0")
	return onWorkspace(cmd, env, func(inv *invocation) (err error) {
		filter.Since, err = api.ParseTime(*since, time.Now())
		if err != nil {
			return usageError("--since %w", err)
		}
		if *limit > 0 {
			filter.Limit = int(*limit) + 1 // to learn whether there are more
		}
		calls, err := inv.Calls(inv.ctx, filter)
		if err != nil {
			return err
		}
		if *limit > 0 && len(calls) == filter.Limit {
			calls = calls[:*limit]
			oldest := calls[len(calls)-1].ID
			defer note(inv.Err, dim, "There are older calls; add --before "+oldest+", or --limit 0 for all.")
		}
		return show(inv, calls, func(s *screen) { drawJournal(s, calls) })
	})
}

func drawJournal(s *screen, calls []api.Call) {
	if len(calls) == 0 {
		s.line("No calls.")
	}
	for i := range calls {
		call := &calls[i]
		shade := red
		if call.State == api.Done {
			shade = green
		} else if !call.State.Ended() {
			shade = yellow
		}
		s.line(strings.Join([]string{
			s.paint(dim, localTime(call.CreatedAt)),
			output.OneLine(call.ID),
			s.paint(bold, output.OneLine(call.Tool)),
			s.paint(shade, output.OneLine(outcome(call))),
		}, "  "))
		s.paragraph(2, dim, strings.TrimSuffix("called by "+callerOf(call)+", "+decision(call), ", "))
		for _, text := range []string{string(call.Inputs), call.Reason, call.Problem} {
			if text != "" && text != "{}" {
				s.line("  " + clip(visibleLine(text), s.width-2))
			}
		}
	}
}

func outcome(call *api.Call) string {
	if call.Status != 0 {
		return fmt.Sprintf("%s (%d)", call.State, call.Status)
	}
	return string(call.State)
}

func decision(call *api.Call) string {
	switch {
	case call.Decision == api.AllowedForRun:
		return "allowed for the run by " + call.DecidedBy
	case call.ForRun:
		once := *call
		once.ForRun = false
		return decision(&once) + ", who allowed its tool for the rest of the run"
	case call.Decision == api.Edited:
		return "changed and approved by " + call.DecidedBy
	case call.DecidedBy != "":
		return string(call.Decision) + " by " + call.DecidedBy
	case call.Decision == api.Allowed && call.Condition != "":
		return "allowed, since " + call.Condition
	}
	return string(call.Decision)
}

func callerOf(call *api.Call) string {
	if call.Run != "" {
		return call.Caller + "'s run " + call.Run
	}
	return call.Caller
}
