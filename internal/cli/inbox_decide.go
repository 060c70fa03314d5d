package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func approveCommand(env Env) *cobra.Command {
	var approval api.Approval
	cmd := &cobra.Command{
		Use:   "approve ID...",
		Short: "Send calls that wait, and print the answer",
		Long: `Send a call that waits, and print its answer. It is sent at most once.

--json is merged into the inputs, objects at every depth. Inputs that then do not
fit exit 2, and the call keeps waiting. Its caller is told what really ran.

--for-run also lets the call's run use its tool without asking, with any inputs,
until the run ends. A repeat of a call that was sent still waits.

Several calls are sent one after another, in the order given, and each gets a line
in place of its answer. The exit status is then 1 unless all are done.`,
		Args: func(_ *cobra.Command, ids []string) error {
			if len(ids) == 0 {
				return errors.New("give the ID of at least one call")
			}
			return nil
		},
	}
	changes := cmd.Flags().String("json", "", "change these `INPUTS` first: an object, @FILE or -")
	cmd.Flags().StringArrayVar(&approval.Without, "without", nil, "take out the input of this `NAME` first")
	cmd.Flags().BoolVar(&approval.ForRun, "for-run", false, "also allow its tool for the rest of its run")
	return onWorkspace(cmd, env, func(inv *invocation) error {
		changed := cmd.Flags().Changed("json")
		if len(inv.args) > 1 {
			if changed || approval.Without != nil {
				return usageError("--json and --without change one call, and %d are given", len(inv.args))
			}
			return approveEach(inv, approval)
		}
		if changed {
			object, err := readObject(*changes, inv.In)
			if err != nil {
				return err
			}
			approval.Changes = object.JSON()
		}
		call, err := approveOne(inv, inv.args[0], approval)
		if err != nil {
			return err
		}
		return reportCall(inv, call)
	})
}

func approveOne(inv *invocation, id string, approval api.Approval) (*api.Call, error) {
	call, err := inv.Approve(inv.ctx, id, approval)
	if err == nil && call.ForRun {
		note(inv.Err, yellow, "The run "+call.Run+" may now call "+call.Tool+" without asking.")
	}
	return call, err
}

// An approvalResult is what came of approving one of several calls. It has no state if the approval was refused.
type approvalResult struct {
	ID      string    `json:"id"`
	Tool    string    `json:"tool,omitempty"`
	State   api.State `json:"state,omitempty"`
	Status  int       `json:"status,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

// approveEach goes on after a call that fails or is refused, since each was judged by itself.
func approveEach(inv *invocation, approval api.Approval) error {
	var results []approvalResult
	notDone := 0
	for i, id := range inv.args {
		if slices.Contains(inv.args[:i], id) {
			continue
		}
		result := approvalResult{ID: id}
		if inv.ctx.Err() != nil {
			result.Problem = "the command was interrupted before it came to this call"
		} else if call, err := approveOne(inv, id, approval); err != nil {
			result.Problem = err.Error()
		} else {
			result = approvalResult{ID: id, Tool: call.Tool, State: call.State, Status: call.Status, Problem: call.Problem}
		}
		if result.State != api.Done {
			notDone++
		}
		results = append(results, result)
	}
	if err := show(inv, results, func(s *screen) { drawApprovals(s, results) }); err != nil || notDone == 0 {
		return err
	}
	return fmt.Errorf("%d of the %d calls did not end as done", notDone, len(results))
}

func drawApprovals(s *screen, results []approvalResult) {
	for _, r := range results {
		line := output.OneLine(r.ID)
		if r.State != "" {
			line += "  " + s.paint(bold, output.OneLine(r.Tool)) + "  " + outcome(&api.Call{State: r.State, Status: r.Status})
		}
		s.line(line)
		if r.Problem != "" {
			s.paragraph(2, red, r.Problem)
		}
	}
}

func dismissCommand(env Env) *cobra.Command {
	var asked api.Dismissals
	cmd := &cobra.Command{
		Use:   "dismiss ID... | --run ID | --tool TOOL | --older-than TIME",
		Short: "End calls that wait, and send nothing",
		Long: `End calls that wait, and send nothing. Give their ids, or else pick from your inbox
with flags: a call must then meet all that are given.

The exit status is 1 if any could not be dismissed, as when someone else was first.`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&asked.Reason, "reason", "", "tell the caller why, in this `TEXT`")
	flags.StringVar(&asked.Run, "run", "", "the calls of the run with this `ID`")
	flags.StringVar(&asked.Tool, "tool", "", "the calls of a `TOOL`, by id or name, or of an integration; * matches any")
	olderThan := flags.String("older-than", "", "the calls made before a `TIME`: 90m, 7d or 2027-01-31")
	return onWorkspace(cmd, env, func(inv *invocation) (err error) {
		for _, name := range []string{"run", "tool", "older-than"} {
			// A variable that a script left unset must not widen what is dismissed.
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return usageError("--%s is empty", name)
			}
		}
		if asked.OlderThan, err = api.ParseTime(*olderThan, time.Now()); err != nil {
			return usageError("--older-than %w", err)
		}
		asked.IDs = inv.args
		if asked.Filters() == (len(asked.IDs) > 0) {
			return usageError("give the ID of each call, or else --run, --tool or --older-than")
		}
		if len(asked.IDs) != 1 {
			return dismissMany(inv, asked)
		}
		call, err := inv.Dismiss(inv.ctx, asked.IDs[0], api.Dismissal{Reason: asked.Reason})
		if err != nil {
			return err
		}
		return showSentence(inv, call, "Dismissed "+call.ID+". Nothing was sent.")
	})
}

func dismissMany(inv *invocation, asked api.Dismissals) error {
	result, err := inv.DismissMany(inv.ctx, asked)
	if err != nil {
		return err
	}
	err = show(inv, result, func(s *screen) {
		if len(result.Dismissed)+len(result.Left) == 0 {
			s.line("No call that waits matches.")
			return
		}
		s.line("Dismissed " + count(len(result.Dismissed), "call", "calls") + ".")
		for _, left := range result.Left {
			s.paragraph(2, red, left.ID+": "+left.Problem)
		}
	})
	if err != nil || len(result.Left) == 0 {
		return err
	}
	return errors.New(count(len(result.Left), "call", "calls") + " could not be dismissed")
}
