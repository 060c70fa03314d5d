package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// Main runs the command as a process, and returns its exit status.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends a command that is stuck
	return Run(ctx, version, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})
}

// tidyHeap collects between reading and generating, if reading left much behind.
// The YAML library leaves ten times the file's size, and little is live just then.
func tidyHeap() {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapObjects > 200_000 {
		runtime.GC()
	}
}
