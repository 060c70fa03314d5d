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
	"strings"
)

func init() {
	if runsLong(os.Args[1:]) {
		return
	}
	// The collector next runs when the heap has doubled, so it would run many times
	// while a small one grows. A block that is live for one collection, and is never
	// touched, puts the next off past the end of most runs.
	ballast := make([]byte, 40<<20)
	mapAhead := useHugePages(128 << 20)
	runtime.GC()
	runtime.KeepAlive(ballast)

	// The second core is idle while other packages are initialised, so it maps the memory that the run will need.
	go mapAhead(expectedHeap(os.Args[1:]))
}

// expectedHeap guesses low at the memory that generating from the files among the arguments takes.
func expectedHeap(args []string) (bytes int) {
	const timesFileSize, most = 3, 64 << 20
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			break // A later file may be the output.
		}
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			bytes += timesFileSize * int(min(info.Size(), most))
		}
	}
	return min(bytes, most)
}

// runsLong reports whether the command is one that stays. Such a process gains
// nothing from a quick start, and huge pages would hold on to its memory.
func runsLong(args []string) bool {
	return len(args) > 0 && (args[0] == "serve" || args[0] == "mcp" || args[0] == "run")
}
