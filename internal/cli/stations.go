package cli

import (
	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func stationsCommand(env Env) *cobra.Command {
	list := subcommand{use: "list", short: "List stations", args: cobra.NoArgs, run: listStations}
	example := `  spotlight stations set triage --tool 'acme.get-*' --tool acme.create-issue`
	return group("stations", "Set, list and remove the tools that agents get", example,
		setStationCommand(env), list.build(env), removeStationCommand(env))
}

func lineFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("line", "main", "the `KEY` of its line")
}

func setStationCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY --tool PATTERN...",
		Short: "Make or replace a station",
		Long: `Make or replace a station. A PATTERN is a tool's id or name with any *, an
integration, or INTEGRATION.tag:NAME and its kin. The station keeps the tools
that match now, so one that an API adds later is not offered unasked.`,
		Args: oneArgument("KEY"),
	}
	var station api.Station
	flags := cmd.Flags()
	flags.StringArrayVar(&station.Tools, "tool", nil, "offer the tools that match this `PATTERN`; can be repeated")
	flags.StringVar(&station.Name, "name", "", "the `NAME` that people see")
	flags.StringVar(&station.Harness, "harness", "", "the `HARNESS` that works there, as a label for people")
	flags.StringVar(&station.Profile, "profile", "", "the `KEY` of its profile")
	line := lineFlag(cmd)
	return onWorkspace(cmd, env, func(inv *invocation) error {
		station.Key = inv.args[0]
		return setStation(inv, *line, station)
	})
}

func setStation(inv *invocation, line string, station api.Station) error {
	if len(station.Tools) == 0 && station.Profile == "" {
		return usageError("give the station's tools: --tool PATTERN")
	}
	if err := api.CheckHarness(station.Harness); err != nil {
		return usageError("--harness: %v", err)
	}
	stored, err := inv.PutStation(inv.ctx, line, station)
	if err != nil {
		return err
	}
	if station.Profile != "" {
		if _, err := inv.Profile(inv.ctx, station.Profile); api.CodeOf(err) == api.NotFound {
			warn(inv.Err, "its runs are refused until the profile %s is stored; run: spotlight profile apply FILE",
				station.Profile)
		}
	}
	tools := count(len(stored.Tools), "tool", "tools")
	if len(stored.Tools) > 0 {
		tools += ": " + someOf(stored.Tools, 20)
	}
	return showSentence(inv, stored, "The station "+stored.Key+" has "+tools+".")
}

func removeStationCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{Use: "remove KEY", Short: "Remove a station", Args: oneArgument("KEY")}
	line := lineFlag(cmd)
	return onWorkspace(cmd, env, func(inv *invocation) error {
		if err := inv.RemoveStation(inv.ctx, *line, inv.args[0]); err != nil {
			return err
		}
		return showRemoved(inv, "the station")
	})
}

// A listedStation is a station with the key of its line.
type listedStation struct {
	Line string `json:"line"`
	api.Station
}

func listStations(inv *invocation) error {
	lines, err := inv.Lines(inv.ctx)
	if err != nil {
		return err
	}
	stations := []listedStation{}
	for _, line := range lines {
		for _, station := range line.Stations {
			stations = append(stations, listedStation{Line: line.Key, Station: station})
		}
	}
	return show(inv, stations, func(s *screen) {
		var rows [][]string
		for _, listed := range stations {
			tools := someOf(listed.Tools, 3)
			rows = append(rows, []string{listed.Key, listed.Line, listed.Harness, listed.Profile, tools})
		}
		s.grid([]string{"STATION", "LINE", "HARNESS", "PROFILE", "TOOLS"}, rows)
	})
}
