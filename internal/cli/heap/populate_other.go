//go:build !linux

package heap

func populateAhead([]byte) {}
