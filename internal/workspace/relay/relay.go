// Package relay sends a local MCP server's requests with each secret in its
// stand-in's place, and redacts the answers.
package relay

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Key is one of a server's secrets.
type Key struct {
	Name, StandIn string
	integration.Secret
}

// Relay serves one server.
type Relay struct {
	Keys []Key
	// Hidden holds the values that no answer may spell.
	Hidden []string
	// Reach returns what may be reached, given the hosts that the keys are bound to.
	Reach func(named []string) integration.Options
	// Authorities, if set, returns as PEM text those to trust for a request with the secrets of these names.
	Authorities func(ctx context.Context, secrets []string) (string, error)
	// Silence is the longest that a host may send nothing.
	Silence time.Duration
}

// Send returns the host's answer, whose body must be closed. Each error is an [*api.Problem].
func (r Relay) Send(ctx context.Context, asked api.Relayed) (*http.Response, error) {
	req, keys, err := r.request(asked)
	if err != nil {
		return nil, err
	}
	transport, err := r.transport(ctx, keys)
	if err != nil {
		return nil, api.AsProblem(err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	silent := api.Errorf(api.OverLimit, "nothing came for the limit of %s", r.Silence)
	watched := &watchedBody{
		ReadCloser: http.NoBody,
		cancel:     cancel,
		silence:    r.Silence,
		timer:      time.AfterFunc(r.Silence, func() { cancel(silent) }),
	}
	redactor := redact.New(r.Hidden...)

	resp, err := transport.RoundTrip(req.WithContext(ctx))
	if err == nil {
		watched.ReadCloser = resp.Body
		resp.Body = watched
		resp, err = redacted(resp, keys, redactor)
	}
	if err == nil {
		return resp, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	_ = watched.Close() // It was only read.
	problem := api.Wrap(err)
	problem.Detail = redactor.String("the request to " + req.URL.Host + " failed: " + problem.Detail)
	return nil, problem
}

// transport guards the address of a request with these keys. Without a client around it, no redirect is followed.
//
// It offers no client certificate: a relayed request waits for no one, and so carries only what its server was given.
func (r Relay) transport(ctx context.Context, keys []Key) (http.RoundTripper, error) {
	var hosts, names []string
	for _, key := range keys {
		names = append(names, key.Name)
		for _, b := range key.Bindings {
			hosts = append(hosts, b.Host)
		}
	}
	var trusting toolspec.Set
	if r.Authorities != nil {
		authorities, err := r.Authorities(ctx, names)
		if err != nil {
			return nil, err
		}
		if authorities != "" {
			trusting.TLS = &toolspec.TLS{CA: authorities}
		}
	}
	opts := r.Reach(hosts)
	opts.Limits.Answer = api.MaxRelayed
	return opts.ClientFor(ctx, &trusting).Transport, nil
}

// request returns what to send, and the keys with their bindings at its host.
func (r Relay) request(asked api.Relayed) (*http.Request, []Key, error) {
	req, err := http.NewRequest(asked.Method, asked.URL, bytes.NewReader(asked.Body))
	switch {
	case err != nil || req.URL.User != nil:
		return nil, nil, api.Errorf(api.BadRequest, "a relayed request needs a method, and a URL with no user")
	case len(asked.Body) > api.MaxRelayed:
		return nil, nil, api.RelayedTooLarge()
	}
	req.GetBody = nil // Otherwise net/http could send a write twice.
	keys, err := r.keysFor(req.URL)
	if err != nil {
		return nil, nil, err
	}
	for name, values := range asked.Header {
		for _, value := range values {
			req.Header.Add(name, value)
		}
	}
	switch method := strings.ToUpper(req.Method); {
	case len(keys) == 0:
		return nil, nil, api.Errorf(api.NotAllowed,
			"no secret of the server %s is bound to %s://%s", asked.Server, req.URL.Scheme, req.URL.Host)
	case method == http.MethodTrace || method == http.MethodConnect:
		return nil, nil, api.Errorf(api.NotAllowed, "%s is not relayed", method)
	case strings.EqualFold(req.Header.Get("Upgrade"), "websocket"):
		return nil, nil, api.Errorf(api.NotAllowed,
			"a WebSocket is not relayed, since its messages could not be redacted")
	}
	dropHopHeaders(req.Header)
	// A value could be read from an answer in parts, or in an encoding that redaction does not know.
	if countsBytes(req.Header.Get("Range")) {
		req.Header.Del("Range")
		req.Header.Del("If-Range")
	}
	req.Header.Del("Accept-Charset")
	req.Header.Set("Accept-Encoding", "gzip")
	req.Header.Set("User-Agent", req.Header.Get("User-Agent")) // When it is empty, net/http adds none.
	return req, keys, substitute(req, asked.Body, keys)
}

// keysFor returns the keys with their bindings at a URL. Without TLS, which is on loopback, a
// binding must name the port: the agent could listen on another, and no certificate would tell.
func (r Relay) keysFor(u *url.URL) ([]Key, error) {
	var keys []Key
	var portless error
	for _, key := range r.Keys {
		var bindings []integration.Binding
		for _, b := range key.Bindings {
			if !b.Covers(u) {
				continue
			}
			bound := url.URL{Host: b.Host}
			if u.Scheme == "http" && bound.Port() == "" {
				portless = api.Errorf(api.NotAllowed, "the secret %s is bound to %s with no port, "+
					"and over plain HTTP any program could be listening; bind it to %s",
					key.Name, b.Host, net.JoinHostPort(u.Hostname(), urls.Port(u)))
				continue
			}
			bindings = append(bindings, b)
		}
		if len(bindings) > 0 {
			key.Bindings = bindings
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, portless
	}
	return keys, nil
}

// countsBytes tells a range of bytes from one of items, with which some APIs page.
func countsBytes(header string) bool { return strings.HasPrefix(strings.ToLower(header), "bytes") }

// dropHopHeaders removes the headers that belong to one connection.
func dropHopHeaders(header http.Header) {
	names := []string{
		"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "Proxy-Authenticate",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect",
	}
	for _, listed := range header.Values("Connection") {
		names = append(names, strings.Split(listed, ",")...)
	}
	for _, name := range names {
		header.Del(strings.TrimSpace(name))
	}
}

// A watchedBody ends an exchange whose host has gone silent.
type watchedBody struct {
	io.ReadCloser
	cancel  context.CancelCauseFunc
	silence time.Duration
	timer   *time.Timer
}

func (w *watchedBody) Read(p []byte) (int, error) {
	w.timer.Reset(w.silence)
	return w.ReadCloser.Read(p)
}

func (w *watchedBody) Close() error {
	w.timer.Stop()
	defer w.cancel(nil)
	return w.ReadCloser.Close()
}
