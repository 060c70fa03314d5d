package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// sourceFlags are the flags of every command that reads a SOURCE.
type sourceFlags struct {
	integration, name, baseURL, kind      string
	include, exclude, allowHosts, headers []string
	answers                               bool
	maxMiB, maxSetMiB                     int64
	limits                                integration.Limits
}

var kinds = []string{"openapi", "graphql", "mcp"}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.integration, "integration", "", "the `ID` that starts each tool's id")
	flags.StringVar(&f.name, "name", "", "the `NAME` that people are shown")
	flags.StringVar(&f.baseURL, "base-url", "", "send calls to this `URL`")
	flags.StringVar(&f.kind, "kind", "", "the `KIND` of source: "+strings.Join(kinds, ", "))
	flags.StringArrayVar(&f.include, "include", nil, "keep only the tools that match `PATTERN`")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the tools that match `PATTERN`")
	flags.StringArrayVar(&f.allowHosts, "allow-host", nil, "let references and redirects reach a `HOST`")
	flags.StringArrayVar(&f.headers, "header", nil, "read a private source with a `HEADER`, or @file")
	flags.Int64Var(&f.maxMiB, "max-size", 256, "the largest description, in `MiB`")
	flags.Int64Var(&f.maxSetMiB, "max-set", 0, "the largest tool set, in `MiB` (default 128)")
	flags.IntVar(&f.limits.Depth, "max-depth", 500, "nest at most `N` levels")
	flags.IntVar(&f.limits.Files, "max-files", 10_000, "read at most `N` files")
	flags.IntVar(&f.limits.Redirects, "max-redirects", 5, "follow at most `N` redirects")
	flags.DurationVar(&f.limits.Fetch, "timeout", time.Minute, "the longest `TIME` for one URL")
	completeFrom(cmd, "kind", kinds)
}

func completeFrom(cmd *cobra.Command, flag string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // it fails only for an unknown flag
}

func (f *sourceFlags) options() (integration.Options, error) {
	opts := integration.Options{TrustHosts: slices.Clone(f.allowHosts), ProxyFromEnvironment: true, Answers: f.answers, Limits: f.limits}
	if f.kind != "" && !slices.Contains(kinds, f.kind) {
		return opts, usageError("--kind must be one of %s, not %q", strings.Join(kinds, ", "), f.kind)
	}
	if f.maxMiB <= 0 || f.maxSetMiB < 0 || f.limits.Depth <= 0 || f.limits.Files <= 0 || f.limits.Fetch <= 0 {
		return opts, usageError("--max-size, --max-set, --max-depth, --max-files and --timeout must be above 0")
	}
	opts.Limits.Set = min(f.maxSetMiB, 1<<20) << 20
	opts.Limits.Bytes, opts.Limits.Redirects = f.maxBytes(), cmp.Or(f.limits.Redirects, -1)
	var err error
	opts.Header, err = parseHeaders(f.headers)
	return opts, err
}

func (f *sourceFlags) maxBytes() int64 { return min(f.maxMiB, 1<<20) << 20 }

// parseHeaders reads --header. Its errors never quote a value.
func parseHeaders(flags []string) (http.Header, error) {
	header := http.Header{}
	for _, flag := range flags {
		lines := []string{flag}
		if name, fromFile := strings.CutPrefix(flag, "@"); fromFile {
			text, err := readText(name)
			if err != nil {
				return nil, fmt.Errorf("--header: %w", err)
			}
			lines = slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		}
		for _, line := range lines {
			name, value, ok := strings.Cut(strings.TrimSpace(line), ":")
			if value = strings.TrimSpace(value); !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, usageError("--header takes 'Name: value', or @FILE with one such header on each line")
			}
			header.Add(name, value)
		}
	}
	return header, nil
}

// readText reads a file that a person saved, in UTF-8 or, after a byte order mark, UTF-16.
func readText(name string) (string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	return decodeText(data)
}

func decodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return string(data), err
}

// A loaded is a SOURCE with the tools that it gives.
type loaded struct {
	*integration.Source
	set *toolspec.Set
	// opts and narrowing are what a definition's tools are generated with.
	opts      integration.Options
	narrowing []string
}

// load reads a SOURCE and generates its tools.
func (f *sourceFlags) load(ctx context.Context, location string, streams Streams) (*loaded, error) {
	meter := &progress{w: streams.Err}
	defer meter.stop()
	src, err := f.open(ctx, location, streams.In, meter, func(files fs.FS) fs.FS { return files })
	if err != nil || src.set != nil {
		return src, err
	}
	if src.set, err = integration.Generate(ctx, src.Definition, src.opts); err != nil {
		return nil, withHint(err)
	}
	if len(src.narrowing) > 0 {
		src.set = src.set.Select(src.narrowing, nil)
	}
	return src, nil
}

