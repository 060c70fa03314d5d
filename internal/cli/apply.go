package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
)

type applyFlags struct {
	sourceFlags
	format         *string
	strict, dryRun bool
	answerMiB      int64
	secret         secretFlags
	// repeated holds the flags that a hint gives again.
	repeated []string
}

func applyCommand(env Env) *cobra.Command {
	f := applyFlags{sourceFlags: sourceFlags{answers: true}}
	cmd := &cobra.Command{
		Use:   "apply SOURCE...",
		Short: "Keep a source's tools in the workspace, so that they can be called",
		Long: `Keep a source's tools in the workspace, in place of any that its integration had.

SOURCE is anything that generate takes. A waiting call whose tool changes is void.
If a description that was applied before cannot be read, its last good tools stay,
and the exit status is 1.

--secret sends a key where the description says, or else as a Bearer token. If the
secret is not set, its value is read from standard input. It is bound to the host of
--base-url, or to the description's own; name any other with --host. SCHEME is one of
the description's, or bearer, basic, header:NAME, query:NAME or cookie:NAME.`,
		Example: `  spotlight apply petstore.yaml --base-url http://localhost:8080/v3
  spotlight apply https://git.acme.example/swagger.v1.json --secret GITEA_TOKEN
  spotlight apply integrations/*.spotlight.yaml --strict`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give at least one SOURCE")
			}
			return nil
		},
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error {
			f.secret.prefixGiven = cmd.Flags().Changed("prefix")
			f.repeated = repeatableFlags(cmd.Flags())
			return f.run(cmd.Context(), args, env)
		}),
	}
	f.format = formatFlag(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail, and keep nothing, if there is a warning")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would change, and keep nothing")
	f.secret.register(cmd.Flags())
	f.register(cmd)
	cmd.Flags().DurationVar(&f.limits.Call, "call-timeout", time.Minute, "the longest `TIME` for one call")
	cmd.Flags().Int64Var(&f.answerMiB, "max-answer", 16, "the largest answer to a call, in `MiB`")
	return cmd
}

// An applyRequest is a SOURCE that has been read, and is ready to send to the workspace.
type applyRequest struct {
	api.Apply
	integration string
	source      integration.SourceInfo
	// bare is what a warning's fix shows of a bare description. It is nil for any other source.
	bare *bareSource
	// def is nil for a saved set.
	def *integration.Definition
	// pendingSecrets names those that a dry run would have set.
	pendingSecrets []string
	// findMistake generates the tools here. It is nil if that has been done, or if the workspace is in this process.
	findMistake func() error
}

// send has the workspace apply the request, or try it.
func (req *applyRequest) send(inv *invocation, dryRun bool) (*api.Applied, error) {
	apply := req.Apply
	apply.DryRun = dryRun
	applied, err := inv.Apply(inv.ctx, apply)
	if api.CodeOf(err) != "" && req.findMistake != nil {
		// A server has only a copy of the definition, and so cannot name the line.
		err = cmp.Or(req.findMistake(), err)
	}
	return applied, err
}

func (f *applyFlags) run(ctx context.Context, locations []string, env Env) error {
	format, err := chooseFormat(*f.format, toolsFormats, isTerminal(env.Out))
	switch {
	case err != nil:
		return err
	case f.answerMiB <= 0 || f.answerMiB > 512 || f.limits.Call < time.Millisecond:
		return usageError("--call-timeout must be above 0, and --max-answer from 1 to 512")
	case len(locations) > 1 && f.integration+f.name+f.baseURL != "":
		return usageError("--integration, --name and --base-url are for one SOURCE at a time")
	}
	if err := f.secret.check(len(locations)); err != nil {
		return err
	}
	f.limits.Answer = f.answerMiB << 20
	meter := &progress{w: env.Err}
	defer meter.stop()

	// With --secret, reading the source may itself need the workspace.
	var requests []*applyRequest
	if len(f.secret.names) == 0 {
		requests, err = f.readAll(ctx, locations, env, meter)
	}
	if err != nil {
		return err
	}
	return env.withWorkspace(ctx, meter, func(client *apiclient.Client) error {
		inv := &invocation{Client: client, Env: env, ctx: ctx, asJSON: format == "json"}
		if requests == nil {
			s := &signIn{applyFlags: f, inv: inv, meter: meter, location: locations[0]}
			return s.run()
		}
		_, err := f.applyAll(inv, requests, meter)
		return err
	})
}

