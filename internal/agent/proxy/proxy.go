// Package proxy is the way out for a local MCP server that has stand-ins for secrets.
// It never holds a value: the workspace sends each request that needs one.
package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/elazarl/goproxy"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// Proxy serves one server, on loopback.
type Proxy struct {
	// Env holds the variables that make a process use the proxy and trust it.
	Env map[string]string

	run       *apiclient.Client
	grant     api.Grant
	bindings  []integration.Binding
	authority *authority
	user      *url.Userinfo
	// open ends at Close.
	open   context.Context
	stop   context.CancelFunc
	server *http.Server
	folder string
}

// Start starts a proxy that relays through the run's client. getenv reads the
// environment that the server would have without it, whose proxy and roots it keeps.
func Start(run *apiclient.Client, grant api.Grant, getenv func(string) string) (_ *Proxy, err error) {
	p := &Proxy{run: run, grant: grant, user: url.UserPassword("spotlight", rand.Text())}
	for _, standIn := range grant.StandIns {
		p.bindings = append(p.bindings, standIn.Bindings...)
	}
	if p.authority, err = newAuthority(p.bindings); err != nil {
		return nil, err
	}
	if p.folder, err = os.MkdirTemp("", "spotlight-roots-"); err != nil {
		return nil, err
	}
	var listener net.Listener
	if p.Env, err = trust(p.folder, p.authority.pem(), getenv); err == nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.folder))
	}
	maps.Copy(p.Env, pointAt(&url.URL{Scheme: "http", User: p.user, Host: listener.Addr().String()}, p.bindings))

	p.open, p.stop = context.WithCancel(context.Background())
	quiet := log.New(io.Discard, "", 0) // the terminal is the harness's, and the server is told of each failure
	p.server = &http.Server{
		Handler: p.handler(quiet, getenv), ErrorLog: quiet, ReadHeaderTimeout: 10 * time.Second,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	go func() { _ = p.server.Serve(listener) }() // until Close
	return p, nil
}

// StandIn returns the text that the server gets for a secret.
func (p *Proxy) StandIn(secret string) string {
	for _, standIn := range p.grant.StandIns {
		if standIn.Secret == secret {
			return standIn.Text
		}
	}
	return ""
}

// Close ends what is being relayed, and takes no more.
func (p *Proxy) Close() error {
	p.stop()
	return errors.Join(p.server.Close(), os.RemoveAll(p.folder))
}

func (p *Proxy) handler(quiet *log.Logger, getenv func(string) string) http.Handler {
	inner := goproxy.NewProxyHttpServer()
	inner.Logger, inner.KeepAcceptEncoding = quiet, true
	chain(inner, getenv)
	end := &goproxy.ConnectAction{Action: goproxy.ConnectMitm, TLSConfig: func(host string, _ *goproxy.ProxyCtx) (*tls.Config, error) {
		return p.authority.config((&url.URL{Host: host}).Hostname())
	}}
	inner.OnRequest().HandleConnectFunc(func(host string, ctx *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		if !p.covers(&url.URL{Scheme: "https", Host: host}) {
			return goproxy.OkConnect, host
		}
		ctx.UserData = tunnel(host)
		return end, host
	})
	inner.OnRequest().DoFunc(func(req *http.Request, ctx *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		ctx.RoundTripper = goproxy.RoundTripperFunc(p.roundTrip)
		return req, nil
	})
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(p.user.String()))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1 {
			w.Header().Set("Proxy-Authenticate", `Basic realm="spotlight"`)
			http.Error(w, "spotlight: this proxy needs the user and password that are in HTTPS_PROXY", http.StatusProxyAuthRequired)
			return
		}
		inner.ServeHTTP(w, r)
	})
}

func (p *Proxy) covers(u *url.URL) bool {
	return slices.ContainsFunc(p.bindings, func(b integration.Binding) bool { return b.Covers(u) })
}

// A tunnel is the host and port that a CONNECT asked for.
type tunnel string

func (p *Proxy) roundTrip(req *http.Request, ctx *goproxy.ProxyCtx) (resp *http.Response, err error) {
	// Inside a tunnel, goproxy takes the URL's host from the Host header.
	if target, ok := ctx.UserData.(tunnel); ok {
		if !strings.EqualFold(req.URL.Hostname(), (&url.URL{Host: string(target)}).Hostname()) {
			return refusal(req, http.StatusMisdirectedRequest, "the request names "+req.URL.Host+", and its connection is to "+string(target)), nil
		}
		usual := map[string]string{"https": ":443", "http": ":80"}[req.URL.Scheme]
		req.URL.Host = strings.TrimSuffix(string(target), usual)
	}
	if p.covers(req.URL) {
		resp, err = p.relay(req)
	} else {
		resp, err = ctx.Proxy.Tr.RoundTrip(req)
	}
	if err != nil {
		status := map[api.Code]int{
			api.TooLarge: http.StatusRequestEntityTooLarge, api.NotAllowed: http.StatusForbidden,
			api.Forbidden: http.StatusForbidden, api.Unauthorized: http.StatusForbidden,
		}[api.CodeOf(err)]
		return refusal(req, cmp.Or(status, http.StatusBadGateway), err.Error()), nil
	}
	if conn, ok := req.Context().Value(connKey{}).(net.Conn); ok && resp.ContentLength < 0 {
		resp.Body = cutShort{resp.Body, conn}
	}
	return resp, nil
}

func (p *Proxy) relay(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(io.LimitReader(req.Body, api.MaxRelayed+1))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(p.open)
	context.AfterFunc(req.Context(), cancel) // that ends once the answer has been written
	return p.run.Relay(ctx, api.Relayed{
		Server: p.grant.Server, Ticket: p.grant.Ticket, Method: req.Method, URL: req.URL.String(), Header: req.Header, Body: body,
	})
}

func refusal(req *http.Request, status int, why string) *http.Response {
	resp := goproxy.NewResponse(req, "text/plain; charset=utf-8", status, "spotlight: "+why+"\n")
	resp.TransferEncoding = nil
	return resp
}

// connKey finds the connection of a request that is not inside a tunnel.
type connKey struct{}

// cutShort drops the connection when a body fails, where goproxy would end it as if it were whole.
type cutShort struct {
	io.ReadCloser
	conn net.Conn
}

func (c cutShort) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // one that wraps it is a failure
		_ = c.conn.Close() // the body's failure is the one that matters
	}
	return n, err
}
