package cli

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func mcpCommand(env Env) *cobra.Command {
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
	sse := cmd.Flags().String("sse", "", "only pass messages to and from the HTTP+SSE server at this `URL`")
	_ = cmd.Flags().MarkHidden("sse") // It exists, and only a rendered profile uses it.
	cmd.MarkFlagsMutuallyExclusive("station", "tool", "sse")
	wait := cmd.Flags().Duration("wait", mcpserver.DefaultWait,
		"keep a call that waits open for this `TIME`, then return its id")
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, _ []string) error {
		if *sse != "" {
			return mcpserver.Bridge(cmd.Context(), *sse, env.In, env.Out)
		}
		if *wait < 0 || *wait > mcpserver.MaxWait {
			return usageError("--wait must be from 0s to %s", mcpserver.MaxWait)
		}
		return env.withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
			return withinRun(cmd.Context(), env, client, asked, func(run *apiclient.Client) error {
				in, restore := pollInput(env.In)
				defer restore()
				return mcpserver.Serve(cmd.Context(), run, *wait, in, env.Out)
			})
		})
	})
	return cmd
}

// passVariables is advice for a client such as Codex, which gives its servers few of its own variables.
const passVariables = "have the MCP client pass on SPOTLIGHT_URL and SPOTLIGHT_TOKEN"

// withinRun gives use a run's client: the caller's own if it is a run, or else that of a new one.
func withinRun(
	ctx context.Context, env Env, client *apiclient.Client, asked api.NewRun, use func(*apiclient.Client) error,
) error {
	me, err := client.Me(ctx)
	if err != nil {
		return err
	}
	if me.Run != "" {
		otherStation := asked.Station != "" && path.Base(asked.Station) != path.Base(me.Station)
		if asked.Tools != nil || otherStation {
			return usageError("this is a run already, and cannot choose other tools; leave out --station and --tool")
		}
		return use(client)
	}
	if asked.Station == "" && asked.Tools == nil {
		return usageError("give --station KEY or --tool PATTERN; under spotlight run, %s", passVariables)
	}
	ended := func(why string) { warn(env.Err, "%s, so its agent can call no more tools", why) }
	run, end, err := client.HoldRun(ctx, asked, ended)
	if api.CodeOf(err) == api.NotFound && !usesServer() {
		return fmt.Errorf("%w; this is the embedded workspace, and for a server's, %s", err, passVariables)
	}
	if err != nil {
		return err
	}
	useErr := use(client.WithToken(run.Token))
	endErr := end()
	return cmp.Or(useErr, endErr)
}
