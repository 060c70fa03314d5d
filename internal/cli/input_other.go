//go:build !unix

package cli

import "io"

// pollInput changes nothing where the Go runtime cannot poll a pipe.
func pollInput(in io.Reader) (polled io.Reader, restore func()) { return in, func() {} }
