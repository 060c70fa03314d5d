// Package cli is the spotlight command.
//
// Most files hold one top-level word with its subcommands, and rootCommand lists them all. A command that uses the
// workspace is built with onWorkspace, or as a subcommand, and prints with show. A call of a tool starts in call.go.
// The advice that names a flag is added to the library's errors in hints.go. The tests are the scripts in testdata.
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

// Env is what the command gets from its process.
type Env struct {
	// In, Out and Err are standard input, output and error.
	In       io.Reader
	Out, Err io.Writer
	// StartCatchUp is [workspace.Settings.StartCatchUp]. It may be nil.
	StartCatchUp func()
}

// An exitError ends the command with a status. If it has no cause, no message is printed.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }

func (e *exitError) Unwrap() error { return e.cause }

// An otherCommandError is wrong usage that is explained by the help of another command than the one that ran.
type otherCommandError struct {
	command string
	cause   error
}

func (e *otherCommandError) Error() string { return e.cause.Error() }

func (e *otherCommandError) Unwrap() error { return e.cause }

func usageError(format string, args ...any) error {
	return &exitError{status: exitUsage, cause: fmt.Errorf(format, args...)}
}

// withExitStatus gives an exit status to each error of a command that has started. An error
// without a status then comes from cobra's own checks, and is wrong usage.
func withExitStatus(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, hasStatus := errors.AsType[*exitError](err); err == nil || hasStatus {
			return err
		}
		status := exitFailed
		switch api.CodeOf(err) {
		case api.NotOffered, api.Blocked:
			status = exitUnsent
		case api.InvalidInput, api.NoTool, api.BadRequest:
			status = exitUsage
		}
		return &exitError{status: status, cause: err}
	}
}

// Run runs the command and returns its exit status. version may be empty.
func Run(ctx context.Context, version string, args []string, env Env) int {
	root := rootCommand(version, env)
	addIntegrationCommand(root, args, env)
	root.SetArgs(args)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, hasStatus := errors.AsType[*exitError](err)
	if !hasStatus {
		exit = &exitError{status: exitUsage, cause: err}
	}
	if exit.cause != nil {
		hint := ""
		if exit.status == exitUsage {
			hint = usageHint(cmd, err) + correctionHint(err)
		}
		printError(env.Err, exit.cause, hint)
	}
	return exit.status
}

// rootCommand builds the tree of commands. Its top-level words are fixed, and package reserved says why.
func rootCommand(version string, env Env) *cobra.Command {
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
	section := func(title string, commands ...func(Env) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, newCommand := range commands {
			cmd := newCommand(env)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Make and review tools:", generateCommand, toolsCommand, diffCommand)
	section("Set up the workspace:",
		applyCommand, integrationsCommand, secretsCommand, connectCommand, hooksCommand, changesCommand)
	section("Decide and follow calls:", inboxCommand, callsCommand, journalCommand, rulesCommand)
	section("Give tools to agents:", stationsCommand, runCommand, mcpCommand, profileCommand)
	section("Serve a team:", serveCommand, peopleCommand, tokensCommand)
	root.SetFlagErrorFunc(explainFlag)
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	return root
}

// printError writes an error and, on the next line, a hint if there is one.
func printError(w io.Writer, err error, hint string) {
	s := newScreen(w)
	s.line(s.paint(red, "error:") + " " + output.Printable(err.Error()))
	if hint != "" {
		s.line(output.Printable(hint))
	}
	_ = s.flush() // there is nowhere left to report it
}

// usageHint points to the help that explains a usage error, or returns "" if none does.
func usageHint(cmd *cobra.Command, err error) string {
	path := cmd.CommandPath()
	other, ofOther := errors.AsType[*otherCommandError](err)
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
