package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// completeFrom has a shell complete a flag with fixed values.
func completeFrom(cmd *cobra.Command, flag string, values []string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for an unknown flag
}

// A completer reads from the workspace the words that could follow args.
type completer func(ctx context.Context, client *apiclient.Client, args []string, typed string) ([]string, error)

// completeFromWorkspace adapts a completer for cobra. It never makes a workspace, and offers nothing on an error.
func completeFromWorkspace(env Env, complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var words []string
		if !env.workspaceSettings().Unused() {
			_ = env.withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) (err error) {
				words, err = complete(cmd.Context(), client, args, typed)
				return err
			})
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeIntegrations offers the integrations that start with what has been typed.
func completeIntegrations(env Env) cobra.CompletionFunc {
	complete := func(ctx context.Context, client *apiclient.Client, _ []string, typed string) ([]string, error) {
		applied, err := client.Integrations(ctx)
		var ids []string
		for _, i := range applied {
			if strings.HasPrefix(i.Integration, typed) {
				ids = append(ids, output.OneLine(i.Integration))
			}
		}
		return ids, err
	}
	return completeFromWorkspace(env, complete)
}

// completeToolsAndFlags offers an integration's tools and, once one has been named, its flags.
func completeToolsAndFlags(env Env, id string) cobra.CompletionFunc {
	complete := func(ctx context.Context, client *apiclient.Client, args []string, _ string) ([]string, error) {
		if len(args) == 0 {
			return toolCompletions(ctx, client, id)
		}
		return flagCompletions(ctx, client, id+"."+args[0])
	}
	return completeFromWorkspace(env, complete)
}

func toolCompletions(ctx context.Context, client *apiclient.Client, id string) ([]string, error) {
	sets, err := client.Outlines(ctx, id)
	var names []string
	for _, t := range catalogue(sets).tools() {
		names = append(names, output.OneLine(t.Name))
	}
	return names, err
}

func flagCompletions(ctx context.Context, client *apiclient.Client, toolID string) ([]string, error) {
	tool, err := client.Tool(ctx, toolID)
	if err != nil {
		return nil, err
	}
	inputs, err := flaggedInputs(&tool.Tool)
	var flags []string
	for _, name := range flagNames(inputs) {
		flags = append(flags, "--"+name)
	}
	return flags, err
}
