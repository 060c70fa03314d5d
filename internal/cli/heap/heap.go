// Package heap suits the Go heap to a short run. It changes the whole process, so
// only a command's main package imports it.
//
// The work is done when the package is initialised. It imports so little that this
// happens before the JSON Schema libraries compile their own schemas, which is a
// sixth of a large run and gains as much as the rest.
package heap

import (
	"os"
	"runtime"
)

func init() {
	if runsLong(os.Args[1:]) {
		return
	}
	// The collector next runs when the heap has doubled, so it would run many times
	// while a small one grows. A block that is live for one collection, and is never
	// touched, puts the next off past the end of most runs.
	first := make([]byte, 64<<20) // This is freed below, and the run then starts in its place.
	ballast := make([]byte, 48<<20)
	adviseHugePages(first)
	adviseHugePages(ballast)
	runtime.GC()
	runtime.KeepAlive(ballast)
}

// runsLong reports whether the command is one that stays. Such a process gains
// nothing from a quick start, and huge pages would hold on to its memory.
func runsLong(args []string) bool {
	return len(args) > 0 && (args[0] == "serve" || args[0] == "mcp" || args[0] == "run")
}
