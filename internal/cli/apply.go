package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
	"github.com/spotlight-tools/spotlight/toolspec"
)

type applyFlags struct {
	sourceFlags
	format         *string
	strict, dryRun bool
	answerMiB      int64
}

func applyCommand(streams Streams) *cobra.Command {
	f := applyFlags{sourceFlags: sourceFlags{answers: true}}
	cmd := &cobra.Command{
		Use:   "apply SOURCE...",
		Short: "Keep a source's tools in the workspace, so that they can be called",
		Long: `Keep a source's tools in the workspace, in place of any that its integration had.

SOURCE is anything that generate takes. A waiting call whose tool changes is void.
If a description that was applied before cannot be read, its last good tools stay,
and the exit status is 1.`,
		Example: `  spotlight apply petstore.yaml --base-url http://localhost:8080/v3
  spotlight apply integrations/*.spotlight.yaml --strict`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give at least one SOURCE")
			}
			return nil
		},
		RunE: running(func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, streams) }),
	}
	f.format = formatFlag(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail, and keep nothing, if there is a warning")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would change, and keep nothing")
	f.register(cmd)
	cmd.Flags().DurationVar(&f.limits.Call, "call-timeout", time.Minute, "the longest `TIME` for one call")
	cmd.Flags().Int64Var(&f.answerMiB, "max-answer", 16, "the largest answer to a call, in `MiB`")
	return cmd
}

// A packed is a SOURCE, ready to send to the workspace.
type packed struct {
	api.Apply
	integration string
	// bare is where a bare description is, to show in a fix.
	bare string
}

func (f *applyFlags) run(ctx context.Context, locations []string, streams Streams) error {
	format, err := chooseFormat(*f.format, toolsFormats, isTerminal(streams.Out))
	switch {
	case err != nil:
		return err
	case f.answerMiB <= 0 || f.answerMiB > 512 || f.limits.Call < time.Millisecond:
		return usageError("--call-timeout must be above 0, and --max-answer from 1 to 512")
	case len(locations) > 1 && f.integration+f.name+f.baseURL != "":
		return usageError("--integration, --name and --base-url are for one SOURCE at a time")
	}
	f.limits.Answer = f.answerMiB << 20
	meter := &progress{w: streams.Err}
	defer meter.stop()

	// All are read before any is applied, so that a slip in one changes nothing.
	var sources []*packed
	for _, location := range locations {
		p, err := f.pack(ctx, location, len(locations) == 1, streams, meter)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(sources, func(other *packed) bool { return other.integration == p.integration }); i >= 0 {
			return fmt.Errorf("%s and %s are both the integration %s", sources[i].Source, p.Source, p.integration)
		}
		sources = append(sources, p)
	}
	return withWorkspace(ctx, meter, func(client *apiclient.Client) error {
		var results []*api.Applied
		var failures []error
		var remarks bytes.Buffer
		for _, p := range sources {
			applied, err := client.Apply(ctx, p.Apply)
			if err == nil {
				results, err = append(results, applied), f.judge(applied)
				writeRemarks(&remarks, applied, p.bare)
			}
			if err != nil && len(sources) > 1 {
				err = fmt.Errorf("%s: %w", p.integration, err)
			}
			failures = append(failures, withHint(err))
		}
		if meter.stop(); len(results) == 0 {
			return errors.Join(failures...)
		}
		err := show(&view{Streams: streams, asJSON: format == "json"}, results, func(s *screen) {
			for _, applied := range results {
				f.draw(s, applied)
			}
		})
		_, _ = remarks.WriteTo(streams.Err) // there is nowhere left to report it
		return errors.Join(append(failures, err)...)
	})
}

// pack generates the tools here only to find the files that a server needs, or a slip in one of several sources.
func (f *applyFlags) pack(ctx context.Context, location string, alone bool, streams Streams, meter *progress) (*packed, error) {
	recorder, embedded := local.NewRecorder(f.maxBytes()), workspace.FromEnvironment().Embedded()
	through := recorder.Over
	if embedded && alone {
		through = func(files fs.FS) fs.FS { return files }
	}
	src, err := f.open(ctx, location, streams.In, meter, through)
	if err != nil {
		return nil, err
	}
	p := &packed{Apply: api.Apply{
		Source: api.ShownURL(location), Header: src.opts.Header, Include: src.narrowing,
		Limits: api.LimitsOf(src.opts.Limits), Strict: f.strict, DryRun: f.dryRun,
	}}
	for _, host := range src.opts.TrustHosts {
		if u, err := url.Parse(host); err == nil && u.Host != "" { // the rest of a URL may hold a token
			host = u.Host
		}
		p.Hosts = append(p.Hosts, host)
	}
	if src.set != nil {
		var text bytes.Buffer
		err := src.set.WriteJSON(&text)
		p.integration, p.Set = src.set.Integration, text.Bytes()
		return p, err
	}
	if p.integration = src.Definition.Integration; src.Bare {
		p.bare = shownLocation(location)
	}
	// A bare OpenAPI description is the one SOURCE that is needed as a file.
	if !src.Bare || src.Definition.OpenAPI == nil {
		recorder.Forget()
	}
	if !embedded || !alone {
		if p.Files, err = recorder.Bundle(ctx, src.Definition, src.opts); err != nil {
			return nil, withHint(err)
		}
	}
	if embedded {
		p.Files, p.Opened = nil, &api.Opened{Definition: src.Definition, Files: src.opts.Files}
	}
	p.Definition, p.Location, err = src.Definition.Export()
	return p, err
}

