package cli

import (
	"cmp"
	"context"
	"path"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func mcpCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp --station KEY | --tool PATTERN...",
		Short: "Offer tools to an agent over MCP, on standard input and output",
		Long: `Offer tools to an agent over MCP, on standard input and output.

It starts a run, which ends with it. Under spotlight run it uses that run, and needs
no flag. A call that waits is decided in the inbox, and never through MCP.`,
		Example: `  claude mcp add spotlight -- spotlight mcp --station triage
  spotlight mcp --tool 'github.issues-*' --tool petstore`,
		Args: cobra.NoArgs,
	}
	var asked api.NewRun
	cmd.Flags().StringVar(&asked.Station, "station", "", "offer the tools of the station with this `KEY`")
	cmd.Flags().StringArrayVar(&asked.Tools, "tool", nil, "offer the tools that match this `PATTERN`")
	cmd.MarkFlagsMutuallyExclusive("station", "tool")
	patience := cmd.Flags().Duration("wait", mcpserver.DefaultWait, "keep a call that waits open for this `TIME`, then return its id")
	cmd.RunE = running(func(cmd *cobra.Command, _ []string) error {
		if *patience < 0 || *patience > mcpserver.MaxWait {
			return usageError("--wait must be from 0s to %s", mcpserver.MaxWait)
		}
		return withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
			return withinRun(cmd.Context(), client, asked, func(run *apiclient.Client) error {
				return mcpserver.Serve(cmd.Context(), run, *patience, streams.In, streams.Out)
			})
		})
	})
	return cmd
}

// withinRun gives use a run's client: the caller's own if it is a run, or else that of a new one.
func withinRun(ctx context.Context, client *apiclient.Client, asked api.NewRun, use func(*apiclient.Client) error) error {
	me, err := client.Me(ctx)
	switch {
	case err != nil:
		return err
	case me.Run != "" && (asked.Tools != nil || asked.Station != "" && path.Base(asked.Station) != path.Base(me.Station)):
		return usageError("this is a run already, and cannot choose other tools; leave out --station and --tool")
	case me.Run != "":
		return use(client)
	case asked.Station == "" && asked.Tools == nil:
		return usageError("give --station KEY or --tool PATTERN")
	}
	run, end, err := client.HoldRun(ctx, asked)
	if err != nil {
		return err
	}
	return cmp.Or(use(client.WithToken(run.Token)), end())
}
