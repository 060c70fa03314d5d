// Package integration turns a [Definition] into tools. It is a control plane's
// way in:
//
//	def, err := integration.Parse(data)
//	set, err := integration.Generate(ctx, def, integration.Options{})
//
// A loader lists the source's operations. They are then named, selected, built,
// adjusted and approved, by the same steps for every kind of source.
//
// Everything here is safe for concurrent use, and stops when its context is
// cancelled. By default it reads no file and reaches no private address.
package integration

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/naming"
	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/internal/source"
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
	if err := def.Check(); err != nil {
		return nil, err
	}
	g := &generator{def: def, set: &toolspec.Set{
		FormatVersion: toolspec.FormatVersion, Integration: def.Integration, Name: cmp.Or(strings.TrimSpace(def.Name), def.Integration),
		Connection: def.Connection, Tools: []toolspec.Tool{}, Warnings: []toolspec.Warning{},
	}}
	for _, g.block = range def.blocks() {
		err := g.describe(ctx, &opts)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, public(err)
		}
	}
	set := g.set
	toolspec.SortWarnings(set.Warnings)
	if set.Described != nil {
		set.Described.Hash = toolspec.Hash(set.Tools)
	}
	return set, nil
}

// A generator holds one run of Generate.
type generator struct {
	def   *Definition
	block block
	set   *toolspec.Set

	operations []source.Operation
	candidates []naming.Candidate // the operations, as patterns see them
	overrides  []override
	adjuster   *adjuster
}

// An outcome is what became of one selected operation.
type outcome struct {
	index    int
	tool     *toolspec.Tool // nil if it was passed over
	warnings []toolspec.Warning
}

func (g *generator) describe(ctx context.Context, opts *Options) error {
	// A fetched definition could name any host, and the header was meant for its own.
	headerOrigin := g.def.base
	if !source.IsRemote(headerOrigin) {
		headerOrigin, _ = source.Locate(g.def.base, g.block.url) // Check has passed it
	}
	r := opts.reader(g.def.base, headerOrigin)
	defer r.Client.CloseIdleConnections()
	r.Known = g.def.known
	catalog, err := g.block.load(ctx, r)
	if err != nil {
		return err
	}
	g.operations, g.set.Warnings = catalog.Operations, append(g.set.Warnings, catalog.Warnings...)
	g.name()
	outcomes := g.choose()
	g.readOverrides()
	g.adjuster = g.newAdjuster()

	parallel.With(catalog.Workers(), len(outcomes), func(i int) {
		if ctx.Err() == nil {
			g.build(&outcomes[i])
		}
	})
	if err := errors.Join(ctx.Err(), r.Err()); err != nil {
		return cmp.Or(ctx.Err(), g.sourceError(r.Err()))
	}
	if err := refusal(g.adjuster.finish()); err != nil {
		return err
	}
	if g.collect(outcomes, catalog.LeftOut); catalog.Types != nil {
		g.set.Types = catalog.Types(g.set.Tools)
	}
	return nil
}

func (g *generator) sourceError(err error) error {
	var placed *SourceError
	if err = public(err); err == nil || errors.As(err, &placed) {
		return err
	}
	return &SourceError{Source: string(g.block.kind), Err: err}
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
	for i := range g.operations {
		op := &g.operations[i]
		g.candidates[i] = naming.Candidate{Subject: op.Subject, Tags: op.Tags}
		if op.Unsupported == nil {
			g.candidates[i].Name, names = names[0], names[1:]
		} else {
			g.candidates[i].Name = naming.Assign([]naming.Subject{op.Subject})[0]
		}
	}
}

// choose returns a blank outcome for each selected operation, in order of name.
func (g *generator) choose() []outcome {
	rules := g.block.rules
	kept, unmatched := naming.Select(g.candidates, rules.Include, rules.Exclude)
	for _, p := range unmatched {
		where := "exclude"
		if slices.Contains(rules.Include, p.Text) {
			where = "include"
		}
		g.warnUnmatched(where, p)
	}
	var outcomes []outcome
	for i, keep := range kept {
		if keep {
			outcomes = append(outcomes, outcome{index: i})
		}
	}
	slices.SortFunc(outcomes, func(a, b outcome) int {
		return strings.Compare(g.candidates[a.index].Final, g.candidates[b.index].Final)
	})
	return outcomes
}

func (g *generator) warnUnmatched(where string, p naming.Pattern) {
	g.set.Warnings = append(g.set.Warnings, toolspec.Warning{Code: toolspec.Unmatched, Message: where + ": " + p.Unmatched(g.candidates)})
}

func (g *generator) collect(outcomes []outcome, plumbing int) {
	set := g.set
	set.Tools = slices.Grow(set.Tools, len(outcomes))
	for _, o := range outcomes {
		if set.Warnings = append(set.Warnings, o.warnings...); o.tool != nil {
			set.Tools = append(set.Tools, *o.tool)
		}
	}
	all := len(g.operations) + plumbing
	set.Described = &toolspec.Described{
		Kind: string(g.block.kind), Operations: all,
		Tools: len(set.Tools), LeftOut: all - len(outcomes), PassedOver: len(outcomes) - len(set.Tools),
	}
	if len(g.operations) == 0 {
		set.Warnings = append(set.Warnings, toolspec.Warning{Code: toolspec.NoOperations, Message: "the source describes no operation that can be called"})
	}
}
