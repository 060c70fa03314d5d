//go:build !linux

package heap

// populate does nothing here, since only Linux maps pages on request.
func populate(_, _ uintptr) {}
