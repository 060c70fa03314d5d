package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// A wire carries one session's requests and notes what became of them. The SDK's
// own errors lose the status, and show the URL's query.
type wire struct {
	server
	abort context.CancelCauseFunc

	mu      sync.Mutex
	version string
	moved   *url.URL // where the handshake was redirected to
	failure error    // of the latest request
	total   int64
}

// A delivery follows one tools/call.
type delivery struct {
	headers map[string]string // for revisions that mirror arguments
	sent    bool
}

type deliveryKey struct{}

func withDelivery(ctx context.Context, d *delivery) context.Context {
	return context.WithValue(ctx, deliveryKey{}, d)
}

// client returns the client for the SDK. It leaves redirects to exchange.
func (w *wire) client() *http.Client {
	return &http.Client{Transport: roundTripper(w.exchange), CheckRedirect: stay}
}

func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func (w *wire) agree(version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.version = version
}

func (w *wire) note(failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = failure
}

// exchange makes one request, with its redirects.
func (w *wire) exchange(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	if req.Method == http.MethodDelete { // it ends the session, and is not worth waiting for
		time.AfterFunc(time.Second, cancel)
	}
	req = req.Clone(ctx)
	w.mu.Lock()
	version, total := w.version, w.total
	req.URL, req.Host = cmp.Or(w.moved, req.URL), ""
	w.mu.Unlock()
	if version != "" {
		req.Header.Set("Mcp-Protocol-Version", version)
	}
	if w.received != nil {
		_ = w.received(total) // reading enforces the limit
	}

	client := *w.server.client
	client.Transport = roundTripper(w.hop)
	call, _ := ctx.Value(deliveryKey{}).(*delivery)
	isCall := call != nil && req.Method == http.MethodPost
	if isCall {
		for name, value := range call.headers {
			req.Header.Set(name, value)
		}
		if w.once {
			req.GetBody = nil // without it, net/http cannot send the request again
			client.CheckRedirect = stay
		}
	}
	resp, err := client.Do(req)
	if isCall {
		var network *net.OpError
		call.sent = call.sent || !errors.Is(err, egress.ErrNotAllowed) && (!errors.As(err, &network) || network.Op != "dial")
	}
	if err != nil {
		cancel()
		w.note(egress.Cause(err))
		return nil, egress.Cause(err)
	}
	resp.Body = &body{ReadCloser: resp.Body, wire: w, cancel: cancel, events: mediaType(resp) == "text/event-stream"}
	if req.Method != http.MethodDelete {
		w.note(judge(req, resp, isCall))
	}
	if version == "" && resp.StatusCode/100 == 2 && w.mayMove(resp.Request) {
		w.mu.Lock()
		w.moved = resp.Request.URL
		w.mu.Unlock()
	}
	return resp, nil
}

// mayMove reports whether the session can go on where a redirect led its handshake.
// Many servers redirect /mcp to /mcp/, and a call that is sent once cannot follow.
func (w *wire) mayMove(last *http.Request) bool {
	if last.Response == nil || last.Method != http.MethodPost {
		return false
	}
	if !urls.SameOrigin(last.URL, w.url) {
		return !w.once // a person approved a call to the first origin
	}
	for from := last.Response; from != nil; from = from.Request.Response {
		if !urls.SameOrigin(from.Request.URL, w.url) {
			return false // or another origin could choose where credentials go
		}
	}
	return true
}

// hop adds the definition's headers, which a redirect must not carry to another origin.
func (w *wire) hop(req *http.Request) (*http.Response, error) {
	sending := req.Clone(req.Context())
	sending.Header.Set("User-Agent", "spotlight")
	for name, value := range w.headers {
		if urls.SameOrigin(req.URL, w.url) && req.Header.Get(name) == "" {
			sending.Header.Set(name, value)
		}
	}
	resp, err := cmp.Or(w.server.client.Transport, http.DefaultTransport).RoundTrip(sending)
	if err == nil {
		resp.Request = req // not the transport's copy, whose URL may have gained a secret
	}
	return resp, err
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // one that cannot be read is none
	return name
}

// A refusal is an answer outside 2xx, or a JSON-RPC error.
type refusal struct {
	status  int // 0 for a JSON-RPC error alone
	causes  []error
	rpc     *jsonrpc.Error
	body    []byte
	expired bool // it may mean that the server has forgotten the session
	aside   bool // it answers something other than tools/call, such as a try to resume its stream
}

