package apiclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Grants makes stand-ins for each server to which a run's profile gives secrets.
func (c *Client) Grants(ctx context.Context, run string) ([]api.Grant, error) {
	return sendEmpty[[]api.Grant](ctx, c, http.MethodPost, "/runs/"+segment(run)+"/grants")
}

// Relay has the workspace send a request with the values in place of the stand-ins,
// and returns the redacted answer as it arrives. The client must be the run's.
func (c *Client) Relay(ctx context.Context, asked api.Relayed) (*http.Response, error) {
	if len(asked.Body) > api.MaxRelayed {
		return nil, api.RelayedTooLarge()
	}
	body, err := api.Marshal(asked)
	if err != nil {
		return nil, err
	}
	resp, err := c.request(ctx, http.MethodPost, "/relay", payload{pieces: net.Buffers{body}})
	if err != nil {
		return nil, c.noAnswer(http.MethodPost, err)
	}
	if resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != api.RelayedType {
		_, err = decode[struct{}](c, http.MethodPost, resp)
		return nil, cmp.Or(err, errors.New("the workspace did not relay the request"))
	}
	answer, err := http.ReadResponse(bufio.NewReader(resp.Body), &http.Request{Method: asked.Method})
	if err != nil {
		_ = resp.Body.Close() // it was only read
		return nil, fmt.Errorf("the workspace's answer was cut short: %w", err)
	}
	answer.Body = innerBody{Reader: answer.Body, outer: resp.Body}
	return answer, nil
}

// An innerBody is the body of an HTTP message that is itself the body of an outer message.
type innerBody struct {
	io.Reader
	outer io.ReadCloser
}

func (b innerBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err == io.EOF { //nolint:errorlint // An error that only wraps io.EOF is a failure.
		// The connection can be used again only once the outer body has been read to its end.
		_, _ = io.Copy(io.Discard, b.outer)
	}
	return n, err
}

func (b innerBody) Close() error { return b.outer.Close() }
