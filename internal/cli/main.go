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
	// The collector paces itself by the live heap, so it would run many times while
	// a small one grows. Memory that is never touched puts that off, and costs nothing.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends a command that is stuck
	return Run(ctx, version, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})
}