func rpcRefusal(e *jsonrpc.Error) *refusal { return &refusal{rpc: e, causes: []error{e}} }

func (r *refusal) Error() string {
	text := "the server answered with an error"
	if r.status != 0 {
		text = r.causes[0].Error()
	}
	if r.rpc != nil && r.status != http.StatusUnauthorized { // quoted, since it may reach a terminal
		text += fmt.Sprintf(": %.500q (code %d)", r.rpc.Message, r.rpc.Code)
	}
	return text
}

func (r *refusal) Unwrap() []error { return r.causes }

// judge returns what is wrong with an answer, as far as its status and type show.
func judge(req *http.Request, resp *http.Response, isCall bool) error {
	if resp.StatusCode/100 == 2 {
		if kind := mediaType(resp); kind != "" && kind != "application/json" && kind != "text/event-stream" {
			return fmt.Errorf("the server answered with %s, so this is not an MCP endpoint", kind)
		}
		return nil
	}
	r := &refusal{status: resp.StatusCode, aside: !isCall, causes: []error{&egress.StatusError{Status: resp.StatusCode}}}
	if r.status == http.StatusUnauthorized {
		r.causes[0] = &SignInError{Challenges: resp.Header.Values("Www-Authenticate")}
	}
	// The specification says 404, but many servers say 400.
	r.expired = req.Header.Get("Mcp-Session-Id") != "" && (r.status == http.StatusNotFound || r.status == http.StatusBadRequest)
	r.body, _ = io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status says enough if this fails
	_ = resp.Body.Close()                                     // it was only read
	resp.Body = io.NopCloser(bytes.NewReader(r.body))
	var message struct{ Error *jsonrpc.Error }
	if json.Unmarshal(r.body, &message) == nil && message.Error != nil && message.Error.Code != 0 {
		r.rpc, r.causes = message.Error, append(r.causes, message.Error)
	}
	return r
}

// explain replaces one of the SDK's errors with its cause.
func (w *wire) explain(ctx context.Context, err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var rpc *jsonrpc.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case w.failure != nil:
		return w.failure
	case errors.As(err, &rpc):
		return rpcRefusal(rpc)
	}
	return fmt.Errorf("the server's answer could not be read as MCP: %.300q", err.Error())
}

var errOnlySSE = fmt.Errorf("the server offers only the older HTTP+SSE transport here. Try its /mcp endpoint, since %w", ErrTransport)

// probe returns failure, unless the reason for it is that the server speaks
// HTTP+SSE. Such a server refuses a POST, and answers a GET with an endpoint event.
func (w *wire) probe(ctx context.Context, failure error) error {
	var refused *refusal
	if !errors.As(failure, &refused) || refused.expired ||
		refused.status != http.StatusBadRequest && refused.status != http.StatusNotFound && refused.status != http.StatusMethodNotAllowed {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, w.url.String(), nil)
	if err != nil {
		return failure
	}
	req.Header.Set("Accept", "text/event-stream")
	resp, err := w.exchange(req)
	if err != nil {
		return failure
	}
	defer func() { _ = resp.Body.Close() }() // it was only read
	if _, err := io.CopyN(io.Discard, resp.Body, headBytes); errors.Is(err, errOnlySSE) {
		return err
	}
	return failure
}

// headBytes is how far into a stream the older transport's first event is looked for.
const headBytes = 512

// A body is an answer that is being read.
type body struct {
	io.ReadCloser
	wire   *wire
	cancel context.CancelFunc
	events bool
	head   string
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	w := b.wire
	w.mu.Lock()
	w.total += int64(n)
	total := w.total
	w.mu.Unlock()
	if w.received != nil {
		err = cmp.Or(w.received(total), err)
	}
	if b.events && len(b.head) < headBytes {
		b.head += string(p[:min(n, headBytes)])
		if strings.Contains("\n"+strings.ReplaceAll(b.head, " ", ""), "\nevent:endpoint") {
			err = errOnlySSE
		}
	}
	var network net.Error
	switch {
	case err == nil, errors.Is(err, io.EOF), errors.Is(err, context.Canceled):
	case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &network):
		w.note(err) // the SDK may yet resume the stream
	default:
		w.abort(err)
	}
	return n, err
}

func (b *body) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
