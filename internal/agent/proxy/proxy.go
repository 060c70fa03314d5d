// Package proxy is the HTTP proxy of a local MCP server that has stand-ins for secrets.
// It never holds a secret's value: the workspace sends each request that needs one.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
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

	// client has the run's token.
	client    *apiclient.Client
	grant     api.Grant
	bindings  []integration.Binding
	authority *authority
	// user holds the name and password that the proxy demands.
	user *url.Userinfo
	// running ends at Close, which calls stop.
	running context.Context
	stop    context.CancelFunc
	server  *http.Server
	// folder holds the bundles of certificates.
	folder string
}

// Start starts a proxy that relays through the run's client. getenv reads the
// environment that the server would have without it, whose proxy and roots it keeps.
func Start(client *apiclient.Client, grant api.Grant, getenv func(string) string) (*Proxy, error) {
	var bindings []integration.Binding
	for _, standIn := range grant.StandIns {
		bindings = append(bindings, standIn.Bindings...)
	}
	authority, err := newAuthority(bindings)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "spotlight-roots-")
	if err != nil {
		return nil, err
	}
	env, err := writeBundles(folder, authority.pem(), getenv)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	user := url.UserPassword("spotlight", rand.Text())
	address := &url.URL{Scheme: "http", User: user, Host: listener.Addr().String()}
	maps.Copy(env, proxyVariables(address, bindings))

	p := &Proxy{
		Env:       env,
		client:    client,
		grant:     grant,
		bindings:  bindings,
		authority: authority,
		user:      user,
		folder:    folder,
	}
	p.running, p.stop = context.WithCancel(context.Background())
	// Nothing is logged, because the terminal is the harness's, and the server is told of each failure.
	discard := log.New(io.Discard, "", 0)
	p.server = &http.Server{
		Handler:           p.requirePassword(p.newHandler(discard, getenv)),
		ErrorLog:          discard,
		ReadHeaderTimeout: 10 * time.Second,
	}
	go func() { _ = p.server.Serve(listener) }() // It returns at Close.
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

func (p *Proxy) requirePassword(next http.Handler) http.Handler {
	want := []byte(basicAuthorization(p.user))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := []byte(r.Header.Get("Proxy-Authorization"))
		if subtle.ConstantTimeCompare(given, want) != 1 {
			const message = "spotlight: this proxy needs the user and password that are in HTTPS_PROXY"
			w.Header().Set("Proxy-Authenticate", `Basic realm="spotlight"`)
			http.Error(w, message, http.StatusProxyAuthRequired)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (p *Proxy) newHandler(logger *log.Logger, getenv func(string) string) http.Handler {
	handler := goproxy.NewProxyHttpServer()
	handler.Logger = logger
	handler.KeepAcceptEncoding = true
	useUpstreamProxy(handler, getenv)
	handler.OnRequest().HandleConnectFunc(p.handleConnect)
	handler.OnRequest().DoFunc(func(req *http.Request, ctx *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		ctx.RoundTripper = goproxy.RoundTripperFunc(p.roundTrip)
		return req, nil
	})
	return handler
}

// A tunnelTarget is the host and port that a CONNECT asked for.
type tunnelTarget string

// handleConnect decrypts a tunnel to a host that a secret is bound to, and passes any other through untouched.
func (p *Proxy) handleConnect(host string, ctx *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
	if !p.isBound(&url.URL{Scheme: "https", Host: host}) {
		return goproxy.OkConnect, host
	}
	// UserData is the only thing that goproxy carries from a CONNECT to the requests inside its tunnel.
	ctx.UserData = tunnelTarget(host)
	decrypt := &goproxy.ConnectAction{
		Action: goproxy.ConnectMitm,
		TLSConfig: func(host string, _ *goproxy.ProxyCtx) (*tls.Config, error) {
			return p.authority.tlsConfig(withoutPort(host))
		},
	}
	return decrypt, host
}

// isBound reports whether one of the server's secrets is bound to the URL.
func (p *Proxy) isBound(u *url.URL) bool {
	return slices.ContainsFunc(p.bindings, func(b integration.Binding) bool { return b.Covers(u) })
}

// roundTrip has the workspace send a request that may need a secret, and sends any other itself.
func (p *Proxy) roundTrip(req *http.Request, ctx *goproxy.ProxyCtx) (resp *http.Response, err error) {
	target, inTunnel := ctx.UserData.(tunnelTarget)
	if inTunnel {
		// Inside a tunnel, goproxy takes the URL's host from the Host header, which may name any host.
		if !strings.EqualFold(req.URL.Hostname(), withoutPort(string(target))) {
			why := "the request names " + req.URL.Host + ", and its connection is to " + string(target)
			return errorResponse(req, http.StatusMisdirectedRequest, why), nil
		}
		defaultPort := map[string]string{"https": ":443", "http": ":80"}[req.URL.Scheme]
		req.URL.Host = strings.TrimSuffix(string(target), defaultPort)
	}
	if p.isBound(req.URL) {
		resp, err = p.relay(req)
	} else {
		resp, err = ctx.Proxy.Tr.RoundTrip(req)
	}
	if err != nil {
		return errorResponse(req, statusOf(err), err.Error()), nil
	}
	if !inTunnel && resp.ContentLength < 0 {
		resp.Body = abortingBody{ReadCloser: resp.Body}
	}
	return resp, nil
}

func (p *Proxy) relay(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(io.LimitReader(req.Body, api.MaxRelayed+1))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(p.running)
	// The request's context ends once the answer has been written.
	context.AfterFunc(req.Context(), cancel)
	return p.client.Relay(ctx, api.Relayed{
		Server: p.grant.Server,
		Ticket: p.grant.Ticket,
		Method: req.Method,
		URL:    req.URL.String(),
		Header: req.Header,
		Body:   body,
	})
}

// statusOf returns the status for a request that could not be sent.
func statusOf(err error) int {
	switch api.CodeOf(err) {
	case api.TooLarge:
		return http.StatusRequestEntityTooLarge
	case api.NotAllowed, api.Forbidden, api.Unauthorized:
		return http.StatusForbidden
	default:
		return http.StatusBadGateway
	}
}

func errorResponse(req *http.Request, status int, why string) *http.Response {
	resp := goproxy.NewResponse(req, "text/plain; charset=utf-8", status, "spotlight: "+why+"\n")
	resp.TransferEncoding = nil
	return resp
}

// An abortingBody drops the client's connection if it cannot be read to its end. Outside
// a tunnel, goproxy would otherwise finish an answer of unknown length as if it were whole.
type abortingBody struct{ io.ReadCloser }

func (b abortingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
		// goproxy reads the body within its handler. net/http recovers this
		// panic there and closes the connection, as it does for httputil.ReverseProxy.
		panic(http.ErrAbortHandler) //nolint:forbidigo // It is how a handler aborts.
	}
	return n, err
}