// readAll reads every SOURCE before any is applied, so that a mistake in one changes nothing.
func (f *applyFlags) readAll(
	ctx context.Context, locations []string, env Env, meter *progress,
) ([]*applyRequest, error) {
	var requests []*applyRequest
	for _, location := range locations {
		req, err := f.read(ctx, location, len(locations) == 1, env, meter)
		if refusedReader(err) {
			words := slices.Concat([]string{"apply"}, f.argumentsFor(location), []string{"--secret", "KEY"})
			if sourceStatus(err) == http.StatusForbidden {
				words = append(words, "--host", hostOf(location))
			}
			return nil, fmt.Errorf("%w, or a key that calls will use too: %s", err, commandLine(words...))
		}
		if err != nil {
			return nil, err
		}
		for _, other := range requests {
			if other.integration == req.integration {
				return nil, fmt.Errorf("%s and %s are both the integration %s",
					other.Source, req.Source, req.integration)
			}
		}
		requests = append(requests, req)
	}
	return requests, nil
}

// applyAll goes on after a failure, and prints the results and then their warnings.
func (f *applyFlags) applyAll(inv *invocation, requests []*applyRequest, meter *progress) ([]*api.Applied, error) {
	var results []*api.Applied
	var failures []error
	var warnings bytes.Buffer
	for _, req := range requests {
		applied, err := req.send(inv, req.DryRun)
		if err == nil {
			isPending := func(name string) bool { return slices.Contains(req.pendingSecrets, name) }
			applied.MissingSecrets = slices.DeleteFunc(applied.MissingSecrets, isPending)
			results = append(results, applied)
			writeApplyWarnings(&warnings, applied, req.bare)
			err = f.checkApplied(applied)
		}
		if err != nil && len(requests) > 1 {
			err = fmt.Errorf("%s: %w", req.integration, err)
		}
		failures = append(failures, withGenerateHint(err, req.source))
	}
	meter.stop()
	if len(results) == 0 {
		return nil, errors.Join(failures...)
	}
	err := show(inv, results, func(s *screen) {
		for _, applied := range results {
			f.draw(s, applied)
		}
	})
	_, _ = warnings.WriteTo(inv.Err) // there is nowhere left to report it
	return results, errors.Join(append(failures, err)...)
}

// read prepares one SOURCE. The workspace generates the tools that it keeps. They are generated here
// too only to find which of a description's other files a server needs, or a mistake in one of several sources.
func (f *applyFlags) read(
	ctx context.Context, location string, alone bool, env Env, meter *progress,
) (*applyRequest, error) {
	embedded := env.workspaceSettings().Embedded()
	readHere := !embedded || !alone
	recorder := local.NewRecorder(f.maxBytes())
	files := local.Files
	if readHere {
		files = func(named ...string) fs.FS { return recorder.Over(local.Files(named...)) }
	}
	src, err := f.open(ctx, location, env.In, meter, files)
	if err != nil {
		return nil, err
	}
	req := &applyRequest{Apply: api.Apply{
		Source:  urls.ShownText(location),
		Header:  src.opts.Header,
		Hosts:   hostsOf(src.opts.TrustHosts),
		Include: src.includeAfter,
		Limits:  api.LimitsOf(src.opts.Limits),
		Strict:  f.strict,
		DryRun:  f.dryRun,
	}}
	if src.set != nil {
		var text bytes.Buffer
		err := src.set.WriteJSON(&text)
		req.integration = src.set.Integration
		req.Set = text.Bytes()
		return req, err
	}

	req.def = src.Definition
	req.Arguments = f.argumentsFor(location)
	req.integration = src.Definition.Integration
	req.source = src.Definition.SourceInfo()
	if src.Bare {
		req.bare = &bareSource{location: location, overlays: f.overlays}
	}
	// The SOURCE itself is needed as a file only if it is a bare description whose text is not in the definition.
	if !src.Bare || req.source.Document != "" {
		recorder.Forget()
	}
	switch {
	case !alone:
		req.Files, err = recorder.CheckedBundle(ctx, src.Definition, src.opts)
	case !embedded:
		req.Files, err = recorder.Bundle(ctx, src.Definition, src.opts)
		req.findMistake = func() error {
			_, err := recorder.CheckedBundle(ctx, src.Definition, src.opts)
			return err
		}
	}
	if err != nil {
		return nil, withHint(err)
	}
	if embedded {
		req.Files = nil
		req.Opened = &api.Opened{Definition: src.Definition, Files: src.opts.Files}
	}
	req.Definition, req.Location, err = src.Definition.Export()
	return req, err
}

// argumentsFor returns the arguments that would apply one SOURCE again.
func (f *applyFlags) argumentsFor(location string) []string {
	return append([]string{shownLocation(location)}, f.repeated...)
}

// hostsOf cuts each URL among trusted hosts down to its host, since the rest of it may hold a token.
func hostsOf(trusted []string) []string {
	var hosts []string
	for _, host := range trusted {
		if u, err := url.Parse(host); err == nil && u.Host != "" {
			host = u.Host
		}
		hosts = append(hosts, host)
	}
	return hosts
}
