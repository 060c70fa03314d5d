package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// A transport carries one session's requests and notes what became of them. The SDK's
// own errors lose the status, and show the URL's query.
type transport struct {
	server
	abort context.CancelCauseFunc

	mu      sync.Mutex
	version string
	moved   *url.URL // where the handshake was redirected to
	failure error    // of the latest request
	total   int64    // the bytes that have been received

	sessionID string
	// kept says that the session outlasts this transport.
	kept bool

	// calling says that the handshake is done, and that a request may now be the session's tools/call.
	calling bool
	// callHeaders repeat the call's arguments, in the revisions that ask for that.
	callHeaders map[string]string
	callSent    bool
}

// sdkClient returns the client for the SDK. It leaves redirects to exchange.
func (t *transport) sdkClient() *http.Client {
	return &http.Client{Transport: roundTripper(t.exchangeForSDK), CheckRedirect: noRedirect}
}

var errKept = errors.New("the session is kept")

// exchangeForSDK keeps the SDK from ending a session that is kept, as it would when its connection is closed.
func (t *transport) exchangeForSDK(req *http.Request) (*http.Response, error) {
	t.mu.Lock()
	kept := t.kept
	t.mu.Unlock()
	if kept && req.Method == http.MethodDelete {
		return nil, errKept
	}
	return t.exchange(req)
}

// keepOpen leaves the session open when the connection closes. It returns where a redirect led, or "".
func (t *transport) keepOpen() (redirect string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = true
	if t.moved == nil {
		return ""
	}
	return t.moved.String()
}

// partingLimit is how long the server has to take a request whose answer does not matter.
const partingLimit = time.Second

// tell makes a request in the session, past the SDK, whose connection may have failed. It reads no answer.
func (t *transport) tell(ctx context.Context, method string, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, partingLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, t.url.String(), bytes.NewReader(message))
	if err != nil {
		return err
	}
	req.Header.Set("Accept", jsonType+", "+eventsType)
	if message != nil {
		req.Header.Set("Content-Type", jsonType)
	}
	resp, err := t.exchange(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// established says what the handshake agreed.
func (t *transport) established(version, sessionID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.version = version
	t.sessionID = sessionID
}

func (t *transport) setFailure(failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = failure
}

// expectCall says that a tools/call comes next, and gives the headers that go with it.
func (t *transport) expectCall(headers map[string]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calling = true
	t.callHeaders = headers
}

// callWasSent reports whether a tools/call may have reached the server.
func (t *transport) callWasSent() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.callSent
}

// exchange makes one request, with its redirects.
func (t *transport) exchange(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	endsSession := req.Method == http.MethodDelete
	if endsSession { // Its answer is not worth waiting for.
		time.AfterFunc(partingLimit, cancel)
	}
	req = req.Clone(ctx)
	inHandshake, isCall := t.address(req)
	if isCall && t.held != nil {
		if err := t.held.putInto(req); err != nil {
			cancel()
			return nil, err
		}
	}

	client := *t.client
	client.Transport = roundTripper(t.hop)
	if isCall && t.once {
		req.GetBody = nil // Without it, net/http cannot send the request again.
		client.CheckRedirect = noRedirect
	}
	resp, err := client.Do(req)
	if isCall && !egress.Unread(err) {
		t.mu.Lock()
		t.callSent = true
		t.mu.Unlock()
	}
	if err != nil {
		cancel()
		t.setFailure(urls.Cause(err))
		return nil, urls.Cause(err)
	}
	resp.Body = &body{ReadCloser: resp.Body, transport: t, cancel: cancel, events: mediaType(resp) == eventsType}
	if !endsSession {
		t.setFailure(answerError(req, resp, isCall))
	}
	if inHandshake && resp.StatusCode/100 == 2 && t.mayMove(resp.Request) {
		t.mu.Lock()
		t.moved = resp.Request.URL
		t.mu.Unlock()
	}
	return resp, nil
}

// address gives a request the URL and the headers that the session has so far, and says what the request is.
func (t *transport) address(req *http.Request) (inHandshake, isCall bool) {
	t.mu.Lock()
	req.URL = cmp.Or(t.moved, req.URL)
	req.Host = ""
	inHandshake = t.version == ""
	if !inHandshake {
		req.Header.Set("Mcp-Protocol-Version", t.version)
	} else if req.Header.Get("Mcp-Method") != "server/discover" {
		// No version is agreed yet. In a program that is itself an MCP server,
		// the SDK would give that of the request being served, from the context.
		req.Header.Del("Mcp-Protocol-Version")
		req.Header.Del("Mcp-Method")
	}
	if t.sessionID != "" {
		req.Header.Set("Mcp-Session-Id", t.sessionID)
	}
	isCall = t.calling && req.Method == http.MethodPost && mayBeCall(req)
	if isCall {
		for name, value := range t.callHeaders {
			req.Header.Set(name, value)
		}
	}
	total := t.total
	t.mu.Unlock()
	if t.received != nil {
		_ = t.received(total) // This only reports progress. Reading enforces the limit.
	}
	return inHandshake, isCall
}

// mayBeCall tells a tools/call from the other messages that the SDK posts beside it, such as
// the answer to a ping. A body that cannot be read counts as a call, which is the safe side.
func mayBeCall(req *http.Request) bool {
	if req.GetBody == nil {
		return true
	}
	message, err := req.GetBody()
	if err != nil {
		return true
	}
	defer func() { _ = message.Close() }() // It was only read.
	method, err := methodOf(message)
	return err != nil || method == methodCall
}

// methodOf reads a JSON-RPC message as far as its method, and so not its arguments. A response has none.
func methodOf(message io.Reader) (string, error) {
	decoder := jsontext.NewDecoder(message)
	if _, err := decoder.ReadToken(); err != nil {
		return "", err
	}
	for decoder.PeekKind() != '}' {
		key, err := decoder.ReadToken()
		if err != nil {
			return "", err
		}
		if key.String() == "method" {
			method, err := decoder.ReadToken()
			return method.String(), err
		}
		if err := decoder.SkipValue(); err != nil {
			return "", err
		}
	}
	return "", nil
}

// mayMove reports whether the session can go on where a redirect led its handshake.
// Many servers redirect /mcp to /mcp/, and a call that is sent once cannot follow.
func (t *transport) mayMove(last *http.Request) bool {
	if last.Response == nil || last.Method != http.MethodPost {
		return false
	}
	if !urls.SameOrigin(last.URL, t.url) {
		return !t.once // A person approved a call to the first origin.
	}
	for from := last.Response; from != nil; from = from.Request.Response {
		if !urls.SameOrigin(from.Request.URL, t.url) {
			return false // Otherwise another origin could choose where credentials go.
		}
	}
	return true
}

// hop adds the definition's headers, which a redirect must not carry to another origin.
func (t *transport) hop(req *http.Request) (*http.Response, error) {
	sending := req.Clone(req.Context())
	sending.Header.Set("User-Agent", "spotlight")
	for name, value := range t.headers {
		if urls.SameOrigin(req.URL, t.url) && req.Header.Get(name) == "" {
			sending.Header.Set(name, value)
		}
	}
	resp, err := cmp.Or(t.client.Transport, http.DefaultTransport).RoundTrip(sending)
	if err == nil {
		resp.Request = req // The URL of the copy that was sent may have gained a secret.
	}
	return resp, err
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // One that cannot be read is none.
	return name
}
