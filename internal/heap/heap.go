// Package heap suits the Go heap to a short run. It changes the whole process, so
// only a command's main package imports it.
//
// The work is done when the package is initialised. It imports so little that this
// happens before the JSON Schema libraries compile their own schemas, which is a
// sixth of a large run and gains as much as the rest.
package heap

import "runtime"

// The collector paces itself by the live heap, so it would run many times while a
// small one grows. Memory that is never touched puts that off, and costs nothing.
var ballast []byte

func init() {
	ballast = make([]byte, 40<<20)
	useHugePages(128 << 20)
	runtime.GC()
	// After the next collection, which most runs never reach, all is as usual.
	runtime.AddCleanup(new(*byte), func(ballast *[]byte) { *ballast = nil }, &ballast)
}
