package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Bridge offers the HTTP+SSE server at endpoint on a pair of streams, for a harness that does not speak that
// transport. It passes each message on unread, and uses no workspace. It returns when in or ctx ends.
func Bridge(ctx context.Context, endpoint string, in io.Reader, out io.Writer) error {
	err := bridge(ctx, endpoint, in, out)
	if err == nil || ctx.Err() != nil {
		return nil //nolint:nilerr // The end of ctx is the usual way to stop, and not a failure.
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // Its own text has the URL's query.
	}
	return fmt.Errorf("%s: %w", urls.ShownText(endpoint), err)
}

func bridge(ctx context.Context, endpoint string, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server, err := (&mcp.SSEClientTransport{Endpoint: endpoint}).Connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }() // Closing only ends the stream.
	streams := newStreams(in, out, func() {})
	client, err := streams.Connect(ctx)
	if err != nil {
		return err
	}

	ended := make(chan error, 2)
	go func() { ended <- pass(ctx, client, server) }()
	go func() {
		ended <- cmp.Or(pass(ctx, server, client), errors.New("the server ended the stream"))
	}()
	return <-ended
}

// pass copies messages until from ends.
func pass(ctx context.Context, from, to mcp.Connection) error {
	for {
		message, err := from.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := to.Write(ctx, message); err != nil {
			return err
		}
	}
}
