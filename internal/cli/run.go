package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/agent/runner"
)

func runCommand(env Env) *cobra.Command {
	job := runner.Job{In: env.In, Out: env.Out, Err: env.Err}
	var toEnd string
	cmd := &cobra.Command{
		Use:   "run --station KEY -- COMMAND [ARGUMENT]...",
		Short: "Run an agent with a token for one station's tools",
		Long: `Run COMMAND with a token that can call the station's tools and nothing else, and
that ends with it. Your own token and SPOTLIGHT_KEY stay out of its environment.
SPOTLIGHT_RUN holds the run's id, for spotlight journal --run.

The station's profile is written under .spotlight/state, and Claude Code, Codex and
Cursor are pointed at it. The exit status is the command's.

--end takes the token from a run that is live, wherever it runs, and starts nothing.
spotlight journal runs lists the ids.`,
		Example: `  spotlight run --station triage -- claude
  spotlight run --end ID`,
		DisableFlagsInUseLine: true,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("end") {
				if toEnd == "" || len(args) > 0 || job.Station != "" {
					return errors.New("give one run's id, and no station or command: spotlight run --end ID")
				}
			} else if len(args) == 0 || job.Station == "" {
				return errors.New("give a station and a command: spotlight run --station KEY -- COMMAND")
			}
			return nil
		},
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error {
			if toEnd != "" {
				return endRun(cmd.Context(), env, toEnd)
			}
			settings := env.workspaceSettings()
			client, url, done, err := settings.Expose(cmd.Context())
			if err != nil {
				return err
			}
			defer func() { _ = done() }() // every change is committed by then
			job.Client = client
			job.URL = url
			job.Command = args
			job.Env = os.Environ()
			job.Private = []string{settings.Token, settings.Key, os.Getenv(databaseVariable)}
			status, err := job.Run(cmd.Context())
			if status != 0 {
				return &exitError{status: status, cause: err}
			}
			return err
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&job.Station, "station", "", "the station's `KEY`, or LINE/KEY")
	cmd.Flags().StringVar(&toEnd, "end", "", "end the run with this `ID`")
	return cmd
}
