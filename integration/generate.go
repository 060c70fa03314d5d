// Package integration turns a [Definition] into tools. It is a control plane's
// way in:
//
//	def, err := integration.Parse(data)
//	set, err := integration.Generate(ctx, def, integration.Options{})
//	call, err := integration.Prepare(set, "delete-pet", inputs)
//	answer, err := integration.Send(ctx, set, call, opts)
//
// A loader lists the source's operations. They are then named, selected, built,
// adjusted and approved, by the same steps for every kind of source.
//
// Everything here is safe for concurrent use, and stops when its context is
// cancelled. By default it reads no file and reaches no private address.
package integration

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Generate reads the definition's source and returns its tools. The same input
// gives the same set.
//
// An operation that cannot be a tool costs only itself, and is named in the
// set's warnings. The error is a [*DefinitionError], a [*SourceError] or the
// context's.
func Generate(ctx context.Context, def *Definition, opts Options) (*toolspec.Set, error) {
	if def == nil {
		def = &Definition{}
	}
	if err := refusal(def.problems(opts.CheckID)); err != nil {
		return nil, err
	}
	head, err := def.head(ctx, opts)
	if err != nil {
		return nil, err
	}
	location := def.locate(def.SourceInfo().URL)
	return withSignIn(ctx, head, location, opts, func(opts Options) (*toolspec.Set, bool, error) {
		set, err := generate(ctx, def, *head, opts)
		return set, true, err
	})
}

// ReadFiles reads just the files that [Generate] would, for a host that sends them to be generated elsewhere.
// It builds the tools only if the description refers to other files, since only that shows which of them are used.
// Its errors are those of Generate, but it need not find them all.
func ReadFiles(ctx context.Context, def *Definition, opts Options) error {
	opts.onlyFiles = true
	_, err := Generate(ctx, def, opts)
	return err
}

func generate(ctx context.Context, def *Definition, head toolspec.Set, opts Options) (*toolspec.Set, error) {
	g := &generator{def: def, set: &head}
	g.size.limit = opts.Limits.orDefault().Set
	g.size.schemas.Limit = g.size.limit
	for _, b := range def.blocks() {
		g.block = b
		err := g.addGenerated(ctx, &opts)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, g.sourceError(err)
		}
	}
	if opts.onlyFiles {
		return g.set, nil
	}
	if err := g.addHandWritten(); err != nil {
		return nil, err
	}
	if opts.OverlapsIfFreed != nil {
		opts.OverlapsIfFreed(g.set.OverlapsIfFreed(g.absentOperations()...))
	}
	set, err := g.withoutSecrets()
	if err != nil {
		return nil, err
	}
	toolspec.SortWarnings(set.Warnings)
	if set.Described != nil {
		set.Described.Hash = toolspec.Hash(set.Tools)
	}
	return set, nil
}

// withoutSecrets returns the set, redacted if the source echoed a key that it was read with.
func (g *generator) withoutSecrets() (*toolspec.Set, error) {
	if g.redactor == nil {
		return g.set, nil
	}
	var text bytes.Buffer
	if err := g.set.WriteJSON(&text); err != nil {
		return nil, err
	}
	if clean := g.redactor.Bytes(text.Bytes()); !bytes.Equal(clean, text.Bytes()) {
		return toolspec.ParseSet(clean)
	}
	return g.set, nil
}

// A generator holds one run of Generate.
type generator struct {
	def      *Definition
	block    block
	set      *toolspec.Set
	redactor *redact.Redactor // of the keys that the source was read with
	size     setSize
	cleaner  schema.Cleaner

	operations []source.Operation
	candidates []naming.Candidate // the operations, as patterns see them
	index      naming.Index
	overrides  map[int][]approvaldefaults.Override // by operation, in order of precedence
	conditions []conditionEntry
	adjuster   *adjuster
}

// An outcome is what became of one selected operation.
type outcome struct {
	index    int
	tool     *toolspec.Tool // nil if it was passed over
	uncut    *schema.Schema // the tool's inputs, if its schema was cut
	warnings []toolspec.Warning
}

// addGenerated reads the source, and adds a tool for each operation that the rules keep.
func (g *generator) addGenerated(ctx context.Context, opts *Options) error {
	g.set.TokenOrigin = g.def.tokenOrigin(g.block)
	r, err := g.newReader(ctx, opts)
	if err != nil {
		return err
	}
	defer r.Client.CloseIdleConnections()
	catalog, err := g.block.load(ctx, g.def, r)
	if err != nil {
		return err
	}
	if opts.onlyFiles && (catalog.RefersElsewhere == nil || !catalog.RefersElsewhere()) {
		return nil
	}
	g.operations = catalog.Operations
	g.set.Schemes = catalog.Schemes
	g.addLoaderWarnings(catalog.Warnings)
	g.name()
	if err := g.rename(); err != nil {
		return err
	}
	outcomes := g.choose()
	g.readOverrides()
	g.adjuster = g.newAdjuster()

	parallel.With(catalog.Workers(), len(outcomes), func(i int) {
		if ctx.Err() != nil || g.size.exceeded() {
			return
		}
		o := &outcomes[i]
		g.size.countInputs(&g.operations[o.index])
		g.build(o)
		g.size.add(o)
	})
	if err := cmp.Or(ctx.Err(), r.Err(), g.size.err()); err != nil {
		return err
	}
	if err := refusal(g.adjuster.finish()); err != nil {
		return err
	}
	g.collect(outcomes, catalog.LeftOut)
	g.set.Uncut = g.uncutSchemas(outcomes)
	g.set.Described.Instructions = catalog.Instructions
	if catalog.Types != nil {
		g.set.Types = catalog.Types(g.set.Tools)
	}
	return nil
}