func readProblem(applied *api.Applied) string {
	if applied.Described == nil || applied.AwaitsConnection {
		return ""
	}
	return applied.Described.Problem
}

// judge fails an apply that kept the last good tools, so that a script does not take them for new ones.
func (f *applyFlags) judge(applied *api.Applied) error {
	switch unread := readProblem(applied) != ""; {
	case unread && applied.Outdated:
		return errors.New("the source could not be read, so the changes to the definition are not in force")
	case unread:
		return errors.New("the source could not be read, so nothing was applied")
	case f.strict && len(applied.Warnings) > 0:
		return fmt.Errorf("%s under --strict, so nothing was kept", count(len(applied.Warnings), "warning", "warnings"))
	}
	return nil
}

func (f *applyFlags) draw(s *screen, applied *api.Applied) {
	verb := "Applied"
	switch {
	case readProblem(applied) != "":
		verb = "Kept"
	case !applied.Stored:
		verb = "Would apply"
	}
	s.paragraph(0, bold, fmt.Sprintf("%s %s: %s.", verb, applied.Integration.Integration, tally(&applied.Integration)))
	switch c := applied.Changes; {
	case applied.AwaitsConnection && c.Removed == 0:
	case c.Added == applied.Tools && c.Removed == 0 && applied.Stored:
		s.paragraph(2, dim, "To see them: spotlight "+applied.Integration.Integration)
	case c.Added+c.Changed+c.Removed == 0:
		s.paragraph(2, "", "No tool changed.")
	default:
		s.paragraph(2, "", fmt.Sprintf("%d added, %d changed, %d removed.", c.Added, c.Changed, c.Removed))
	}
}

func tally(i *api.Integration) string {
	return count(i.Tools, "tool", "tools") + ", of which " + count(i.Waiting, "waits", "wait") + " for approval"
}

// writeRemarks says what a person should know of an apply or a removal.
func writeRemarks(w *bytes.Buffer, applied *api.Applied, bare string) {
	id := applied.Integration.Integration
	if problem := readProblem(applied); problem != "" {
		note(w, yellow, "warning: "+id+" keeps its last good tools: "+problem)
		return
	}
	_ = writeWarnings(w, setOf(&applied.Integration), bare) // a buffer takes all
	if freed := applied.Changes.Freed; len(freed) > 0 {
		note(w, yellow, "warning: no longer waiting for approval in "+id+": "+strings.Join(freed, ", "))
	}
	if applied.AwaitsConnection {
		note(w, yellow, "warning: "+id+" answered 401 Unauthorized, so it has no tools until an account is connected; run: spotlight connect "+id)
	} else if applied.Unconnected {
		note(w, yellow, "warning: calls to "+id+" need an account that is not connected; run: spotlight connect "+id)
	}
	warnUnrevoked(w, applied.Unrevoked)
	if applied.Hostless > 0 {
		note(w, yellow, "warning: "+count(applied.Hostless, "tool", "tools")+" of "+id+" cannot be called, since the source names no host; apply it with --base-url URL")
	}
	for _, name := range applied.MissingSecrets {
		note(w, yellow, "warning: calls to "+id+" need a secret that is not set; run: spotlight secrets set "+name+" --host HOST")
	}
	if voided := applied.Changes.Voided; len(voided) > 0 {
		note(w, yellow, voidedNote(voided))
	}
}

func voidedNote(ids []string) string {
	return count(len(ids), "waiting call is", "waiting calls are") + " now void: " + strings.Join(ids, ", ")
}

// setOf returns as much of a tool set as writeWarnings needs.
func setOf(i *api.Integration) *toolspec.Set {
	return &toolspec.Set{Integration: i.Integration, Name: i.Name, Described: i.Described, Warnings: i.Warnings}
}
