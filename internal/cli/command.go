package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// A subcommand describes a command that uses the workspace and has no flag but --format.
type subcommand struct {
	use, short, long string
	args             cobra.PositionalArgs
	run              func(inv *invocation) error
}

func (c subcommand) build(env Env) *cobra.Command {
	cmd := &cobra.Command{Use: c.use, Short: c.short, Long: c.long, Args: c.args}
	return onWorkspace(cmd, env, c.run)
}

// group returns a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: example, RunE: needsCommand}
	cmd.AddCommand(commands...)
	return cmd
}

// argumentOr returns a command's one optional argument, or fallback if it was left out.
func argumentOr(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

// oneArgument is cobra.ExactArgs(1) with a message that names the argument.
func oneArgument(name string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s, not %d", name, len(args))
		}
		return nil
	}
}
