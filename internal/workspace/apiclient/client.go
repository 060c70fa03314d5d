// Package apiclient calls a workspace's API, over HTTP or in the same process.
package apiclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Client makes requests of one workspace, as one caller. The workspace's own
// errors are each a [*Problem].
type Client struct {
	base, token string
	transport   http.RoundTripper
}

// Remote returns a client of the server at base.
func Remote(base, token string) (*Client, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("it must be an http or https URL, with no user or query")
	}
	if !api.Confidential(u) {
		return nil, errors.New("a token goes only over HTTPS or to loopback")
	}
	return &Client{strings.TrimSuffix(u.String(), "/"), token, http.DefaultTransport}, nil
}

// InProcess returns a client whose requests go straight to the handler.
func InProcess(handler http.Handler) *Client {
	return &Client{base: "http://workspace", transport: direct{handler}}
}

// Apply generates an integration's tools and keeps them.
func (c *Client) Apply(ctx context.Context, apply api.Apply) (*api.Applied, error) {
	return sendSource[*api.Applied](ctx, c, "/integrations", apply, apply.Opened)
}

// Integrations lists the team's integrations, by ID.
func (c *Client) Integrations(ctx context.Context) ([]api.Integration, error) {
	return get[[]api.Integration](ctx, c, "/integrations")
}

// Integration returns one.
func (c *Client) Integration(ctx context.Context, id string) (*api.Integration, error) {
	return get[*api.Integration](ctx, c, "/integrations/"+segment(id))
}

// RemoveIntegration removes one with its tools, and voids its waiting calls.
func (c *Client) RemoveIntegration(ctx context.Context, id string) (*api.Applied, error) {
	return exchange[*api.Applied](ctx, c, http.MethodDelete, "/integrations/"+segment(id), api.HeldBody{})
}

// Outlines returns the tools of one integration, or of all for "", without their schemas.
func (c *Client) Outlines(ctx context.Context, integration string) ([]*toolspec.Set, error) {
	return get[[]*toolspec.Set](ctx, c, "/tools?integration="+url.QueryEscape(integration))
}

// Tool returns the tool with that ID.
func (c *Client) Tool(ctx context.Context, id string) (*api.Tool, error) {
	return get[*api.Tool](ctx, c, "/tools/"+segment(id))
}

// SetSecret stores a secret.
func (c *Client) SetSecret(ctx context.Context, name string, secret api.NewSecret) (*api.Secret, error) {
	return send[*api.Secret](ctx, c, http.MethodPut, "/secrets/"+segment(name), secret)
}

// Secrets lists the team's secrets, by name.
func (c *Client) Secrets(ctx context.Context) ([]api.Secret, error) {
	return get[[]api.Secret](ctx, c, "/secrets")
}

// RemoveSecret removes one that no integration uses.
func (c *Client) RemoveSecret(ctx context.Context, name string) error {
	_, err := exchange[struct{}](ctx, c, http.MethodDelete, "/secrets/"+segment(name), api.HeldBody{})
	return err
}

// Call calls a tool. What it returns has ended, or waits.
func (c *Client) Call(ctx context.Context, call api.NewCall) (*api.Call, error) {
	body, err := api.MarshalSized(call, len(call.Inputs)+len(call.Intent)) // the inputs may be a large file
	if err != nil {
		return nil, err
	}
	return exchange[*api.Call](ctx, c, http.MethodPost, "/calls", api.HeldBody{Data: body})
}

// Preview checks a call, and neither sends nor records it.
func (c *Client) Preview(ctx context.Context, call api.NewCall) (*api.Preview, error) {
	return send[*api.Preview](ctx, c, http.MethodPost, "/previews", call)
}