// newReader returns a reader with the credentials that may be used for reading the source.
func (g *generator) newReader(ctx context.Context, opts *Options) (*source.Reader, error) {
	location := g.def.locate(g.block.url)
	// A description that is kept apart from its API does not get the API's token.
	to := destination{url: location, auth: g.block.auth, tokenAudience: g.set.TokenOrigin}
	if to.tokenAudience == "" && location != nil {
		to.tokenAudience = location.String()
	}
	credentials, err := opts.credentialsForSource(ctx, to)
	if err != nil {
		return nil, err
	}
	g.redactor = credentials.redactor()

	// A fetched definition could name any host, and the header was meant for its own.
	origin := location
	if source.IsRemote(g.def.base) {
		if len(credentials) == 0 {
			origin = g.def.base
		} else if !urls.SameOrigin(g.def.base, location) {
			opts.Header = nil
		}
	}
	opts.tls = opts.tls.forSource(location)
	r := opts.reader(g.def.base, origin, credentials)
	r.Known = g.def.known
	r.Redactor = g.redactor
	r.Schemas = &g.size.schemas
	return r, nil
}

// sourceError gives a loader's error its public type, without any secret.
func (g *generator) sourceError(err error) error {
	var refused *DefinitionError
	if errors.As(err, &refused) {
		return err
	}
	placed := &SourceError{Source: string(g.block.kind), Err: err}
	errors.As(public(err), &placed)
	placed.Err = redactError(g.redactor, placed.Err)
	// A server's refusal often repeats the path.
	placed.Err = redactError(redact.New(urls.PathKeys(g.def.SourceInfo().URL)...), placed.Err)
	return placed
}

// name names every operation, so that selection renames none.
func (g *generator) name() {
	subjects := make([]naming.Subject, 0, len(g.operations))
	for i := range g.operations {
		if op := &g.operations[i]; op.Unsupported == nil {
			subjects = append(subjects, op.Subject)
		}
	}
	names := naming.Assign(subjects)
	g.candidates = make([]naming.Candidate, len(g.operations))
	g.index = naming.Index{Candidates: g.candidates}
	for i := range g.operations {
		op := &g.operations[i]
		g.candidates[i] = naming.Candidate{Subject: op.Subject, Tags: op.Tags}
		if op.Unsupported == nil {
			g.candidates[i].Name = names[0]
			names = names[1:]
		} else {
			g.candidates[i].Name = naming.Assign([]naming.Subject{op.Subject})[0]
		}
	}
}

// choose returns a blank outcome for each selected operation, in order of name.
func (g *generator) choose() []outcome {
	rules := g.block.rules
	kept, unmatched := g.index.Select(rules.Include, rules.Exclude)
	g.warnOfFilters(unmatched)
	outcomes := make([]outcome, 0, len(kept))
	for i, keep := range kept {
		if keep && !g.replaced(&g.candidates[i]) {
			outcomes = append(outcomes, outcome{index: i})
		}
	}
	slices.SortFunc(outcomes, func(a, b outcome) int {
		return strings.Compare(g.candidates[a.index].Final, g.candidates[b.index].Final)
	})
	return outcomes
}

// collect adds the outcomes to the set. unlisted counts the operations that the loader left out.
func (g *generator) collect(outcomes []outcome, unlisted int) {
	set := g.set
	set.Tools = slices.Grow(set.Tools, len(outcomes))
	for _, o := range outcomes {
		set.Warnings = append(set.Warnings, o.warnings...)
		if o.tool != nil {
			set.Tools = append(set.Tools, *o.tool)
		}
	}
	all := len(g.operations) + unlisted
	set.Described = &toolspec.Described{
		Kind:       string(g.block.kind),
		Operations: all,
		Tools:      len(set.Tools),
		LeftOut:    all - len(outcomes),
		PassedOver: len(outcomes) - len(set.Tools),
	}
	if len(g.operations) == 0 {
		set.Warnings = append(set.Warnings, toolspec.Warning{
			Code:    toolspec.NoOperations,
			Message: "the source describes no operation that can be called",
		})
	}
}
