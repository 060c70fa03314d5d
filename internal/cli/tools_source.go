package cli

import (
	"context"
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
	// whole asks for all of the tool that the argument names, and learned is then
	// what the workspace knows of its answers, and rule the caller's own.
	whole   bool
	learned string
	rule    approvaldefaults.Rule
	// limit asks the workspace to search for the arguments, where it can. Then found stands in for the sets.
	limit *uint
	found *api.Found
}

func (f *toolSource) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "read the tools from this `SOURCE`, as generate does")
	f.sourceFlags.register(cmd)
}

// sets returns one set for each integration.
func (f *toolSource) sets(cmd *cobra.Command, args []string, streams Streams) (c catalogue, err error) {
	ctx := cmd.Context()
	if f.from != "" {
		src, err := f.load(ctx, f.from, streams)
		if err != nil {
			return nil, err
		}
		return catalogue{src.set}, nil
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"format", "limit", "integration", "include", "exclude"}, flag.Name) {
			err = usageError("--%s is for reading a source, so it needs --from SOURCE", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	err = withWorkspace(ctx, nil, func(client *apiclient.Client) (err error) {
		if f.whole {
			c, err = f.one(ctx, client, args[0])
			return err
		}
		if f.limit != nil && len(f.include)+len(f.exclude) == 0 {
			f.found, err = client.Search(ctx, f.integration, strings.Join(args, " "), int(min(*f.limit, math.MaxInt32)))
			if err != nil || f.found.Among > 0 {
				return err
			}
		}
		if c, err = client.Outlines(ctx, f.integration); err == nil {
			c = f.narrowAll(c)
		}
		return err
	})
	if err == nil && len(c) == 0 && (f.found == nil || f.found.Among == 0) {
		note(streams.Err, "", nothingApplied+" --from SOURCE reads tools without applying them.")
	}
	return c, err
}

func (f *toolSource) one(ctx context.Context, client *apiclient.Client, name string) (catalogue, error) {
	t, err := findTool(ctx, client, f.integration, name)
	if err != nil {
		return nil, err
	}
	f.learned, f.rule = t.Learned, t.Rule
	return catalogue{{Tools: []toolspec.Tool{t.Tool}}}, nil
}

// narrowAll applies the patterns to each set. One that matches in any set is not reported for the rest.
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
// or in any. Only a shared or unknown name costs a look at all the others.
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
		} else if tools := catalogue(sets).tools(); len(tools) == 1 {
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
	} else if err != nil {
		return nil, err
	}
	return client.Tool(ctx, outline.ID)
}
