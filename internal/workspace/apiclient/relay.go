package apiclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Grants makes stand-ins for each server to which a run's profile gives secrets.
func (c *Client) Grants(ctx context.Context, run string) ([]api.Grant, error) {
	return exchange[[]api.Grant](ctx, c, http.MethodPost, "/runs/"+segment(run)+"/grants", api.HeldBody{})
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
	resp, err := c.request(ctx, http.MethodPost, "/relay", api.HeldBody{Data: body})
	if err != nil || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != api.RelayedType {
		_, err = read[struct{}](c, http.MethodPost, resp, err)
		return nil, cmp.Or(err, errors.New("the workspace did not relay the request"))
	}
	answer, err := http.ReadResponse(bufio.NewReader(resp.Body), &http.Request{Method: asked.Method})
	if err != nil {
		_ = resp.Body.Close() // it was only read
		return nil, fmt.Errorf("the workspace's answer was cut short: %w", err)
	}
	answer.Body = enclosed{answer.Body, resp.Body}
	return answer, nil
}

// enclosed is the body of a message within another's.
type enclosed struct {
	io.Reader
	outer io.ReadCloser
}

func (e enclosed) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if err == io.EOF { //nolint:errorlint // one that wraps it is a failure
		_, _ = io.Copy(io.Discard, e.outer) // at its end, the connection can be used again
	}
	return n, err
}

func (e enclosed) Close() error { return e.outer.Close() }
