package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/agent/runner"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func runCommand(streams Streams) *cobra.Command {
	job := runner.Job{In: streams.In, Out: streams.Out, Err: streams.Err}
	cmd := &cobra.Command{
		Use:   "run --station KEY -- COMMAND [ARGUMENT]...",
		Short: "Run an agent with a token for one station's tools",
		Long: `Run COMMAND with a token that can call the station's tools and nothing else, and
that ends with it. Your own token and SPOTLIGHT_KEY stay out of its environment.
SPOTLIGHT_RUN holds the run's id, for spotlight journal --run.

The station's profile is written under .spotlight/state, and Claude Code, Codex and
Cursor are pointed at it. The exit status is the command's.`,
		Example:               `  spotlight run --station triage -- claude`,
		DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if job.Command = args; len(args) == 0 || job.Station == "" {
				return errors.New("give a station and a command: spotlight run --station KEY -- COMMAND")
			}
			return nil
		},
		RunE: running(func(cmd *cobra.Command, _ []string) (err error) {
			settings := workspace.FromEnvironment()
			job.Env, job.Private = os.Environ(), []string{settings.Token, settings.Key, os.Getenv(databaseVariable)}
			var done func() error
			if job.Client, job.URL, done, err = settings.Expose(cmd.Context()); err != nil {
				return err
			}
			defer func() { _ = done() }() // every change is committed by then
			status, err := job.Run(cmd.Context())
			if status != 0 {
				return &exitError{status, err}
			}
			return err
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&job.Station, "station", "", "the station's `KEY`, or LINE/KEY")
	return cmd
}

func stationsCommand(streams Streams) *cobra.Command {
	var station api.Station
	var line string
	set := onWorkspace(&cobra.Command{
		Use: "set KEY --tool PATTERN...", Short: "Make or replace a station", Args: oneArgument("KEY"),
		Long: `Make or replace a station. A PATTERN is a tool's id or name with any *, an
integration, or INTEGRATION.tag:NAME and its kin. The station keeps the tools
that match now, so one that an API adds later is not offered unasked.`,
	}, streams, func(v *view) error {
		if station.Key = v.args[0]; len(station.Tools) == 0 && station.Profile == "" {
			return usageError("give the station's tools: --tool PATTERN")
		}
		stored, err := v.PutStation(v.ctx, line, station)
		if err != nil {
			return err
		}
		if station.Profile != "" {
			if _, err := v.Profile(v.ctx, station.Profile); api.CodeOf(err) == api.NotFound {
				note(v.Err, yellow, "warning: its runs are refused until the profile "+station.Profile+" is stored; run: spotlight profile apply FILE")
			}
		}
		return show(v, stored, func(s *screen) {
			s.paragraph(0, "", "The station "+stored.Key+" has "+strings.TrimSuffix(count(len(stored.Tools), "tool", "tools")+": "+someOf(stored.Tools, 20), ": ")+".")
		})
	})
	flags := set.Flags()
	flags.StringArrayVar(&station.Tools, "tool", nil, "offer the tools that match this `PATTERN`; can be repeated")
	flags.StringVar(&station.Name, "name", "", "the `NAME` that people see")
	flags.StringVar(&station.Harness, "harness", "", "the `HARNESS` that works there, as a label for people")
	flags.StringVar(&station.Profile, "profile", "", "the `KEY` of its profile")
	remove := onWorkspace(&cobra.Command{Use: "remove KEY", Short: "Remove a station", Args: oneArgument("KEY")}, streams, func(v *view) error {
		return showRemoved(v, "the station", v.RemoveStation(v.ctx, line, v.args[0]))
	})
	for _, cmd := range []*cobra.Command{set, remove} {
		cmd.Flags().StringVar(&line, "line", "main", "the `KEY` of its line")
	}
	return group("stations", "Set, list and remove the tools that agents get", `  spotlight stations set triage --tool 'acme.get-*' --tool acme.create-issue`,
		set, onWorkspace(&cobra.Command{Use: "list", Short: "List stations", Args: cobra.NoArgs}, streams, listStations), remove)
}

func listStations(v *view) error {
	lines, err := v.Lines(v.ctx)
	if err != nil {
		return err
	}
	type listed struct {
		Line string `json:"line"`
		api.Station
	}
	stations, rows := []listed{}, [][]string{}
	for _, line := range lines {
		for _, s := range line.Stations {
			stations, rows = append(stations, listed{line.Key, s}), append(rows, []string{s.Key, line.Key, s.Harness, s.Profile, someOf(s.Tools, 3)})
		}
	}
	return show(v, stations, func(s *screen) { s.grid([]string{"STATION", "LINE", "HARNESS", "PROFILE", "TOOLS"}, rows) })
}

// showRemoved reports the removal of what the argument names, unless that failed.
func showRemoved(v *view, kind string, err error) error {
	if err != nil {
		return err
	}
	return show(v, map[string]string{"removed": v.args[0]}, func(s *screen) { s.paragraph(0, "", "Removed "+kind+" "+v.args[0]+".") })
}
