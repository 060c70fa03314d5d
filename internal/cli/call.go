package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const callFlagsHelp = `Flags of every call
  --json JSON    give inputs as one object; @FILE and - read it
  --intent TEXT  tell the person who approves why the call is needed
  --wait         if the call waits, wait for the decision and the answer
  --dry-run      show the request with secrets masked, and send nothing`

// addIntegrationCommand takes a first word that is no command of ours for an
// integration, so that only a call pays for opening the workspace.
func addIntegrationCommand(root *cobra.Command, args []string, streams Streams) {
	root.ValidArgsFunction = func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		others := func(id string) bool { return !strings.HasPrefix(id, typed) }
		return slices.DeleteFunc(completeCall(cmd.Context(), "", nil), others), cobra.ShellCompDirectiveNoFileComp
	}
	// In a request for completions, the last word is still being typed.
	if len(args) > 1 && args[0] == "help" || len(args) > 2 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		args = args[1:]
	}
	if len(args) == 0 || args[0] == "" || strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "__") || strings.ContainsAny(args[0], " \t\n") {
		return
	}
	word := args[0]
	if word == "help" || word == "completion" || slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == word }) {
		return
	}
	id, tool, dotted := strings.Cut(word, ".") // a tool's ID will do
	cmd := &cobra.Command{
		Use:                word + " TOOL [--INPUT VALUE]...",
		Long:               "Call one of an integration's tools. With no TOOL, list them.\n\n" + callFlagsHelp,
		Hidden:             true,
		DisableFlagParsing: true,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return completeCall(cmd.Context(), id, args), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: running(func(cmd *cobra.Command, args []string) error {
			if workspace.FromEnvironment().Unused() {
				return unknownWord(root, word, nil)
			}
			if dotted {
				args = append([]string{tool}, args...)
			}
			return withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
				err := runIntegration(&view{Client: client, Streams: streams, ctx: cmd.Context(), args: args}, cmd, id)
				if api.CodeOf(err) != api.NotFound {
					return err
				}
				applied, _ := client.Integrations(cmd.Context()) // they only improve the message
				return unknownWord(root, word, applied)
			})
		}),
	}
	root.AddCommand(cmd)
}

func runIntegration(v *view, cmd *cobra.Command, id string) error {
	if len(v.args) == 0 || v.args[0] == "--help" || v.args[0] == "-h" {
		return integrationHelp(v, id)
	}
	if strings.HasPrefix(v.args[0], "-") {
		return usageError("give the tool before its flags: spotlight %s TOOL [--INPUT VALUE]...", id)
	}
	tool, err := findTool(v.ctx, v.Client, id, v.args[0])
	if err != nil {
		return cmp.Or(awaitsConnection(v, id), err)
	}
	if err := runCall(v, tool); err != nil {
		return &usageOf{cmd.Root().Name() + " " + id + " " + output.OneLine(tool.Tool.Name), err}
	}
	return nil
}

// mostInHelp is as many tools as are worth listing unasked.
const mostInHelp = 100

func integrationHelp(v *view, id string) error {
	sets, err := v.Outlines(v.ctx, id)
	if err != nil {
		return err
	}
	if unlisted := awaitsConnection(v, id); unlisted != nil {
		note(v.Err, yellow, unlisted.Error())
	}
	s := newScreen(v.Out)
	for _, set := range sets {
		if len(set.Tools) > mostInHelp {
			s.line(fmt.Sprintf("%s has %s.", id, count(len(set.Tools), "tool", "tools")))
		} else if err := writeTable(v.Out, set); err != nil {
			return err
		}
	}
	s.line(fmt.Sprintf(`
Usage:
  spotlight %[1]s TOOL [--INPUT VALUE]...
  spotlight %[1]s TOOL --help
  spotlight tools search WORDS --integration %[1]s
  spotlight tools list --integration %[1]s`, id))
	return s.flush()
}

func runCall(v *view, tool *api.Tool) error {
	asked, err := parseCall(&tool.Tool, v.args[1:], v.In)
	if err != nil {
		return err
	}
	format, err := chooseFormat(asked.format, toolsFormats, isTerminal(v.Out))
	if v.asJSON = format == "json"; err != nil {
		return err
	}
	switch {
	case asked.help:
		d, err := describeTool(&tool.Tool, tool.Learned)
		if err == nil {
			err = d.write(v.Out)
		}
		if err == nil {
			_, err = fmt.Fprintln(v.Out, "\n"+callFlagsHelp)
		}
		return err
	case asked.dryRun:
		return preview(v, asked.NewCall)
	}
	call, err := v.Call(v.ctx, asked.NewCall)
	if err != nil {
		return err
	}
	if asked.wait && call.State == api.Waiting {
		note(v.Err, yellow, "Waiting for approval: "+call.Because+" A person can decide with: spotlight inbox show "+call.ID)
		return awaitCall(v, call, 0)
	}
	return conclude(v, call)
}

func preview(v *view, call api.NewCall) error {
	p, err := v.Preview(v.ctx, call)
	if err != nil {
		return err
	}
	if err := show(v, p, func(s *screen) { drawRequest(s, 0, &p.Request) }); err != nil {
		return err
	}
	switch {
	case p.Problem != "":
		note(v.Err, yellow, "Nothing was sent. It would fail: "+p.Problem)
	case p.Because != "":
		note(v.Err, "", "Nothing was sent. It would wait for approval: "+p.Because)
	default:
		note(v.Err, "", "Nothing was sent. It would run without asking.")
	}
	return nil
}

// completeCall offers integrations, then one's tools, then a tool's flags. It offers nothing on an error.
func completeCall(ctx context.Context, id string, args []string) (words []string) {
	if workspace.FromEnvironment().Unused() {
		return nil
	}
	_ = withWorkspace(ctx, nil, func(client *apiclient.Client) error {
		if id == "" {
			applied, err := client.Integrations(ctx)
			for _, i := range applied {
				words = append(words, output.OneLine(i.Integration))
			}
			return err
		}
		if len(args) == 0 {
			sets, err := client.Outlines(ctx, id)
			for _, t := range catalogue(sets).tools() {
				words = append(words, output.OneLine(t.Name))
			}
			return err
		}
		tool, err := client.Tool(ctx, id+"."+args[0])
		if err != nil {
			return err
		}
		inputs, err := flaggedInputs(&tool.Tool)
		for _, flag := range flagNames(inputs) {
			words = append(words, "--"+flag)
		}
		return err
	})
	return words
}
