package cli

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const nothingApplied = "No integration has been applied; spotlight apply SOURCE adds one."

// withWorkspace runs use with a client of the workspace that the environment names.
func withWorkspace(ctx context.Context, meter *progress, use func(*apiclient.Client) error) error {
	settings := workspace.FromEnvironment()
	if meter != nil {
		settings.Progress = meter.report
	}
	client, done, err := settings.Connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = done() }() // every change is committed by now
	return use(client)
}

// A view is one run of a command that has --format.
type view struct {
	*apiclient.Client
	Streams
	ctx    context.Context
	args   []string
	asJSON bool
}

// withView gives cmd --format, and has it run with a view that has no client.
func withView(cmd *cobra.Command, streams Streams, run func(v *view) error) *cobra.Command {
	asked := formatFlag(cmd)
	cmd.RunE = running(func(cmd *cobra.Command, args []string) error {
		format, err := chooseFormat(*asked, toolsFormats, isTerminal(streams.Out))
		if err != nil {
			return err
		}
		return run(&view{Streams: streams, ctx: cmd.Context(), args: args, asJSON: format == "json"})
	})
	return cmd
}

// onWorkspace is withView for a command that uses the workspace.
func onWorkspace(cmd *cobra.Command, streams Streams, run func(v *view) error) *cobra.Command {
	return withView(cmd, streams, func(v *view) error {
		return withWorkspace(v.ctx, nil, func(client *apiclient.Client) error {
			v.Client = client
			return run(v)
		})
	})
}

func formatFlag(cmd *cobra.Command) *string {
	defer completeFrom(cmd, "format", toolsFormats)
	return cmd.Flags().String("format", "", "the `FORMAT`: table or json\n(default: table on a terminal, otherwise json)")
}

// show writes a result as JSON, or draws it for a person.
func show[T any](v *view, result T, draw func(s *screen)) error {
	if v.asJSON {
		return writeJSON(v.Out, result)
	}
	s := newScreen(v.Out)
	draw(s)
	return s.flush()
}

// group returns a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: example, RunE: needsCommand}
	cmd.AddCommand(commands...)
	return cmd
}

// note writes anyone's text as one line, which a script can match and a person can paste.
func note(w io.Writer, c colour, text string) {
	s := newScreen(w)
	if text = output.Printable(strings.ReplaceAll(text, "\n", " ")); c != "" {
		text = s.paint(c, text)
	}
	s.line(text)
	_ = s.flush() // there is nowhere left to report it
}

// grid writes anyone's text in columns, under a heading.
func (s *screen) grid(heading []string, rows [][]string) {
	rows = append([][]string{heading}, rows...)
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i := range row {
			row[i] = output.OneLine(row[i])
			widths[i] = max(widths[i], columns(row[i]))
		}
	}
	for n, row := range rows {
		line := ""
		for i, cell := range row {
			line += pad(cell, widths[i]+2)
		}
		if line = strings.TrimRight(line, " "); n == 0 {
			line = s.paint(dim, line)
		}
		s.line(line)
	}
}

// fact writes anyone's text after a label, unless it is empty.
func (s *screen) fact(label string, c colour, text string) {
	const indent = 10
	if text == "" {
		return
	}
	lead := s.paint(dim, pad(label, indent))
	for _, line := range wrap(plainly(text), s.width-indent, ' ') {
		if c != "" {
			line = s.paint(c, line)
		}
		s.line(lead + line)
		lead = pad("", indent)
	}
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }
