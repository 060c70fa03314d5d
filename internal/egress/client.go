package egress

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// ErrRedirects marks a chain of redirects that is past the limit.
var ErrRedirects = errors.New("more redirects than the redirect limit")

// Config describes a guarded client.
type Config struct {
	Policy
	// Transport carries the requests in place of ours. It hides the address, so
	// only each hop's URL is checked.
	Transport http.RoundTripper
	// Proxy honours HTTPS_PROXY and its kin. A proxy hides the address too.
	Proxy bool
	// Redirects is the most that one request follows.
	Redirects int
	// Header is added to requests for HeaderOrigin, and to no others.
	Header       http.Header
	HeaderOrigin *url.URL
}

// NewClient returns a client that holds every hop to the policy. Call
// CloseIdleConnections when done with it.
func NewClient(c Config) *http.Client {
	g := &guard{Config: c}
	if c.Transport == nil {
		g.open, g.public = newTransport(nil), newTransport(refusePrivate)
		if c.Proxy {
			g.open.Proxy = http.ProxyFromEnvironment
		}
	}
	return &http.Client{Transport: g, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		req.Header.Del("Referer") // it would carry the last URL's query to the next host
		if len(via) > c.Redirects {
			return fmt.Errorf("%w of %d", ErrRedirects, c.Redirects)
		}
		return nil
	}}
}

// guard keeps two pools, so that a connection to a private address is never
// reused by a request that may not have dialled it.
type guard struct {
	Config
	open, public *http.Transport
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.check(req.URL); err != nil {
		if req.Body != nil {
			_ = req.Body.Close() // a RoundTripper must, and the refusal is the error that matters
		}
		return nil, err
	}
	// Added hop by hop, since http.Client would copy custom headers to any redirect.
	if len(g.Header) > 0 && g.HeaderOrigin != nil && SameOrigin(req.URL, g.HeaderOrigin) {
		req = req.Clone(req.Context())
		for name, values := range g.Header {
			req.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	switch {
	case g.Transport != nil:
		return g.Transport.RoundTrip(req)
	case g.Names(req.URL) || g.proxied(req):
		return g.open.RoundTrip(req)
	}
	return g.public.RoundTrip(req)
}

func (g *guard) proxied(req *http.Request) bool {
	if g.open.Proxy == nil {
		return false
	}
	proxy, err := g.open.Proxy(req)
	return err == nil && proxy != nil
}

// CloseIdleConnections closes our own pools, and leaves a host's transport alone.
func (g *guard) CloseIdleConnections() {
	if g.Transport == nil {
		g.open.CloseIdleConnections()
		g.public.CloseIdleConnections()
	}
}

func newTransport(control func(network, address string, c syscall.RawConn) error) *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second, Control: control}).DialContext,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 15 * time.Second,
	}
}

// refusePrivate runs after the name is resolved and before the connection is
// made, so a name that changes its answer gains nothing.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if addr, err := netip.ParseAddrPort(address); err != nil || !isPublic(addr.Addr()) {
		return notPublic(address)
	}
	return nil
}

// Cause strips the url.Error that http.Client adds, which prints the URL's query.
func Cause(err error) error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		return withURL.Err
	}
	return err
}

// StatusError is an answer outside 2xx to a fetch.
type StatusError struct{ Status int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status))
}
