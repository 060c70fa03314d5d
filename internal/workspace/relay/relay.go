// Package relay sends a local MCP server's requests with each secret in its
// stand-in's place, and redacts the answers.
package relay

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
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
	// Silence is the longest that a host may send nothing.
	Silence time.Duration
}

// Send returns the host's answer, whose body must be closed. Each error is an [*api.Problem].
func (r Relay) Send(ctx context.Context, asked api.Relayed) (*http.Response, error) {
	req, keys, err := r.request(asked)
	if err != nil {
		return nil, err
	}
	var hosts []string
	for _, key := range keys {
		for _, b := range key.Bindings {
			hosts = append(hosts, b.Host)
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	silent := api.Errorf(api.OverLimit, "nothing came for the limit of %s", r.Silence)
	watch := &watch{ReadCloser: http.NoBody, cancel: cancel, silence: r.Silence, timer: time.AfterFunc(r.Silence, func() { cancel(silent) })}
	redactor := redact.New(r.Hidden...)

	opts := r.Reach(hosts)
	opts.Limits.Answer = api.MaxRelayed
	// The transport guards the address. Without the client around it, no redirect is followed.
	resp, err := opts.Client().Transport.RoundTrip(req.WithContext(ctx))
	if err == nil {
		watch.ReadCloser, resp.Body = resp.Body, watch
		resp, err = redacted(resp, keys, redactor)
	}
	if err == nil {
		return resp, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	_ = watch.Close() // it was only read
	problem := api.Wrap(err)
	problem.Detail = redactor.String("the request to " + req.URL.Host + " failed: " + problem.Detail)
	return nil, problem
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
	req.GetBody = nil // or net/http could send a write twice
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
		return nil, nil, api.Errorf(api.NotAllowed, "no secret of the server %s is bound to %s://%s", asked.Server, req.URL.Scheme, req.URL.Host)
	case method == http.MethodTrace || method == http.MethodConnect:
		return nil, nil, api.Errorf(api.NotAllowed, "%s is not relayed", method)
	case strings.EqualFold(req.Header.Get("Upgrade"), "websocket"):
		return nil, nil, api.Errorf(api.NotAllowed, "a WebSocket is not relayed, since its messages could not be redacted")
	}
	dropHops(req.Header)
	// A value could be read from an answer in parts, or in an encoding that redaction does not know.
	if countsBytes(req.Header.Get("Range")) {
		req.Header.Del("Range")
		req.Header.Del("If-Range")
	}
	req.Header.Del("Accept-Charset")
	req.Header.Set("Accept-Encoding", "gzip")
	req.Header.Set("User-Agent", req.Header.Get("User-Agent")) // when empty, net/http adds none
	return req, keys, substitute(req, asked.Body, keys)
}

// keysFor returns the keys with their bindings at a URL. Without TLS, which is on loopback, a
// binding must name the port: the agent could listen on another, and no certificate would tell.
func (r Relay) keysFor(u *url.URL) (keys []Key, err error) {
	for _, key := range r.Keys {
		key.Bindings = slices.DeleteFunc(slices.Clone(key.Bindings), func(b integration.Binding) bool {
			if b.Covers(u) && u.Scheme == "http" && (&url.URL{Host: b.Host}).Port() == "" {
				err = api.Errorf(api.NotAllowed, "the secret %s is bound to %s with no port, and over plain HTTP any program could be listening; bind it to %s",
					key.Name, b.Host, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")))
				return true
			}
			return !b.Covers(u)
		})
		if len(key.Bindings) > 0 {
			keys = append(keys, key)
		}
	}
	if keys != nil {
		return keys, nil
	}
	return nil, err
}

// countsBytes tells a range of bytes from one of items, with which some APIs page.
func countsBytes(header string) bool { return strings.HasPrefix(strings.ToLower(header), "bytes") }

// dropHops removes the headers that belong to one connection.
func dropHops(header http.Header) {
	names := "Connection,Keep-Alive,Proxy-Connection,Proxy-Authorization,Proxy-Authenticate,Te,Trailer,Transfer-Encoding,Upgrade,Expect,"
	for name := range strings.SplitSeq(names+strings.Join(header.Values("Connection"), ","), ",") {
		header.Del(strings.TrimSpace(name))
	}
}

// A watch ends an exchange whose host has gone silent.
type watch struct {
	io.ReadCloser
	cancel  context.CancelCauseFunc
	silence time.Duration
	timer   *time.Timer
}

func (w *watch) Read(p []byte) (int, error) {
	w.timer.Reset(w.silence)
	return w.ReadCloser.Read(p)
}

func (w *watch) Close() error {
	w.timer.Stop()
	defer w.cancel(nil)
	return w.ReadCloser.Close()
}
