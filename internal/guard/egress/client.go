package egress

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Config describes a guarded client.
type Config struct {
	Policy
	// Transport carries the requests in place of ours. It hides the address, so
	// only each hop's URL is checked.
	Transport http.RoundTripper
	// Pool keeps connections past the client's life.
	Pool *Pool
	// Proxy honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A proxy hides the address too.
	Proxy bool
	// Redirects is the most that one request follows.
	Redirects int
	// MaxAnswer, if set, is the most bytes of one answer.
	MaxAnswer int64
	// Progress, if set with MaxAnswer, is told how many bytes of each answer have arrived.
	Progress func(url string, read, total int64)
	// TLS, if set, secures the connections in place of the system's settings. Transport cannot be set with it.
	TLS *TLS
	// Explain, if set, may add advice to the failure of a request that got no answer. It must wrap the error.
	Explain func(u *url.URL, err error) error
	// Once says that no request may be sent twice, by net/http or by a redirect.
	Once bool

	// Header and Credentials are added to requests for Origin, and to no others.
	Origin      *url.URL
	Header      http.Header
	Credentials []Authorizer
	// Refused, if set, is shown each 401 or 403 to a request that had them.
	Refused func(*http.Response)
	// Leaks, if set, reports whether a URL or a body spells a credential.
	Leaks func(string) bool
}

// Authorizer adds a credential to a request, or signs it. It may change the request, which is a copy.
type Authorizer interface {
	Authorize(req *http.Request) error
}

// NewClient returns a client that holds every hop to the policy. Call
// CloseIdleConnections when done with it.
func NewClient(c Config) *http.Client {
	g := &guard{Config: c}
	if g.Pool == nil {
		g.Pool = &g.own
	}
	return &http.Client{Transport: g, CheckRedirect: g.checkRedirect}
}

// Unsent reports whether it is certain that no request of a client from NewClient has left.
func Unsent(client *http.Client) bool {
	g, ok := client.Transport.(*guard)
	return ok && !g.sent.Load()
}

type guard struct {
	Config
	own  Pool
	sent atomic.Bool
}

func (g *guard) checkRedirect(req *http.Request, via []*http.Request) error {
	// 303 says that the write is done, and where its result is. The others repeat
	// it, or turn it into a read whose success would pass for the write's.
	seesOther := req.Response.StatusCode == http.StatusSeeOther && req.Method != via[0].Method
	if g.Once && len(via) == 1 && !seesOther {
		return http.ErrUseLastResponse
	}
	if len(via) > g.Redirects {
		return fmt.Errorf("%w of %d", ErrRedirects, g.Redirects)
	}
	req.Header.Del("Referer") // It would carry the last URL's query along.
	if urls.SameOrigin(req.URL, via[0].URL) {
		return nil
	}
	if g.carriesCredential(req) {
		return fmt.Errorf("%w: the redirect would carry a secret to %s", ErrNotAllowed, req.URL.Host)
	}
	// net/http copies custom headers to any host.
	for name := range req.Header {
		if name != "Accept" && name != "User-Agent" && name != "Content-Type" {
			delete(req.Header, name)
		}
	}
	return nil
}

// carriesCredential looks at a request's URL, and at its body, which a 307 or a 308 sends again.
func (g *guard) carriesCredential(req *http.Request) bool {
	if g.Leaks == nil {
		return false
	}
	if g.Leaks(req.URL.String()) {
		return true
	}
	if req.GetBody == nil {
		return false
	}
	body, err := req.GetBody()
	if err != nil {
		return true
	}
	defer func() { _ = body.Close() }() // It was only read.
	text, err := io.ReadAll(body)
	return err != nil || g.Leaks(string(text))
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	authorized := g.getsCredentials(req)
	hop, err := g.outgoing(req, authorized)
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close() // A RoundTripper must close it, and the refusal is the error that matters.
		}
		return nil, err
	}
	resp, err := roundTrip(g.transport(hop), hop)
	if err == nil || !Unread(err) {
		g.sent.Store(true)
	}
	if err != nil && g.Explain != nil {
		err = g.Explain(req.URL, err)
	}
	if err != nil {
		return nil, err
	}
	resp.Request = req // This is the request without credentials.
	refused := resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden
	if authorized && refused && g.Refused != nil {
		g.Refused(resp)
	}
	g.capBody(resp)
	return resp, nil
}

