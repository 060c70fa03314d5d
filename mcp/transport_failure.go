package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// This file finds out why an exchange failed, which the SDK's errors do not say.

// explain replaces one of the SDK's errors with its cause.
func (t *transport) explain(ctx context.Context, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var rpc *jsonrpc.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case t.failure != nil:
		return t.failure
	case errors.As(err, &rpc):
		return rpcRefusal(rpc)
	}
	return fmt.Errorf("the server's answer could not be read as MCP: %q", clipWords(err.Error(), maxMessageBytes))
}

var errOnlySSE = fmt.Errorf(
	"the server offers only the older HTTP+SSE transport here. Try its /mcp endpoint, since %w", ErrTransport)

// detectOldTransport returns failure, unless the reason for it is that the server speaks
// HTTP+SSE. Such a server refuses a POST, and answers a GET with an endpoint event.
func (t *transport) detectOldTransport(ctx context.Context, failure error) error {
	refused, isRefusal := errors.AsType[*refusal](failure)
	postRefusals := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
	if !isRefusal || refused.expired || !slices.Contains(postRefusals, refused.status) {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url.String(), nil)
	if err != nil {
		return failure
	}
	req.Header.Set("Accept", eventsType)
	resp, err := t.exchange(req)
	if err != nil {
		return failure
	}
	defer func() { _ = resp.Body.Close() }() // It was only read.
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
	transport *transport
	cancel    context.CancelFunc
	events    bool
	head      string
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	t := b.transport
	t.mu.Lock()
	t.total += int64(n)
	total := t.total
	t.mu.Unlock()
	if t.received != nil {
		err = cmp.Or(t.received(total), err)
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
		t.setFailure(err) // The SDK may yet resume the stream.
	default:
		t.abort(err)
	}
	return n, err
}

func (b *body) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
