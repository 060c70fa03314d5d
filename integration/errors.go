package integration

import (
	"errors"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
)

// Causes to test for with [errors.Is].
var (
	// ErrLimit marks input that is past one of the [Limits].
	ErrLimit = document.ErrLimit
	// ErrNotAllowed marks a host or file that the [Options] keep out of reach.
	ErrNotAllowed = egress.ErrNotAllowed
	// ErrUnlistedHost marks the kind of ErrNotAllowed that listing the host in the [Options] would end.
	ErrUnlistedHost = egress.ErrUnlistedHost
	// ErrNoEndpoint marks a call to a tool for which neither the source nor the definition names a host.
	ErrNoEndpoint = wire.ErrNoEndpoint
	// ErrNoTool marks a [*toolspec.UnknownToolError].
	ErrNoTool = naming.ErrNoTool
	// ErrNoSecret marks a secret or token that is not stored.
	ErrNoSecret = errors.New("it is not set")
	// ErrWaits marks a call that was not sent, because no one has approved it.
	ErrWaits = errors.New("the call waits for a person's approval")
	// ErrChanged marks a call that was not sent, because it is not what was prepared.
	ErrChanged = errors.New("the tool or the inputs have changed since the call was prepared")
	// ErrUnknown marks a write that may have happened: its answer was lost, or does not tell.
	ErrUnknown = errors.New("the outcome is unknown")
)

// SourceError says that a source could not be fetched or read.
type SourceError struct {
	// Source is the file, or the URL without its query.
	Source string
	// Line is 0 when the fault is not on one line.
	Line int
	// Status is the server's HTTP status, if it refused. A redirect to a sign-in page counts as 401.
	Status int
	Err    error
}

func (e *SourceError) Error() string { return document.Place(e.Source, e.Line) + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *SourceError) Unwrap() error { return e.Err }

// public turns the loaders' errors into this package's.
func public(err error) error {
	var placed *document.Error
	if !errors.As(err, &placed) {
		return err
	}
	e := &SourceError{Source: placed.File, Line: placed.Line, Err: placed.Err}
	var refused *egress.StatusError
	if errors.As(err, &refused) {
		e.Status = refused.Status
	}
	return e
}

// DefinitionError lists all that is wrong with a definition.
type DefinitionError struct{ Problems []Problem }

func (e *DefinitionError) Error() string { return diagnostic.List("definition", e.Problems) }

// Problem is one fault in a definition.
type Problem = diagnostic.Diagnostic
