// Package validate checks JSON values against a JSON Schema, at a cost that grows
// only with the size of the value.
//
// The jsonschema library reads and compiles the schema. Its own evaluator cannot
// be stopped, tries recursive alternatives in exponential time, and keeps a whole
// location for every error. So the compiled schema is evaluated here, and a test
// holds the two to the same verdicts.
package validate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Report is the outcome of one check.
type Report struct {
	// Problems says what is wrong with the value. It is empty if the value fits.
	Problems []diagnostic.Diagnostic
	// More counts the problems beyond [MaxProblems], which are not listed.
	More int
	// Steps measures the work that the check took.
	Steps int
}

// Check reports whether data, which is JSON, fits the schema. The only error is the context's.
// Checks share nothing that changes, so any number can run at once.
func (s *Schema) Check(ctx context.Context, data []byte) (Report, error) {
	value, count, err := read(ctx, data)
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	if err != nil {
		return Report{Problems: []diagnostic.Diagnostic{ProblemOf(err)}}, nil //nolint:nilerr // It is the value's problem.
	}
	r := &run{meter: newMeter(ctx, count, len(data)), seed: s.seed}
	fits := r.check(s.root, value, nil, nil)

	// Words cost far more than a verdict, so they are found in a second pass.
	var found findings
	if !fits && r.stopped == nil {
		r.extend()
		r.check(s.root, value, &found, nil)
	}
	if r.stopped != nil && !errors.Is(r.stopped, errTooCostly) {
		return Report{}, r.stopped
	}
	report := Report{More: found.more, Steps: r.steps}
	if r.stopped != nil && len(found.problems) == 0 {
		report.Problems = []diagnostic.Diagnostic{ProblemOf(errTooCostly)}
	}
	for _, problem := range found.problems {
		report.Problems = append(report.Problems, Problem(problem.Code, problem.Path, problem.Message))
	}
	slices.SortFunc(report.Problems, func(a, b diagnostic.Diagnostic) int {
		return strings.Compare(a.String(), b.String())
	})
	return report, nil
}

// Read returns the tree of a value that is within the limits. The tree shares data's memory.
func Read(data []byte) (document.Node, error) {
	value, _, err := read(context.Background(), data)
	return value, err
}
