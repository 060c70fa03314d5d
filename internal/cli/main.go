package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace"
)

// Main runs the command as a process, and returns its exit status.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends a command that is stuck
	return Run(workspace.WithCourier(ctx, new(courier).start), version, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})
}

// tidyHeap collects between reading and generating, when little is live, if that
// lowers the peak for less than it costs: after the YAML library, which leaves ten
// times the file's size, and before the GraphQL loader builds a large schema.
func tidyHeap(def *integration.Definition) {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapObjects > 200_000 || def.GraphQL != nil && len(def.GraphQL.Document) > 4<<20 {
		runtime.GC()
	}
}
