package api

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/spotlight-tools/spotlight/integration"
)

const (
	// MaxRelayed is the most bytes in the body of a relayed request, and in that of its answer.
	MaxRelayed = 32 << 20
	// RelayedType is the media type of a relayed answer. As a whole HTTP message it keeps
	// its own status and headers, and one that is cut short cannot pass for complete.
	RelayedType = "message/http"
	// RelayTool is the Tool of a relayed request in the journal. No integration can have that ID.
	RelayTool = "run.proxy"
)

// RelayedTooLarge refuses a request whose body is past [MaxRelayed].
func RelayedTooLarge() *Problem {
	return Errorf(TooLarge, "the request's body is past the limit of %d MiB, and was not sent", MaxRelayed>>20)
}

// Grant lets a run's proxy use secrets for one MCP server.
type Grant struct {
	Server   string    `json:"server"`
	StandIns []StandIn `json:"standIns"`
	// Ticket goes with each [Relayed]. The run's own token cannot get one.
	Ticket string `json:"ticket"`
}

// StandIn is the random text that a server gets in place of a secret.
type StandIn struct {
	Secret   string                `json:"secret"`
	Text     string                `json:"text"`
	Bindings []integration.Binding `json:"bindings"`
}

// Relayed is a server's request to a host that one of its secrets is bound to.
type Relayed struct {
	Server string      `json:"server"`
	Ticket string      `json:"ticket"`
	Method string      `json:"method"`
	URL    string      `json:"url"`
	Header http.Header `json:"header,omitempty"`
	Body   []byte      `json:"body,omitempty"`
}

// Grants makes stand-ins for each server to which a run's profile gives secrets.
func (c *Client) Grants(ctx context.Context, run string) ([]Grant, error) {
	return exchange[[]Grant](ctx, c, http.MethodPost, "/runs/"+segment(run)+"/grants", nil)
}

// Relay has the workspace send a request with the values in place of the stand-ins,
// and returns the redacted answer as it arrives. The client must be the run's.
func (c *Client) Relay(ctx context.Context, asked Relayed) (*http.Response, error) {
	if len(asked.Body) > MaxRelayed {
		return nil, RelayedTooLarge()
	}
	body, err := Marshal(asked)
	if err != nil {
		return nil, err
	}
	resp, err := c.request(ctx, http.MethodPost, "/relay", body)
	if err != nil || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != RelayedType {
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
