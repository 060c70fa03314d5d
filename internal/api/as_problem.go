package api

import "errors"

// AsProblem returns the problem in err. Any other error is an internal one.
func AsProblem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return Errorf(Internal, "%s", err)
}
