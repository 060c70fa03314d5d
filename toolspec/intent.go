package toolspec

import (
	"errors"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
)

// MissingIntent returns the problem of a call that waits and has no intent.
func MissingIntent() diagnostic.Diagnostic {
	return diagnostic.Diagnostic{
		Code:    diagnostic.Missing,
		Path:    []string{approvaldefaults.Intent},
		Message: "give one sentence for the person who approves this call",
	}
}

// WithMissingIntent adds the lack of an intent to whatever else is wrong with the inputs of a call that waits.
// err may be nil. If it is not an [*InputError], it is returned as it is.
func WithMissingIntent(err error) error {
	problems := &InputError{}
	if err != nil && !errors.As(err, &problems) {
		return err
	}
	problems.Problems = append(problems.Problems, MissingIntent())
	return problems
}
