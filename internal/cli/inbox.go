package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func inboxCommand(env Env) *cobra.Command {
	list := subcommand{
		use:   "list",
		short: "List the calls that wait, the oldest first",
		args:  cobra.NoArgs,
		run:   listInbox,
	}
	example := `  spotlight inbox list
  spotlight inbox approve ID --json '{"title": "A better title"}'
  spotlight inbox approve ID --for-run
  spotlight inbox dismiss ID --reason 'It is a duplicate.'
  spotlight inbox dismiss --older-than 7d`
	return group("inbox", "Approve or dismiss the calls that wait", example,
		list.build(env), showCallCommand(env), saveCommand(env), approveCommand(env), dismissCommand(env))
}

func callsCommand(env Env) *cobra.Command {
	wait := &cobra.Command{
		Use:   "wait ID",
		Short: "Wait for a call to be decided, and print its answer",
		Long: `Wait for a call to be decided and sent, then print and exit as the call would have:
0 if it is done, 1 if it failed or its outcome is unknown, 3 if it still waits,
and 4 if it was dismissed or is void.`,
		Args: oneArgument("ID"),
	}
	timeout := wait.Flags().Duration("timeout", 0, "give up after this `TIME`, and leave the call waiting")
	fields := wait.Flags().StringArray(fieldsFlag, nil, "keep only the fields of the answer in this `LIST`")
	onWorkspace(wait, env, func(inv *invocation) error {
		if err := integration.CheckFields(*fields); err != nil {
			return usageError("--%v", err)
		}
		inv.fields = *fields
		call, err := inv.Await(inv.ctx, inv.args[0], 0)
		if err != nil {
			return err
		}
		return awaitCall(inv, call, *timeout)
	})
	example := `  spotlight calls wait ID --timeout 5m`
	return group("calls", "Wait for a call, or show one", example, wait, showCallCommand(env))
}

func listInbox(inv *invocation) error {
	calls, err := inv.Calls(inv.ctx, api.Filter{State: api.Waiting, For: api.Me})
	if err != nil {
		return err
	}
	slices.Reverse(calls)
	return show(inv, calls, func(s *screen) {
		for i := range calls {
			call := &calls[i]
			id := s.paint(bold, output.OneLine(call.ID))
			tool := s.paint(bold, output.OneLine(call.Tool))
			s.line(id + "  " + tool + "  " + s.paint(dim, localTime(call.CreatedAt)))
			s.fact("  Intent", "", call.Intent)
			s.fact("  Because", yellow, call.Because)
			s.fact("  Inputs", "", clip(string(call.Inputs), 200))
			s.fact("  Repeat", red, repeatNote(call.Repeats))
			s.fact("  Session", yellow, call.Notice)
			s.line("")
		}
		if len(calls) == 0 {
			s.line("No call waits.")
		} else {
			s.line(count(len(calls), "call waits", "calls wait") + ". To see the exact request: spotlight inbox show ID")
		}
	})
}

func repeatNote(r *api.Repeat) string {
	if r == nil {
		return ""
	}
	if r.State == api.Unknown {
		return fmt.Sprintf("The same call may have been sent already, as %s (%s).", r.ID, r.State)
	}
	ago := time.Since(r.SentAt).Round(time.Second)
	return fmt.Sprintf("The same call was approved %s ago, as %s (%s).", ago, r.ID, r.State)
}

func showCallCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a call's intent, reason and exact request", Args: oneArgument("ID")}
	return onWorkspace(cmd, env, func(inv *invocation) error {
		call, err := inv.Await(inv.ctx, inv.args[0], 0)
		if err != nil {
			return err
		}
		shown, err := withContents(inv, *call)
		if err != nil {
			return err
		}
		shown.Answer = nil // only "calls wait" prints it
		return show(inv, shown, func(s *screen) { drawCall(s, &shown.Call, shown.Contents) })
	})
}

func drawCall(s *screen, call *api.Call, contents []shownContent) {
	s.line(s.paint(bold, output.OneLine(call.Tool)) + "  " + output.OneLine(call.ID))
	s.fact("State", "", outcome(call))
	s.fact("Caller", "", callerOf(call)+", at "+localTime(call.CreatedAt))
	s.fact("Intent", bold, call.Intent)
	s.fact("Because", yellow, call.Because)
	s.fact("Unless", "", call.Condition)
	s.fact("Put to", "", call.PutTo)
	s.fact("Agreed", "", call.AgreedBy)
	s.fact("Repeat", red, repeatNote(call.Repeats))
	s.fact("Session", yellow, call.Notice)
	if call.DecidedBy != "" {
		s.fact("Decision", "", decision(call)+", at "+localTime(call.DecidedAt))
	}
	s.fact("Reason", "", call.Reason)
	s.fact("Problem", red, call.Problem)
	s.fact("Asked", "", clip(string(call.Asked), 4000))
	if call.IsAsk() {
		s.line("")
		for line := range strings.SplitSeq(call.AskText(), "\n") {
			s.line(review.Visible(output.Printable(line)))
		}
	} else if call.Inputs != nil {
		s.line("")
		s.line(s.paint(bold, "Inputs"))
		for line := range strings.SplitSeq(indented(call.Inputs), "\n") {
			s.line("  " + clip(line, 200)) // the request has them whole
		}
	}
	if call.Request != nil {
		s.line("")
		s.line(s.paint(bold, "Request"))
		drawRequest(s, 2, call.Request)
	}
	drawContents(s, contents)
	if call.State == api.Waiting {
		s.line("")
		approve := "spotlight inbox approve " + output.OneLine(call.ID)
		if !call.IsAsk() {
			approve += s.paint(dim, " [--json CHANGED_INPUTS]")
		}
		if call.MayAllowForRun() {
			approve += s.paint(dim, " [--for-run]")
		}
		s.line(approve)
		s.line("spotlight inbox dismiss " + output.OneLine(call.ID) + s.paint(dim, " [--reason TEXT]"))
	}
}
