package workspace

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/metrics"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// serveMetrics answers scrapes until stop is called. They have a listener of their own, since they show no token.
func (s Service) serveMetrics(ctx context.Context, db *store.Store) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.MetricsListen)
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %s", err.Error()) // Unwrapped, it would be taken for --listen's.
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.New(db, s.Log))
	web := &http.Server{
		Handler:      mux,
		ErrorLog:     slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadTimeout:  10 * time.Second,
		WriteTimeout: time.Minute,
		IdleTimeout:  2 * time.Minute,
	}
	s.Log.Info("serving metrics", "address", listener.Addr().String())
	go func() { _ = web.Serve(listener) }() // If it fails, Prometheus reports the target as down.
	return func() { _ = web.Close() }, nil
}
