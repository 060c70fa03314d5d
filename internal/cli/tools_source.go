package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// toolSource is where list, search and describe get their tools: a source, or the workspace.
type toolSource struct {
	sourceFlags
	from string

	// whole asks for the one tool that the argument names, with all its details. The workspace then also gives
	// learned, which is what it knows of the tool's answers, and rule, which is the caller's own rule for it.
	whole   bool
	learned string
	rule    approvaldefaults.Rule
	// uncut is the whole schema of that tool, if its own is cut.
	uncut json.RawMessage

	// limit asks the workspace itself to search for the arguments, where it can. The result is then in
	// found, and no sets are fetched.
	limit *uint
	found *api.Found
}

func (f *toolSource) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "read the tools from this `SOURCE`, as generate does")
	f.sourceFlags.register(cmd)
}

// sets returns one set for each integration.
func (f *toolSource) sets(cmd *cobra.Command, args []string, env Env) (catalogue, error) {
	ctx := cmd.Context()
	if f.from != "" {
		src, err := f.load(ctx, f.from, env)
		if err != nil {
			return nil, err
		}
		if f.whole {
			f.complete(src.set, args[0])
		}
		return catalogue{src.set}, nil
	}
	if err := refuseSourceFlags(cmd); err != nil {
		return nil, err
	}
	var sets catalogue
	err := env.withWorkspace(ctx, nil, func(client *apiclient.Client) (err error) {
		sets, err = f.fromWorkspace(ctx, client, args)
		return err
	})
	searched := f.found != nil && f.found.Among > 0
	if err == nil && len(sets) == 0 && !searched {
		note(env.Err, "", nothingApplied+" --from SOURCE reads tools without applying them.")
	}
	return sets, err
}

// complete finds the sources of one tool's ids and its whole schema, as the workspace does for its own.
func (f *toolSource) complete(set *toolspec.Set, name string) {
	if t := set.Tool(name); t != nil {
		t.IDSources = toolspec.NewIndex(set.Tools).IDSources(t)
		f.uncut = set.UncutSchema(t)
	}
}

// refuseSourceFlags fails if a flag was given that means nothing without --from.
func refuseSourceFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"format", "limit", "path", "integration", "include", "exclude"}, flag.Name) {
			err = usageError("--%s is for reading a source, so it needs --from SOURCE", flag.Name)
		}
	})
	return err
}

func (f *toolSource) fromWorkspace(ctx context.Context, client *apiclient.Client, args []string) (catalogue, error) {
	if f.whole {
		return f.one(ctx, client, args[0])
	}
	if f.limit != nil && len(f.include)+len(f.exclude) == 0 {
		limit := int(min(*f.limit, math.MaxInt32))
		var err error
		f.found, err = client.Search(ctx, f.integration, strings.Join(args, " "), limit)
		if err != nil || f.found.Among > 0 {
			return nil, err
		}
	}
	sets, err := client.Outlines(ctx, f.integration)
	if err != nil {
		return nil, err
	}
	return f.narrowAll(sets), nil
}

func (f *toolSource) one(ctx context.Context, client *apiclient.Client, name string) (catalogue, error) {
	t, err := findTool(ctx, client, f.integration, name)
	if err != nil {
		return nil, err
	}
	f.learned = t.Learned
	f.rule = t.Rule
	if t.Tool.Cut {
		if f.uncut, err = client.UncutSchema(ctx, t.Tool.ID); err != nil {
			return nil, err
		}
	}
	return catalogue{{Schemes: t.Schemes, Tools: []toolspec.Tool{t.Tool}}}, nil
}

// narrowAll applies the patterns to each set. A pattern is reported only if it matches in none of them.
func (f *toolSource) narrowAll(c catalogue) catalogue {
	if len(c) == 0 || len(f.include)+len(f.exclude) == 0 {
		return c
	}
	unmatched := (&toolspec.Set{Tools: c.tools()}).Select(f.include, f.exclude).Warnings
	for i, set := range c {
		c[i] = set.Select(f.include, f.exclude)
		c[i].Warnings = set.Warnings
	}
	c[0].Warnings = append(c[0].Warnings, unmatched...)
	return c
}

// findTool returns the workspace's tool with that ID or name, in one integration
// or in any. It lists all the tools only for a name that is shared or unknown.
func findTool(ctx context.Context, client *apiclient.Client, integration, name string) (*api.Tool, error) {
	id := name
	if integration != "" && !strings.HasPrefix(name, integration+".") {
		id = integration + "." + name
	}
	t, missed := client.Tool(ctx, id)
	notOffered := api.CodeOf(missed) == api.NotOffered
	if !notOffered && api.CodeOf(missed) != api.NoTool {
		return t, missed
	}
	if integration == "" && name != "" && !strings.Contains(name, ".") {
		sets, err := client.Named(ctx, name)
		if err != nil {
			return nil, err
		}
		if tools := catalogue(sets).tools(); len(tools) == 1 {
			return client.Tool(ctx, tools[0].ID)
		}
	}
	sets, err := client.Outlines(ctx, integration)
	if err != nil {
		return nil, err
	}
	outline, err := catalogue(sets).find(name)
	if err != nil && notOffered {
		return nil, fmt.Errorf("%w; spotlight tools list shows them", missed)
	}
	if err != nil {
		return nil, err
	}
	return client.Tool(ctx, outline.ID)
}
