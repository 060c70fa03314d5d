package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const callFlagsHelp = `Flags of every call
  --json JSON    give inputs as one object; @FILE and - read it
  --intent TEXT  tell the person who approves why the call is needed
  --fields LIST  keep these fields of the answer, such as id,user.login or -body
  --pages N      fetch up to N pages of a read, as one answer
  --wait         if the call waits, wait for the decision and the answer
  --dry-run      show the request with secrets masked, and send nothing`

// addIntegrationCommand adds a command for the first word, if that can only be an integration's name.
// Integrations are not all added as commands, because then every command would have to open the workspace.
func addIntegrationCommand(root *cobra.Command, args []string, env Env) {
	root.ValidArgsFunction = completeIntegrations(env)
	word := firstWord(args)
	if !mayBeIntegration(root, word) {
		return
	}
	// A tool's id, such as petstore.add-pet, is accepted in place of the two words.
	id, tool, isToolID := strings.Cut(word, ".")
	run := func(cmd *cobra.Command, args []string) error {
		if env.workspaceSettings().Unused() {
			return unknownCommandError(root, word, nil)
		}
		if isToolID {
			args = append([]string{tool}, args...)
		}
		return env.withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
			inv := &invocation{Client: client, Env: env, ctx: cmd.Context(), args: args}
			err := runIntegration(inv, cmd, id)
			if api.CodeOf(err) != api.NotFound {
				return err
			}
			applied, _ := client.Integrations(cmd.Context()) // they only improve the message
			return unknownCommandError(root, word, applied)
		})
	}
	root.AddCommand(&cobra.Command{
		Use:                word + " TOOL [--INPUT VALUE]...",
		Long:               "Call one of an integration's tools. With no TOOL, list them.\n\n" + callFlagsHelp,
		Hidden:             true,
		DisableFlagParsing: true,
		ValidArgsFunction:  completeToolsAndFlags(env, id),
		RunE:               withExitStatus(run),
	})
}

// firstWord returns the word that names the command, also in a request for help or for completions.
func firstWord(args []string) string {
	switch {
	case len(args) == 0:
		return ""
	case len(args) > 1 && args[0] == "help":
		return args[1]
	case len(args) > 2 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd):
		// The last word of such a request is still being typed, so it names nothing yet.
		return args[1]
	}
	return args[0]
}

// mayBeIntegration reports whether a first word is not a flag, one of our commands or one of cobra's.
func mayBeIntegration(root *cobra.Command, word string) bool {
	switch {
	case word == "", strings.HasPrefix(word, "-"), strings.ContainsAny(word, " \t\n"):
		return false
	case word == "help", word == "completion", strings.HasPrefix(word, "__"):
		return false
	}
	return !slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == word })
}

func runIntegration(inv *invocation, cmd *cobra.Command, id string) error {
	if len(inv.args) == 0 || inv.args[0] == "--help" || inv.args[0] == "-h" {
		return integrationHelp(inv, id)
	}
	if strings.HasPrefix(inv.args[0], "-") {
		return usageError("give the tool before its flags: spotlight %s TOOL [--INPUT VALUE]...", id)
	}
	tool, err := findTool(inv.ctx, inv.Client, id, inv.args[0])
	if api.CodeOf(err) == api.NotOffered {
		journalTry(inv, id)
	}
	if err != nil {
		return cmp.Or(awaitsConnection(inv, id), err)
	}
	if err := runCall(inv, tool); err != nil {
		command := cmd.Root().Name() + " " + id + " " + output.OneLine(tool.Tool.Name)
		return &otherCommandError{command: command, cause: withCallHint(err)}
	}
	return nil
}

// journalTry has the workspace refuse, and so journal, a call of a tool that the run does not have.
func journalTry(inv *invocation, id string) {
	onlyLooks := func(arg string) bool { return arg == "--help" || arg == "-h" || arg == "--dry-run" }
	if slices.ContainsFunc(inv.args, onlyLooks) {
		return
	}
	// It lacks the intent that it says it needs, so it is refused even if the station has just gained the tool.
	try := api.NewCall{Tool: id + "." + strings.TrimPrefix(inv.args[0], id+"."), NeedsIntent: true}
	_, _ = inv.Call(inv.ctx, try) // the caller has the refusal already
}

// maxToolsInHelp is the most tools that an integration's help lists. Past it, the help only counts them.
const maxToolsInHelp = 100

func integrationHelp(inv *invocation, id string) error {
	sets, err := inv.Outlines(inv.ctx, id)
	if err != nil {
		return err
	}
	if unlisted := awaitsConnection(inv, id); unlisted != nil {
		note(inv.Err, yellow, unlisted.Error())
	}
	s := newScreen(inv.Out)
	for _, set := range sets {
		if len(set.Tools) > maxToolsInHelp {
			s.line(fmt.Sprintf("%s has %s.", id, count(len(set.Tools), "tool", "tools")))
		} else if err := writeTable(inv.Out, set); err != nil {
			return err
		}
	}
	drawInstructions(inv, s, id)
	s.line(fmt.Sprintf(`
Usage:
  spotlight %[1]s TOOL [--INPUT VALUE]...
  spotlight %[1]s TOOL --help
  spotlight tools search WORDS --integration %[1]s
  spotlight tools list --integration %[1]s`, id))
	return s.flush()
}

func runCall(inv *invocation, tool *api.Tool) error {
	options, err := parseCall(&tool.Tool, inv.args[1:], inv.In)
	if err != nil {
		return err
	}
	format, err := chooseFormat(options.format, toolsFormats, isTerminal(inv.Out))
	if err != nil {
		return err
	}
	inv.asJSON = format == "json"
	inv.tool = tool
	inv.fields = options.fields
	switch {
	case options.help:
		return writeToolHelp(inv.Out, tool)
	case options.dryRun:
		return withCorrection(preview(inv, options.NewCall), &tool.Tool, options.Inputs)
	}
	call, err := makeCall(inv, tool, options.NewCall)
	if err != nil {
		return withCorrection(err, &tool.Tool, options.Inputs)
	}
	if options.wait && call.State == api.Waiting {
		howToDecide := "A person can decide with: spotlight inbox show " + call.ID
		note(inv.Err, yellow, "Waiting for approval: "+call.Because+" "+howToDecide)
		if tool.Tool.MCP != nil {
			stopWatching := inv.Watch(inv.ctx, call.ID, progressNotes(inv))
			defer stopWatching()
		}
		return awaitCall(inv, call, 0)
	}
	return reportCall(inv, inv.WithPages(inv.ctx, call, options.NewCall, options.pages))
}

func writeToolHelp(w io.Writer, tool *api.Tool) error {
	described, err := describeTool(&tool.Tool, tool.Learned)
	if err != nil {
		return err
	}
	if err := described.write(w); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, "\n"+callFlagsHelp)
	return err
}

func preview(inv *invocation, call api.NewCall) error {
	p, err := inv.Preview(inv.ctx, call)
	if err != nil {
		return err
	}
	if err := show(inv, p, func(s *screen) { drawRequest(s, 0, &p.Request) }); err != nil {
		return err
	}
	switch {
	case p.Problem != "":
		note(inv.Err, yellow, "Nothing was sent. It would fail: "+p.Problem)
	case p.Because != "":
		note(inv.Err, "", "Nothing was sent. It would wait for approval: "+p.Because)
	default:
		note(inv.Err, "", "Nothing was sent. It would run without asking.")
	}
	return nil
}
