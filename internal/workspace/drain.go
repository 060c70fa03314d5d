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

// serve answers on a listener until ctx ends, and every request that the API has begun has too.
func serve(ctx context.Context, listener net.Listener, config server.Config) error {
	log := config.Log
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	config.Stopping = ctx.Done()
	front := &door{next: server.New(config), open: ctx}
	web := &http.Server{
		Handler: server.Limit(config, site(front, config.Vault)), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	log.Info("stopping")
	front.close()
	// All that is left is answers on their way out, and streams that would never end.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if web.Shutdown(grace) != nil {
		err = errors.Join(err, web.Close())
	}
	return err
}

// A door counts the API's requests, also those that a page or an MCP session makes in this process.
type door struct {
	next http.Handler
	// open ends when the server begins to stop.
	open context.Context
	// inside is read-locked by each request. Once close waits for it, no more get in.
	inside sync.RWMutex
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !d.inside.TryRLock() {
		api.Respond(w, nil, api.Errorf(api.Unavailable, "the server is stopping, and did nothing; try again"))
		return
	}
	defer d.inside.RUnlock()
	if _, inProcess := r.Body.(api.HeldBody); !inProcess {
		r = r.WithContext(r.Context()) // a copy, since net/http goes on using its own body
		r.Body = upload{r.Body, d.open, http.NewResponseController(w)}
	}
	d.next.ServeHTTP(patient{w}, r)
}

func (d *door) close() { d.inside.Lock() }

// An upload is cut when the server stops, so that one that has stalled cannot hold the door open.
type upload struct {
	io.ReadCloser
	open       context.Context
	connection *http.ResponseController
}

func (u upload) Read(data []byte) (int, error) {
	if err := u.open.Err(); err != nil {
		return 0, err
	}
	cut := make(chan struct{})
	stop := context.AfterFunc(u.open, func() {
		defer close(cut)
		_ = u.connection.SetReadDeadline(time.Now()) // if that fails, the read ends with the connection
	})
	n, err := u.ReadCloser.Read(data)
	if !stop() {
		<-cut // the connection must not be touched once its request is over
		return 0, u.open.Err()
	}
	return n, err
}

// patient gives a client a minute to take its answer, so that one who never does cannot hold the door open.
type patient struct{ http.ResponseWriter }

// Unwrap lets a stream be flushed.
func (p patient) Unwrap() http.ResponseWriter { return p.ResponseWriter }

func (p patient) Write(data []byte) (int, error) {
	_ = http.NewResponseController(p.ResponseWriter).SetWriteDeadline(time.Now().Add(time.Minute)) // there is none in process
	return p.ResponseWriter.Write(data)
}