// open reads a SOURCE, and has its tools only if it is a saved set. It grants the hosts
// and files that the user named, on the command line or in a definition of their own.
func (f *sourceFlags) open(ctx context.Context, location string, stdin io.Reader, meter *progress, through func(fs.FS) fs.FS) (*loaded, error) {
	opts, err := f.options()
	if err != nil {
		return nil, err
	}
	opts.Progress = meter.report

	var src *integration.Source
	remote := strings.Contains(location, "://")
	if location == "-" {
		src, err = integration.Read(ctx, "standard input", stdin, integration.Kind(f.kind), opts)
	} else {
		if remote {
			opts.TrustHosts = append(opts.TrustHosts, location)
		} else {
			opts.Files = through(local.Files(location))
		}
		src, err = integration.Open(ctx, location, integration.Kind(f.kind), opts)
	}
	if err != nil {
		return nil, withHint(err)
	}
	if src.Set != nil {
		set, err := f.narrow(src.Set)
		return &loaded{Source: src, set: set, opts: opts}, err
	}
	tidyHeap(src.Definition)
	if src.Bare && remote && f.baseURL != "" && isLive(src.Definition) {
		return f.openLive(ctx, src, opts)
	}
	narrowing, err := f.amend(src.Definition)
	if err != nil {
		return nil, err
	}
	if !remote {
		hosts, files := src.Definition.Named()
		opts.TrustHosts, opts.Files = append(opts.TrustHosts, hosts...), through(local.Files(files...))
	} else if f.baseURL != "" {
		opts.TrustHosts = append(opts.TrustHosts, f.baseURL)
	}
	return &loaded{Source: src, opts: opts, narrowing: narrowing}, nil
}

func (f *sourceFlags) narrow(set *toolspec.Set) (*toolspec.Set, error) {
	if f.integration != "" && f.integration != set.Integration || f.name != "" && f.name != set.Name || f.baseURL != "" {
		return nil, usageError("--integration, --name and --base-url cannot change a saved tool set; generate it again from its source")
	}
	if len(f.include)+len(f.exclude) == 0 {
		return set, nil
	}
	return set.Select(f.include, f.exclude), nil
}

// amend applies the flags to a definition. --include can only narrow the
// definition's own list, so where there is one it is returned, to apply afterwards.
func (f *sourceFlags) amend(def *integration.Definition) (narrowing []string, err error) {
	narrowing = f.include
	def.Integration, def.Name = cmp.Or(f.integration, def.Integration), cmp.Or(f.name, def.Name)
	switch {
	case f.baseURL == "":
	case def.OpenAPI != nil:
		def.OpenAPI.BaseURL = f.baseURL
	case def.GraphQL != nil:
		def.GraphQL.URL = f.baseURL
	case def.MCP != nil:
		def.MCP.URL = f.baseURL
	default:
		return nil, usageError("--base-url cannot change hand-written tools, whose actions have whole URLs")
	}
	if rules := def.Rules(); rules != nil {
		rules.Exclude = append(rules.Exclude, f.exclude...)
		if len(rules.Include) == 0 {
			rules.Include, narrowing = f.include, nil
		}
	}
	// The definition was sound as it was read, so any problem now is a flag's.
	var refused *integration.DefinitionError
	if errors.As(def.Check(), &refused) {
		p := refused.Problems[0]
		flag := "integration"
		for _, key := range p.Path {
			flag = cmp.Or(map[string]string{"baseUrl": "base-url", "url": "base-url", "include": "include", "exclude": "exclude"}[key], flag)
		}
		return nil, usageError("--%s %s", flag, p.Message)
	}
	return narrowing, nil
}

// withHint adds the flag that gets past a refusal.
func withHint(err error) error {
	var failed *integration.SourceError
	hint := ""
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case errors.Is(err, integration.ErrLimit):
		hint = "--help lists the flags that raise the limits"
	case errors.Is(err, integration.ErrNotAllowed) && strings.Contains(err.Error(), "allowed host"):
		hint = "--allow-host allows one"
	case !errors.As(err, &failed):
	case failed.Status == http.StatusUnauthorized || failed.Status == http.StatusForbidden:
		hint = "a private source needs --header 'Authorization: ...'"
	case slices.Contains([]int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable}, failed.Status):
		hint = "a live endpoint needs --kind graphql or --kind mcp"
	}
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// shownLocation returns a SOURCE without the parts of a URL that may hold a credential.
func shownLocation(location string) string {
	if location == "-" {
		return "PATH-OF-THE-DESCRIPTION"
	}
	return api.ShownURL(location)
}
