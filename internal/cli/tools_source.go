package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// toolSource is where list, search and describe get their tools.
type toolSource struct {
	sourceFlags
	from string
}

func (f *toolSource) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "read the tools from this `SOURCE`, as generate does")
	f.sourceFlags.register(cmd)
}

// sets returns one set for each integration.
func (f *toolSource) sets(ctx context.Context, streams Streams) ([]*toolspec.Set, error) {
	if f.from == "" {
		return nil, usageError("say where the tools are, with --from SOURCE")
	}
	src, err := f.load(ctx, f.from, streams)
	if err != nil {
		return nil, err
	}
	return []*toolspec.Set{src.set}, nil
}
