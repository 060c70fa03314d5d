package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const nothingApplied = "No integration has been applied; spotlight apply SOURCE adds one."

const onlyServeReadsDatabase = "only spotlight serve and its subcommands read " + databaseVariable +
	"; to reach that workspace, set SPOTLIGHT_URL to its server, " +
	"and SPOTLIGHT_TOKEN to what spotlight serve token prints"

// An invocation is one run of a command that has --format.
type invocation struct {
	*apiclient.Client
	Env
	ctx    context.Context
	args   []string
	asJSON bool
	// tool is the one that is being called, and fields are those to print of a call's answer.
	tool   *api.Tool
	fields []string
}

// withFormat gives cmd --format, and has it run with an invocation that has no client.
func withFormat(cmd *cobra.Command, env Env, run func(inv *invocation) error) *cobra.Command {
	asked := formatFlag(cmd)
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, args []string) error {
		format, err := chooseFormat(*asked, toolsFormats, isTerminal(env.Out))
		if err != nil {
			return err
		}
		return run(&invocation{Env: env, ctx: cmd.Context(), args: args, asJSON: format == "json"})
	})
	return cmd
}

// onWorkspace is withFormat for a command that uses the workspace.
func onWorkspace(cmd *cobra.Command, env Env, run func(inv *invocation) error) *cobra.Command {
	return withFormat(cmd, env, func(inv *invocation) error {
		return env.withWorkspace(inv.ctx, nil, func(client *apiclient.Client) error {
			inv.Client = client
			return run(inv)
		})
	})
}

// show writes a result as JSON, or draws it for a person.
func show[T any](inv *invocation, result T, draw func(s *screen)) error {
	if inv.asJSON {
		return writeJSON(inv.Out, result)
	}
	s := newScreen(inv.Out)
	draw(s)
	return s.flush()
}

// showSentence writes a result as JSON, or a sentence about it for a person.
func showSentence[T any](inv *invocation, result T, sentence string) error {
	return show(inv, result, func(s *screen) { s.paragraph(0, "", sentence) })
}

// showRemoved reports that the thing which the argument names has been removed.
func showRemoved(inv *invocation, kind string) error {
	name := inv.args[0]
	return showSentence(inv, map[string]string{"removed": name}, "Removed "+kind+" "+name+".")
}

// workspaceSettings returns the workspace that the environment variables name.
func (env Env) workspaceSettings() workspace.Settings {
	settings := workspace.FromEnvironment()
	settings.StartCatchUp = env.StartCatchUp
	return settings
}

// withWorkspace runs use with a client of that workspace. meter may be nil.
func (env Env) withWorkspace(ctx context.Context, meter *progress, use func(*apiclient.Client) error) error {
	settings := env.workspaceSettings()
	// A server's account has this variable, and would otherwise take an empty journal here for the server's.
	if settings.Embedded() && os.Getenv(databaseVariable) != "" {
		if settings.Unused() {
			return usageError("%s", onlyServeReadsDatabase)
		}
		warn(env.Err, "this uses the embedded workspace, since %s", onlyServeReadsDatabase)
	}
	if meter != nil {
		settings.Progress = meter.report
	}
	client, done, err := settings.Connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = done() }() // every change is committed by now
	return use(client)
}
