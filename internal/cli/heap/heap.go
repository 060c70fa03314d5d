// Package heap suits the Go heap to a short run. It changes the whole process, so
// only a command's main package imports it.
//
// The work is done when the package is initialised. It imports so little that this
// happens before the other packages are, and their work then runs beside its own.
package heap

import (
	"os"
	"runtime"
	"unsafe"
)

// reserved is the size of the block in which a run starts.
const reserved = 64 << 20

// headroom is never touched, and so takes no memory, but the collector lets as much garbage gather as is live.
// A process that serves calls has so little live that it would otherwise collect after every twenty of them.
var headroom []byte //nolint:unused // It only has to stay live.

func init() {
	args := os.Args[1:]
	if runsLong(args) {
		headroom = make([]byte, 16<<20)
		return
	}
	// The collector next runs when the heap has doubled, so it would run many times
	// while a small one grows. A block that is live for one collection, and is never
	// touched, puts the next off past the end of most runs.
	first := make([]byte, reserved) // This is freed below, and the run then starts in its place.
	ballast := make([]byte, 48<<20)
	start := uintptr(unsafe.Pointer(unsafe.SliceData(first)))
	runtime.KeepAlive(first) // Freed sooner, its place would go to the ballast, which would then be cleared.
	runtime.GC()
	runtime.KeepAlive(ballast)
	go populate(start, start+uintptr(expectedUse(args)))
}

// runsLong reports whether the command is one that stays. Such a process gains nothing from a quick start.
func runsLong(args []string) bool {
	return len(args) > 0 && (args[0] == "serve" || args[0] == "mcp" || args[0] == "run")
}

// expectedUse guesses how much heap a run will use, from the largest file that its arguments name: the
// file itself, and what is built from it. A wrong guess costs only a little time or memory.
func expectedUse(args []string) int64 {
	const (
		forStartUp = 3 << 20
		// A small description grows about seven times, while a large one is mostly examples and answers.
		growth    = 7
		mostBuilt = 20 << 20
	)
	var largest int64
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			largest = max(largest, info.Size())
		}
	}
	largest = min(largest, reserved)
	return min(reserved, forStartUp+largest+min(growth*largest, mostBuilt))
}