func (g *guard) getsCredentials(req *http.Request) bool {
	if len(g.Header)+len(g.Credentials) == 0 || g.Origin == nil {
		return false
	}
	return urls.SameOrigin(req.URL, g.Origin) && !leftOrigin(req, g.Origin)
}

// outgoing holds a request to the policy, and returns it as it will be sent.
func (g *guard) outgoing(req *http.Request, authorized bool) (*http.Request, error) {
	if err := g.check(req.URL); err != nil {
		return nil, err
	}
	if g.TLS != nil && g.Transport != nil && req.URL.Scheme == "https" {
		return nil, errOwnTransport
	}
	if !authorized && !g.Once {
		return req, nil
	}
	hop := req.Clone(req.Context())
	if authorized {
		for name, values := range g.Header {
			hop.Header[http.CanonicalHeaderKey(name)] = values
		}
		for _, credential := range g.Credentials {
			if err := credential.Authorize(hop); err != nil {
				return nil, fmt.Errorf("%w without its credential: %w", ErrNotAllowed, err)
			}
		}
	}
	if g.Once {
		makeUnrepeatable(hop)
	}
	return hop, nil
}

func (g *guard) capBody(resp *http.Response) {
	if g.MaxAnswer <= 0 || resp.Body == nil {
		return
	}
	body := &capped{ReadCloser: resp.Body, limit: g.MaxAnswer}
	if g.Progress != nil {
		shown := urls.Shown(resp.Request.URL)
		body.progress = func(read int64) { g.Progress(shown, read, resp.ContentLength) }
	}
	resp.Body = body
}

// leftOrigin reports whether another origin's redirect chose this request.
func leftOrigin(req *http.Request, origin *url.URL) bool {
	for from := req.Response; from != nil; from = from.Request.Response {
		if !urls.SameOrigin(from.Request.URL, origin) {
			return true
		}
	}
	return false
}

// makeUnrepeatable matters under a host's transport, which may reuse connections.
// When one drops, net/http repeats a request that it can rewind, if its method
// reads or it has an idempotency key under the canonical name.
func makeUnrepeatable(req *http.Request) {
	req.GetBody = nil
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := req.Header[name]; ok {
			delete(req.Header, name)
			req.Header[strings.ToLower(name)] = values
		}
	}
	switch req.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		if req.Body == nil || req.Body == http.NoBody {
			// This body cannot be rewound. net/http finds it to be empty, and so does not send it.
			req.Body = io.NopCloser(io.MultiReader())
		}
	}
}

func (g *guard) transport(req *http.Request) http.RoundTripper {
	if g.Transport != nil {
		return g.Transport
	}
	r := route{fresh: g.Once}
	if g.Proxy {
		proxy, err := http.ProxyFromEnvironment(req)
		r.proxied = proxy != nil || err != nil
	}
	r.public = !r.proxied && !g.Names(req.URL)
	return g.Pool.transport(r, g.TLS.handshakeFor(req))
}

// CloseIdleConnections closes the client's own connections, and leaves a host's alone.
func (g *guard) CloseIdleConnections() { g.own.Close() }

// capped fails a read past the limit, where io.LimitReader would end it quietly.
type capped struct {
	io.ReadCloser
	read, limit int64
	progress    func(read int64)
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.read += int64(n)
	if c.read > c.limit {
		return 0, fmt.Errorf("%w of %d bytes", ErrTooLarge, c.limit)
	}
	if c.progress != nil && n > 0 {
		c.progress(c.read)
	}
	return n, err
}
