package mcpserver

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// drainTimeout is how long requests have to finish once the client's input has ended.
const drainTimeout = 5 * time.Second

// Serve speaks MCP on a pair of streams, until in ends or ctx does.
// A call that waits for a person stays open for at most waitLimit.
func Serve(ctx context.Context, client *apiclient.Client, waitLimit time.Duration, in io.Reader, out io.Writer) error {
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	a := newAgent(connected, client, waitLimit)
	err := newServer().Run(context.WithValue(ctx, agentKey{}, a), newStreams(in, out, disconnect))
	if ctx.Err() != nil {
		// The end of ctx is the usual way to stop, and not a failure.
		err = nil
	}
	return err
}

// newStreams returns a transport that calls disconnect when in ends.
func newStreams(in io.Reader, out io.Writer, disconnect func()) *drainingTransport {
	return &drainingTransport{
		inner:      &mcp.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{Writer: out}, MaxLineLength: maxMessage},
		disconnect: disconnect,
		pending:    map[jsonrpc.ID]chan struct{}{},
	}
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// A drainingTransport holds back the end of the input until the requests before it are answered.
// The SDK would drop them, and a script that pipes requests in would get nothing.
type drainingTransport struct {
	mcp.Connection
	inner mcp.Transport
	// disconnect is called when the input ends.
	disconnect func()

	mu sync.Mutex
	// pending has a channel for each request that is not yet answered. The answer closes it.
	pending map[jsonrpc.ID]chan struct{}
}

func (t *drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.inner.Connect(ctx)
	t.Connection = connection
	return t, err
}

func (t *drainingTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if err != nil {
		t.disconnect()
		t.drain()
		return message, err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.pending[request.ID] = make(chan struct{})
	}
	return message, nil
}

// drain waits until every pending request is answered, or drainTimeout has passed.
func (t *drainingTransport) drain() {
	t.mu.Lock()
	pending := slices.Collect(maps.Values(t.pending))
	t.mu.Unlock()
	timeout := time.After(drainTimeout)
	for _, answered := range pending {
		select {
		case <-answered:
		case <-timeout:
			return
		}
	}
}

func (t *drainingTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	err := t.Connection.Write(ctx, message)
	t.mu.Lock()
	defer t.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && t.pending[response.ID] != nil {
		close(t.pending[response.ID])
		delete(t.pending, response.ID)
	}
	return err
}
