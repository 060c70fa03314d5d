package cli

import (
	"context"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

// Main runs the command as a process, and returns its exit status.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Once the first signal has been handled, a second one ends a command that is stuck.
	context.AfterFunc(ctx, stop)

	// Only a workspace's client uses this transport, and an agent may have many calls in flight.
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 100

	var background backgroundStarter
	env := Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, StartCatchUp: background.start}
	return Run(ctx, version, os.Args[1:], env)
}
