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

// lastWords is how long requests have to finish once the client's input has ended.
const lastWords = 5 * time.Second

// Serve speaks MCP on a pair of streams, until in ends or ctx does.
func Serve(ctx context.Context, client *apiclient.Client, patience time.Duration, in io.Reader, out io.Writer) error {
	listening, hangUp := context.WithCancel(ctx)
	defer hangUp()
	err := (&agent{client: client, patience: patience, listening: listening}).server().Run(ctx, &streams{
		transport: &mcp.IOTransport{Reader: io.NopCloser(in), Writer: keepOpen{out}, MaxLineLength: maxMessage},
		hangUp:    hangUp, open: map[jsonrpc.ID]chan struct{}{},
	})
	if ctx.Err() != nil {
		err = nil
	}
	return err
}

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }

// streams holds back the end of the input until the requests before it are answered.
// The SDK would drop them, and a script that pipes requests in would get nothing.
type streams struct {
	mcp.Connection
	transport mcp.Transport
	hangUp    func()

	mu   sync.Mutex
	open map[jsonrpc.ID]chan struct{} // each is closed by its answer
}

func (s *streams) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	s.Connection, err = s.transport.Connect(ctx)
	return s, err
}

func (s *streams) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := s.Connection.Read(ctx)
	if err != nil {
		s.hangUp()
		s.drain()
	} else if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[request.ID] = make(chan struct{})
	}
	return message, err
}

func (s *streams) drain() {
	s.mu.Lock()
	open := slices.Collect(maps.Values(s.open))
	s.mu.Unlock()
	late := time.After(lastWords)
	for _, answered := range open {
		select {
		case <-answered:
		case <-late:
			return
		}
	}
}

func (s *streams) Write(ctx context.Context, message jsonrpc.Message) error {
	err := s.Connection.Write(ctx, message)
	s.mu.Lock()
	defer s.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && s.open[response.ID] != nil {
		close(s.open[response.ID])
		delete(s.open, response.ID)
	}
	return err
}
