package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func pruneCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune --before TIME",
		Short: "Remove the team's old calls for good, and give their space back",
		Long: `Remove the team's calls that ended before a time, with their inputs and answers.
It needs the scopes admin and configure, and is listed by spotlight changes.

These stay: calls that wait or are being sent, those that a hook has yet to be
told of, those of a run that is live or has a call waiting, and for a day those
that a person decided or whose outcome is unknown.`,
		Example: `  spotlight journal prune --before 90d
  spotlight journal prune --before 2027-01-01`,
		Args: cobra.NoArgs,
	}
	asked := cmd.Flags().String("before", "", "remove calls that ended before this `TIME`: 90d or 2027-01-31")
	return onWorkspace(cmd, env, func(inv *invocation) error {
		if *asked == "" {
			return usageError("give --before a time such as 90d or 2027-01-31")
		}
		before, err := api.ParseTime(*asked, time.Now())
		if err != nil {
			return usageError("--before %w", err)
		}
		if err := refuseMonths("--before", *asked); err != nil {
			return err
		}
		pruned, err := inv.Prune(inv.ctx, api.Pruning{Before: before})
		if err != nil {
			return err
		}
		removed := count(pruned.Calls, "call", "calls")
		if pruned.Runs > 0 {
			removed += " and " + count(pruned.Runs, "run", "runs")
		}
		return showSentence(inv, pruned, "Removed "+removed+" that ended before "+localTime(before)+".")
	})
}

// refuseMonths refuses a span such as 6m. One who meant months would lose the whole journal.
func refuseMonths(flag, span string) error {
	number, found := strings.CutSuffix(span, "m")
	if _, err := strconv.ParseFloat(number, 64); !found || err != nil {
		return nil //nolint:nilerr // It is another kind of time.
	}
	return usageError("%s %s could be months or minutes; give months in days, such as 180d, and minutes as 0h%[2]s",
		flag, span)
}
