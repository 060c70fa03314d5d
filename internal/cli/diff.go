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

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// As with diff(1), 1 means that something changed, and 2 that the comparison failed.
const (
	exitChanged    = 1
	exitDiffFailed = 2
)

var diffFormats = []string{"table", "json", "markdown"}

type diffFlags struct {
	sourceFlags
	format, output string
}

func diffCommand(env Env) *cobra.Command {
	f := diffFlags{sourceFlags: sourceFlags{skipSavedSets: true}}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how two sources' tools differ",
		Long: `Show how the tools of two sources differ. First come the tools that used to
wait and no longer do, or that now lead to another operation or host.

OLD and NEW are each a SOURCE, as for generate, and the flags apply to both,
except that --overlay leaves a saved tool set as it is.
The exit status is 0 if nothing changed, 1 if something did, and 2 on an error.`,
		Example: `  spotlight diff tools.json petstore.spotlight.yaml
  git show main:openapi.yaml | spotlight diff - openapi.yaml --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("give two sources, OLD and NEW, not %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(cmd.Context(), args[0], args[1], env)
			exit, hasStatus := errors.AsType[*exitError](err)
			if err == nil || errors.Is(err, errChanged) || hasStatus && exit.status == exitUsage {
				return err
			}
			// The error is printed here, because Run would take this status for wrong usage and point to --help.
			printError(env.Err, err, "")
			return &exitError{status: exitDiffFailed}
		},
	}
	cmd.Flags().StringVar(&f.format, "format", "",
		"the `FORMAT`: "+strings.Join(diffFormats, ", ")+"\n"+defaultFormatHelp)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "replace this `FILE`, in one step")
	f.register(cmd)
	completeFrom(cmd, "format", diffFormats)
	return cmd
}

var errChanged = &exitError{status: exitChanged}

func (f *diffFlags) run(ctx context.Context, from, to string, env Env) error {
	format, err := chooseFormat(f.format, diffFormats, f.output == "" && isTerminal(env.Out))
	switch {
	case err != nil:
		return err
	case from == "-" && to == "-":
		return usageError("only one of OLD and NEW can be standard input")
	case len(f.headers) > 0 && onTwoOrigins(from, to):
		return usageError("--header goes to one origin alone, and OLD and NEW are on two; " +
			"save one first with generate -o")
	}
	before, err := f.load(ctx, from, env)
	if err != nil {
		return fmt.Errorf("OLD: %w", err)
	}
	after, err := f.load(ctx, to, env)
	if err != nil {
		return fmt.Errorf("NEW: %w", err)
	}
	if len(f.overlays) > 0 && before.Set != nil && after.Set != nil {
		return errOverlayOnSet
	}
	changes, err := toolspec.Diff(before.set, after.set)
	if err != nil {
		return err
	}
	if before.Bare || after.Bare {
		// A bare description's id and name are only guessed from its title.
		changes = slices.DeleteFunc(changes, func(c toolspec.Change) bool { return c.Kind == toolspec.IntegrationRenamed })
	}
	report := newDiffReport(changes)
	err = writeTo(f.output, env.Out, func(w io.Writer) error {
		switch format {
		case "table":
			return report.writeTable(w)
		case "markdown":
			return report.writeMarkdown(w)
		}
		return writeIndented(w, report)
	})
	catalogue{after.set}.explainGaps(env.Err)
	if err == nil && len(changes) > 0 {
		return errChanged
	}
	return err
}

// onTwoOrigins reports whether both sources are URLs, with different origins.
func onTwoOrigins(first, second string) bool {
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	if errA != nil || errB != nil || a.Host == "" || b.Host == "" {
		return false
	}
	return !urls.SameOrigin(a, b)
}
