package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// shownLocation returns a SOURCE without the parts of a URL that may hold a credential.
func shownLocation(location string) string {
	if location == "-" {
		return "PATH-OF-THE-DESCRIPTION"
	}
	return urls.ShownText(location)
}

// A loadedSource is a SOURCE with the tools that it gives.
type loadedSource struct {
	*integration.Source
	set *toolspec.Set
	// opts is what a definition's tools are generated with, and includeAfter the patterns that then narrow them.
	opts         integration.Options
	includeAfter []string
}

// load reads a SOURCE and generates its tools.
func (f *sourceFlags) load(ctx context.Context, location string, env Env) (*loadedSource, error) {
	meter := &progress{w: env.Err}
	defer meter.stop()
	src, err := f.open(ctx, location, env.In, meter, local.Files)
	if err != nil || src.set != nil {
		return src, err
	}
	src.set, err = integration.Generate(ctx, src.Definition, src.opts)
	if err != nil {
		return nil, withGenerateHint(err, src.Definition.SourceInfo())
	}
	if len(src.includeAfter) > 0 {
		src.set = src.set.Select(src.includeAfter, nil)
	}
	return src, nil
}

// open reads a SOURCE, and mostly leaves its tools to be generated. It allows the hosts and files that the user
// named, on the command line or in a local definition. files is [local.Files], or a function that wraps it.
func (f *sourceFlags) open(
	ctx context.Context, location string, stdin io.Reader, meter *progress, files func(named ...string) fs.FS,
) (*loadedSource, error) {
	opts, err := f.options()
	if err != nil {
		return nil, err
	}
	opts.Progress = meter.report

	var src *integration.Source
	kind := integration.Kind(f.kind)
	remote := strings.Contains(location, "://")
	switch {
	case location == "-":
		src, err = integration.Read(ctx, "standard input", stdin, kind, opts)
	case remote:
		opts.TrustHosts = append(opts.TrustHosts, location)
		src, err = integration.Open(ctx, location, kind, opts)
	default:
		opts.Files = files(location)
		src, err = integration.Open(ctx, location, kind, opts)
	}
	if err != nil {
		return nil, withHint(err)
	}
	if src.Set != nil {
		set, err := f.narrow(src.Set)
		return &loadedSource{Source: src, set: set, opts: opts}, err
	}
	collectBeforeGenerating(src.Definition)
	if src.Bare && f.integration != "" {
		src.Definition.Name = nameForID(src.Definition, f.integration)
	}
	overlayHosts, overlayFiles, err := f.addOverlays(src, location)
	if err != nil {
		return nil, err
	}
	if src.Bare && remote && f.baseURL != "" && src.Definition.SourceInfo().Live {
		return f.openLive(ctx, src, opts)
	}
	includeAfter, err := f.amend(src.Definition)
	if err != nil {
		return nil, err
	}
	if !remote {
		namedHosts, namedFiles := src.Definition.Named()
		opts.TrustHosts = append(opts.TrustHosts, namedHosts...)
		opts.Files = files(namedFiles...)
		return &loadedSource{Source: src, opts: opts, includeAfter: includeAfter}, nil
	}
	if f.baseURL != "" {
		opts.TrustHosts = append(opts.TrustHosts, f.baseURL)
	}
	opts.TrustHosts = append(opts.TrustHosts, overlayHosts...)
	if len(overlayFiles) > 0 {
		opts.Files = files(overlayFiles...)
	}
	return &loadedSource{Source: src, opts: opts, includeAfter: includeAfter}, nil
}

// openLive reads the tools at the SOURCE, which alone gets --header, and points their calls at
// --base-url. A definition has one URL for both, so the result is a set.
func (f *sourceFlags) openLive(
	ctx context.Context, src *integration.Source, opts integration.Options,
) (*loadedSource, error) {
	def := src.Definition
	location := def.SourceInfo().URL
	if _, err := f.amend(def); err != nil {
		return nil, err
	}
	def.SetEndpoint(location)
	set, err := integration.Generate(ctx, def, opts)
	if err != nil {
		return nil, withGenerateHint(err, def.SourceInfo())
	}
	for i := range set.Tools {
		set.Tools[i].SetEndpoint(f.baseURL)
	}
	set.Described.Hash = toolspec.Hash(set.Tools)
	opts.TrustHosts = append(opts.TrustHosts, f.baseURL)
	return &loadedSource{Source: src, set: set, opts: opts}, nil
}

// collectBeforeGenerating runs the garbage collector between reading and generating, when little is live,
// if that lowers the peak for less than it costs. That is so after the YAML library, which leaves ten times
// the file's size behind, and before a loader parses a large document that the definition holds.
func collectBeforeGenerating(def *integration.Definition) {
	const (
		manyObjects   = 200_000
		largeDocument = 4 << 20
	)
	objects := []metrics.Sample{{Name: "/gc/heap/objects:objects"}}
	metrics.Read(objects)
	if objects[0].Value.Uint64() > manyObjects || len(def.SourceInfo().Document) > largeDocument {
		runtime.GC()
	}
}

// narrow applies the flags to a saved set, which can only lose tools.
func (f *sourceFlags) narrow(set *toolspec.Set) (*toolspec.Set, error) {
	otherID := f.integration != "" && f.integration != set.Integration
	otherName := f.name != "" && f.name != set.Name
	if otherID || otherName || f.baseURL != "" {
		return nil, usageError("--integration, --name and --base-url cannot change a saved tool set; " +
			"generate it again from its source")
	}
	if len(f.overlays) > 0 && !f.skipSavedSets {
		return nil, errOverlayOnSet
	}
	if len(f.include)+len(f.exclude) == 0 {
		return set, nil
	}
	return set.Select(f.include, f.exclude), nil
}

// amend applies the flags to a definition. --include can only narrow the definition's own list,
// so where there is one, its patterns are returned, to be applied after generating.
func (f *sourceFlags) amend(def *integration.Definition) (includeAfter []string, err error) {
	def.Integration = cmp.Or(f.integration, def.Integration)
	def.Name = cmp.Or(f.name, def.Name)
	if f.baseURL != "" {
		if hasSource := def.SetEndpoint(f.baseURL); !hasSource {
			return nil, usageError("--base-url cannot change hand-written tools, whose actions have whole URLs")
		}
	}
	includeAfter = f.include
	if rules := def.Rules(); rules != nil {
		rules.Exclude = append(rules.Exclude, f.exclude...)
		if len(rules.Include) == 0 {
			rules.Include = f.include
			includeAfter = nil
		}
	}
	// The definition was sound as it was read, so any problem now comes from a flag.
	if err := reserved.CheckID(def.Integration); err != nil {
		return nil, usageError("--integration %w", err)
	}
	if refused, ok := errors.AsType[*integration.DefinitionError](def.Check()); ok {
		problem := refused.Problems[0]
		return nil, usageError("--%s %s", flagAt(problem.Path), problem.Message)
	}
	return includeAfter, nil
}

// flagAt returns the flag with which amend sets that path of a definition.
func flagAt(path []string) string {
	switch {
	case slices.Contains(path, "include"):
		return "include"
	case slices.Contains(path, "exclude"):
		return "exclude"
	case slices.Contains(path, "overlays"):
		return "overlay"
	case len(path) > 1:
		// The only other thing that a flag sets inside the source's block is its endpoint.
		return "base-url"
	}
	return "integration"
}
