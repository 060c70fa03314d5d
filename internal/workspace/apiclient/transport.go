package apiclient

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// segment escapes a name for a URL's path. It escapes dots too, so that no name leads to another route.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

// newQuery returns the query by which a PUT says that it must not replace anything.
func newQuery(onlyNew bool) string {
	if onlyNew {
		return "?new"
	}
	return ""
}

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	return sendEmpty[Out](ctx, c, http.MethodGet, path)
}

func (c *Client) remove(ctx context.Context, path string) error {
	_, err := sendEmpty[struct{}](ctx, c, http.MethodDelete, path)
	return err
}

// sendEmpty makes a request that has no body.
func sendEmpty[Out any](ctx context.Context, c *Client, method, path string) (Out, error) {
	return exchange[Out](ctx, c, method, path, payload{})
}

// send makes a request whose body is a value as JSON.
func send[Out, In any](ctx context.Context, c *Client, method, path string, in In) (out Out, err error) {
	body, err := api.Marshal(in)
	if err != nil {
		return out, err
	}
	return exchange[Out](ctx, c, method, path, payload{pieces: net.Buffers{body}})
}

// sendSource posts a request that holds a definition.
// A workspace in this process uses opened, if it is given, and does not parse the definition again.
func sendSource[Out, In any](ctx context.Context, c *Client, path string, in In, opened *api.Opened) (Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		var none Out
		return none, err
	}
	return exchange[Out](ctx, c, http.MethodPost, path, payload{pieces: net.Buffers{body}, opened: opened})
}

// exchange makes a request, and decodes its answer.
func exchange[Out any](ctx context.Context, c *Client, method, path string, body payload) (out Out, err error) {
	resp, err := c.request(ctx, method, path, body) //nolint:bodyclose // decode closes it.
	if err != nil {
		return out, c.noAnswer(method, err)
	}
	return decode[Out](c, method, resp)
}

// request sends one request. It follows no redirect, which could take the token elsewhere or repeat a call.
func (c *Client) request(ctx context.Context, method, path string, body payload) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+"/v1"+path, http.NoBody)
	if err != nil {
		return nil, err
	}
	req.Header = c.credentials.Header()
	if body.pieces != nil {
		req.Header.Set("Content-Type", "application/json")
		req.ContentLength = body.size()
		req.GetBody = func() (io.ReadCloser, error) { return body.open(), nil }
		req.Body = body.open()
		if _, inProcess := c.transport.(handlerTransport); inProcess {
			req.Body = api.HeldBody{ReadCloser: req.Body, Data: body.joined(), Opened: body.opened}
		}
	}
	return c.transport.RoundTrip(req)
}

// noAnswer returns the error for a request whose answer did not arrive whole.
func (c *Client) noAnswer(method string, cause error) error {
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](cause); untrusted {
		return fmt.Errorf("nothing was sent to the workspace at %s: %w; "+
			"add its authority to the system's, or on Linux name that PEM file in SSL_CERT_FILE", c.base, cause)
	}
	if urls.BeforeSending(cause) {
		return fmt.Errorf("nothing was sent to the workspace at %s: %w", c.base, cause)
	}
	if method == http.MethodGet {
		return fmt.Errorf("no answer from the workspace at %s: %w", c.base, cause)
	}
	return fmt.Errorf("no answer from the workspace at %s, so whether it acted is unknown: %w", c.base, cause)
}

// decode returns the value or the problem in an answer, and closes its body.
func decode[Out any](c *Client, method string, resp *http.Response) (out Out, err error) {
	defer func() { _ = resp.Body.Close() }() // it was only read
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return out, c.noAnswer(method, err)
	}
	if resp.StatusCode == http.StatusOK && string(body) != "null" {
		if err := api.Unmarshal(body, &out); err == nil {
			return out, nil
		}
	}
	var problem api.Problem
	err = api.Unmarshal(body, &problem)
	if err == nil && problem.Code != "" && problem.Detail != "" {
		return out, &problem
	}
	if method != http.MethodGet && resp.StatusCode >= http.StatusInternalServerError {
		return out, fmt.Errorf("a gateway before %s answered %s, so whether the workspace acted is unknown",
			c.base, resp.Status)
	}
	if resp.StatusCode == http.StatusBadRequest && resp.TLS == nil && bytes.Contains(body, []byte("HTTPS")) {
		return out, fmt.Errorf("%s takes only HTTPS, so start its URL with https://", c.base)
	}
	return out, fmt.Errorf("%s answered %s, and not as a Spotlight workspace does", c.base, resp.Status)
}

// A payload is the JSON of a request, in pieces that need not be copied together.
type payload struct {
	pieces net.Buffers
	opened *api.Opened
}

func (p payload) size() (size int64) {
	for _, piece := range p.pieces {
		size += int64(len(piece))
	}
	return size
}

func (p payload) joined() []byte {
	if len(p.pieces) == 1 {
		return p.pieces[0]
	}
	return bytes.Join(p.pieces, nil)
}

func (p payload) open() io.ReadCloser {
	// net/http sends a body in one write with its headers only if it can see that the body is in memory.
	const worthJoining = 4 << 10
	if p.size() < worthJoining {
		return io.NopCloser(bytes.NewReader(p.joined()))
	}
	unread := slices.Clone(p.pieces)
	return io.NopCloser(&unread)
}