// Calls reads the journal, in as many pages as that takes.
func (c *Client) Calls(ctx context.Context, filter api.Filter) ([]api.Call, error) {
	calls := []api.Call{}
	wanted := cmp.Or(filter.Limit, math.MaxInt)
	for {
		filter.Limit = min(api.LargestPage, wanted-len(calls))
		page, err := get[[]api.Call](ctx, c, "/calls?"+filter.Query())
		if err != nil {
			return nil, err
		}
		calls = append(calls, page...)
		if len(page) < filter.Limit || len(calls) >= wanted {
			return calls, nil
		}
		filter.Before = page[len(page)-1].ID
	}
}

// Await returns a call when it has ended, or as it is after patience. The
// workspace may give up sooner. Only with no patience does it give large inputs whole.
func (c *Client) Await(ctx context.Context, id string, patience time.Duration) (*api.Call, error) {
	return get[*api.Call](ctx, c, "/calls/"+segment(id)+"?wait="+url.QueryEscape(patience.String()))
}

// Approve sends a waiting call, and returns it when it has ended.
func (c *Client) Approve(ctx context.Context, id string, approval api.Approval) (*api.Call, error) {
	return send[*api.Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/approval", approval)
}

// Dismiss ends a waiting call unsent.
func (c *Client) Dismiss(ctx context.Context, id string, dismissal api.Dismissal) (*api.Call, error) {
	return send[*api.Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/dismissal", dismissal)
}

// segment escapes dots too, so that no name leads to another route.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	return exchange[Out](ctx, c, http.MethodGet, path, api.HeldBody{})
}

func send[Out, In any](ctx context.Context, c *Client, method, path string, in In) (out Out, err error) {
	body, err := api.Marshal(in)
	if err != nil {
		return out, err
	}
	return exchange[Out](ctx, c, method, path, api.HeldBody{Data: body})
}

// sendSource posts a request that spells a source. A workspace in this process takes it as the client has it open.
func sendSource[Out, In any](ctx context.Context, c *Client, path string, in In, opened *api.Opened) (out Out, err error) {
	body, err := api.Marshal(in)
	if err != nil {
		return out, err
	}
	return exchange[Out](ctx, c, http.MethodPost, path, api.HeldBody{Data: body, Opened: opened})
}

func exchange[Out any](ctx context.Context, c *Client, method, path string, body api.HeldBody) (Out, error) {
	resp, err := c.request(ctx, method, path, body) //nolint:bodyclose // read does
	return read[Out](c, method, resp, err)
}

// request follows no redirect, which could take the token elsewhere or repeat a call.
func (c *Client) request(ctx context.Context, method, path string, body api.HeldBody) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+"/v1"+path, bytes.NewReader(body.Data))
	if err != nil {
		return nil, err
	}
	if body.Data != nil {
		body.ReadCloser = req.Body
		req.Body = body
		req.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	return c.transport.RoundTrip(req)
}

// read returns the value or the problem in what request returned.
func read[Out any](c *Client, method string, resp *http.Response, err error) (out Out, _ error) {
	var body []byte
	if err == nil {
		defer func() { _ = resp.Body.Close() }() // it was only read
		body, err = io.ReadAll(resp.Body)
	}
	var problem api.Problem
	switch {
	case err != nil && method != http.MethodGet:
		return out, fmt.Errorf("no answer from the workspace at %s, so whether it acted is unknown: %w", c.base, err)
	case err != nil:
		return out, fmt.Errorf("no answer from the workspace at %s: %w", c.base, err)
	case resp.StatusCode == http.StatusOK && string(body) != "null" && api.Unmarshal(body, &out) == nil:
		return out, nil
	case api.Unmarshal(body, &problem) == nil && problem.Code != "" && problem.Detail != "":
		return out, &problem
	case method != http.MethodGet && resp.StatusCode >= http.StatusInternalServerError:
		return out, fmt.Errorf("a gateway before %s answered %s, so whether the workspace acted is unknown", c.base, resp.Status)
	}
	return out, fmt.Errorf("%s answered %s, and not as a Spotlight workspace does", c.base, resp.Status)
}
