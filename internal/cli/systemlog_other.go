//go:build !linux

package cli

import "io"

// isSystemLog is false where there is no systemd.
func isSystemLog(io.Writer) bool { return false }
