//go:build !linux

package heap

func useHugePages(int) (mapAhead func(bytes int)) { return func(int) {} }
