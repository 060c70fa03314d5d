package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// As with diff(1), 1 means that something changed, and 2 that the comparison failed.
const (
	exitChanged = 1
	exitTrouble = 2
)

var diffFormats = []string{"table", "json", "markdown"}

type diffFlags struct {
	sourceFlags
	format, output string
}

func diffCommand(streams Streams) *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how two sources' tools differ",
		Long: `Show how the tools of two sources differ. First come the tools that used to
wait and no longer do, or that now lead to another operation or host.

OLD and NEW are each a SOURCE, as for generate, and the flags apply to both.
The exit status is 0 if nothing changed, 1 if something did, and 2 on trouble.`,
		Example: `  spotlight diff tools.json petstore.spotlight.yaml
  git show main:openapi.yaml | spotlight diff - openapi.yaml --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("give two sources, OLD and NEW, not %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(cmd.Context(), args[0], args[1], streams)
			var exit *exitError
			if err == nil || errors.As(err, &exit) && exit.status == exitUsage || errors.Is(err, errChanged) {
				return err
			}
			// Run would take this status for wrong usage, and point to --help.
			s := newScreen(streams.Err)
			s.line(s.paint(red, "error:") + " " + output.Printable(err.Error()))
			_ = s.flush() // there is nowhere left to report it
			return &exitError{status: exitTrouble}
		},
	}
	cmd.Flags().StringVar(&f.format, "format", "", "the `FORMAT`: "+strings.Join(diffFormats, ", ")+"\n(default: table on a terminal, otherwise json)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "replace this `FILE`, in one step")
	f.register(cmd)
	completeFrom(cmd, "format", diffFormats)
	return cmd
}

var errChanged = &exitError{status: exitChanged}

func (f *diffFlags) run(ctx context.Context, from, to string, streams Streams) error {
	format, err := chooseFormat(f.format, diffFormats, f.output == "" && isTerminal(streams.Out))
	switch {
	case err != nil:
		return err
	case from == "-" && to == "-":
		return usageError("only one of OLD and NEW can be standard input")
	case len(f.headers) > 0 && onTwoOrigins(from, to):
		return usageError("--header goes to one origin alone, and OLD and NEW are on two; save one first with generate -o")
	}
	var sides [2]*loaded
	for i, location := range []string{from, to} {
		if sides[i], err = f.load(ctx, location, streams); err != nil {
			return fmt.Errorf("%s: %w", [...]string{"OLD", "NEW"}[i], err)
		}
	}
	changes, err := toolspec.Diff(sides[0].set, sides[1].set)
	if err != nil {
		return err
	}
	if sides[0].Bare || sides[1].Bare { // whose id and name are only guesses from its title
		changes = slices.DeleteFunc(changes, func(c toolspec.Change) bool { return c.Kind == toolspec.IntegrationRenamed })
	}
	report := newDiffReport(changes)
	err = writeTo(f.output, streams.Out, func(w io.Writer) error {
		switch format {
		case "table":
			return report.writeTable(w)
		case "markdown":
			return report.writeMarkdown(w)
		}
		return writeIndented(w, report)
	})
	catalogue{sides[1].set}.explainGaps(streams.Err)
	if err == nil && len(changes) > 0 {
		return errChanged
	}
	return err
}

func onTwoOrigins(first, second string) bool {
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	return errA == nil && errB == nil && a.Host != "" && b.Host != "" && (a.Scheme != b.Scheme || !strings.EqualFold(a.Host, b.Host))
}
