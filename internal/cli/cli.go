// Package cli is the spotlight command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// The exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	exitWaits  = 3
	exitUnsent = 4 // dismissed, void, blocked, or not this run's tool
)

// Streams are the command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// An exitError ends the command with a status. One with no cause has said all it needs to.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }

func (e *exitError) Unwrap() error { return e.cause }

// A usageOf is an error whose help is another command's than the one that ran.
type usageOf struct {
	command string
	error
}

func (u *usageOf) Unwrap() error { return u.error }

func usageError(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// running marks the errors of a command that has started as failures. Those that
// cobra returns before that are wrong usage.
func running(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var exit *exitError
		err := run(cmd, args)
		switch code := api.CodeOf(err); {
		case err == nil || errors.As(err, &exit):
			return err
		case code == api.NotOffered || code == api.Blocked:
			return &exitError{exitUnsent, err}
		case code == api.InvalidInput || code == api.NoTool || code == api.BadRequest:
			return &exitError{exitUsage, err}
		}
		return &exitError{exitFailed, err}
	}
}

// Run runs the command and returns its exit status. version may be empty.
func Run(ctx context.Context, version string, args []string, streams Streams) int {
	root := &cobra.Command{
		Use:   "spotlight",
		Short: "Turn an API description into tools for agents",
		Long: `Spotlight turns an API description into named tools that an agent can call,
and makes each call that changes data wait for a person.

After apply, call a tool with: spotlight INTEGRATION TOOL [--INPUT VALUE]...`,
		Example: `  spotlight generate openapi.yaml
  spotlight apply petstore.yaml
  spotlight petstore add-pet --name Rex
  spotlight inbox approve ID`,
		Version:       versionOf(version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	section("Make and review tools:", generateCommand(streams), toolsCommand(streams), diffCommand(streams))
	section("Set up the workspace:", applyCommand(streams), integrationsCommand(streams), secretsCommand(streams),
		connectCommand(streams), hooksCommand(streams), changesCommand(streams))
	section("Decide and follow calls:", inboxCommand(streams), callsCommand(streams), journalCommand(streams), rulesCommand(streams))
	section("Give tools to agents:", stationsCommand(streams), runCommand(streams), mcpCommand(streams), profileCommand(streams))
	section("Serve a team:", serveCommand(streams), peopleCommand(streams), tokensCommand(streams))
	root.SetFlagErrorFunc(explainFlag)
	addIntegrationCommand(root, args, streams)
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit := &exitError{exitUsage, err}
	errors.As(err, &exit)
	if exit.cause != nil {
		screen := newScreen(streams.Err)
		screen.line(screen.paint(red, "error:") + " " + output.Printable(exit.cause.Error()))
		if exit.status == exitUsage {
			if hint := usageHint(cmd, err); hint != "" {
				screen.line(output.Printable(hint))
			}
		}
		_ = screen.flush() // there is nowhere left to report it
	}
	return exit.status
}

// usageHint points to the help that would set a command right, if any would.
func usageHint(cmd *cobra.Command, err error) string {
	path := cmd.CommandPath()
	other, ofOther := errors.AsType[*usageOf](err)
	if ofOther {
		path = other.command
	}
	switch code := api.CodeOf(err); {
	case code == api.InvalidInput && ofOther:
		return fmt.Sprintf("Nothing was sent. '%s --help' lists the inputs.", path)
	case code == api.InvalidInput:
		return "Nothing was sent, and the call still waits."
	case code == api.NoTool:
		return ""
	}
	return fmt.Sprintf("Run '%s --help' for usage.", path)
}

// versionOf prefers the version that a release sets, then the module's.
func versionOf(set string) string {
	if set != "" {
		return set
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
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
