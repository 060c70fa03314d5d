package workspace

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// serve answers on a listener until ctx ends, and then waits for the API's requests that have begun.
func serve(ctx context.Context, listener net.Listener, config server.Config) error {
	log := config.Log
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	config.Stopping = ctx.Done()
	routes, limit := server.NewLimited(config)
	requests := &drainingHandler{next: routes, serving: ctx}
	web := &http.Server{
		Handler:           site(requests, limit, config.Vault),
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	log.Info("stopping")
	requests.drain()
	// All that is left is answers on their way out, and streams that would never end.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if shutdownErr := web.Shutdown(grace); shutdownErr != nil {
		err = errors.Join(err, web.Close())
	}
	return err
}

// A drainingHandler lets a server that is stopping wait for the API's requests. Unlike
// [http.Server.Shutdown], it also covers those that a page or an MCP session makes in this process.
type drainingHandler struct {
	next *server.Handler
	// serving ends when the server begins to stop.
	serving context.Context
	// active is read-locked by each request. Once drain waits for the write lock, new requests are refused.
	active sync.RWMutex
}

func (h *drainingHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.active.TryRLock() {
		api.Respond(w, nil, stoppingProblem())
		return
	}
	defer h.active.RUnlock()
	if _, inProcess := r.Body.(api.HeldBody); !inProcess {
		// The request is copied, since net/http goes on using the body of its own.
		r = r.WithContext(r.Context())
		r.Body = interruptibleBody{ReadCloser: r.Body, serving: h.serving, connection: http.NewResponseController(w)}
	}
	h.next.ServeHTTP(deadlineWriter{ResponseWriter: w}, r)
}

// Me has nothing to finish, so a server that is stopping does not wait for it.
func (h *drainingHandler) Me(ctx context.Context, as api.Credentials) (*api.Caller, error) {
	if h.serving.Err() != nil {
		return nil, stoppingProblem()
	}
	return h.next.Me(ctx, as)
}

func (h *drainingHandler) Call(ctx context.Context, as api.Credentials, call api.NewCall) (*api.Call, error) {
	if !h.active.TryRLock() {
		return nil, stoppingProblem()
	}
	defer h.active.RUnlock()
	return h.next.Call(ctx, as, call)
}

func stoppingProblem() error {
	return api.Errorf(api.Unavailable, "the server is stopping, and did nothing; try again")
}

// drain refuses new requests for good, and returns when those that have begun are over.
func (h *drainingHandler) drain() { h.active.Lock() }

// An interruptibleBody fails its read when the server stops, so that a stalled upload cannot keep the server running.
type interruptibleBody struct {
	io.ReadCloser
	serving    context.Context
	connection *http.ResponseController
}

func (b interruptibleBody) Read(data []byte) (int, error) {
	if err := b.serving.Err(); err != nil {
		return 0, err
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(b.serving, func() {
		defer close(interrupted)
		_ = b.connection.SetReadDeadline(time.Now()) // if that fails, the read ends with the connection
	})
	n, err := b.ReadCloser.Read(data)
	if !stop() {
		<-interrupted // the connection must not be touched once its request is over
		return 0, b.serving.Err()
	}
	return n, err
}

// A deadlineWriter gives a client a minute to take each write, so that one that never reads
// cannot keep the server running.
type deadlineWriter struct{ http.ResponseWriter }

// Unwrap lets a stream be flushed.
func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w deadlineWriter) Write(data []byte) (int, error) {
	connection := http.NewResponseController(w.ResponseWriter)
	_ = connection.SetWriteDeadline(time.Now().Add(time.Minute)) // a request in this process has no connection
	return w.ResponseWriter.Write(data)
}
