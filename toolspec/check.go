package toolspec

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// InputError says that a value does not fit its schema, or is past a limit on a call's inputs.
type InputError struct {
	// Problems names each input that is wrong, and what it needs. A check lists at most 100.
	Problems []diagnostic.Diagnostic
	// More counts the problems that are not listed.
	More int
}

// NewInputError returns an error with one problem.
// The path starts at an input, and is empty for the inputs as a whole.
func NewInputError(code diagnostic.Code, path []string, message string) *InputError {
	return &InputError{Problems: []diagnostic.Diagnostic{validate.Problem(code, path, message)}}
}

// Error gives the first few problems.
func (e *InputError) Error() string {
	const most = 10
	var shown []string
	for _, problem := range e.Problems[:min(most, len(e.Problems))] {
		shown = append(shown, problem.String())
	}
	text := strings.Join(shown, "; ")
	if more := len(e.Problems) - len(shown) + e.More; more > 0 {
		return fmt.Sprintf("%s; and %d more", text, more)
	}
	return text
}

// Checker checks values against one schema. It is safe for concurrent use, and no
// check waits for another. The cost of a check grows only with the value's size.
type Checker struct {
	schema *validate.Schema
}

// NewChecker compiles a self-contained JSON Schema 2020-12, such as a tool's
// InputSchema. It loads nothing, and does not assert formats.
func NewChecker(schema json.RawMessage) (*Checker, error) {
	compiled, err := validate.Compile(schema)
	if err != nil {
		return nil, err
	}
	return &Checker{schema: compiled}, nil
}

// Check returns an [*InputError] if value, which is JSON, does not fit. It also does so
// for a value past the limits on a call's inputs, such as 128 MiB or 128 levels of nesting.
func (c *Checker) Check(value json.RawMessage) error {
	return c.CheckContext(context.Background(), value)
}

// CheckContext is [Checker.Check], but stops with the context's error when the context ends.
func (c *Checker) CheckContext(ctx context.Context, value json.RawMessage) error {
	report, err := c.schema.Check(ctx, value)
	if err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		return &InputError{Problems: report.Problems, More: report.More}
	}
	return nil
}

// Check returns an [*InputError] if value does not fit one of the set's schemas,
// such as a tool's InputSchema.
func (s *Set) Check(schema, value json.RawMessage) error {
	return s.CheckContext(context.Background(), schema, value)
}

// CheckContext is [Set.Check], but stops with the context's error when the context ends.
func (s *Set) CheckContext(ctx context.Context, schema, value json.RawMessage) error {
	checker, err := s.compiled(schema).checker()
	if err != nil {
		return err
	}
	return checker.CheckContext(ctx, value)
}
