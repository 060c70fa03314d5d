// Package apiclient calls a workspace's API, over HTTP or in the same process.
package apiclient

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Client makes requests of one workspace, as one caller. The workspace's own
// errors are each a [*api.Problem].
type Client struct {
	base        string
	credentials api.Credentials
	transport   http.RoundTripper
	calls       api.Calls
}

func newClient(base string, transport http.RoundTripper) *Client {
	return &Client{base: base, transport: transport, calls: httpCalls{base: base, transport: transport}}
}

// Remote returns a client of the server at base.
func Remote(base, token string) (*Client, error) {
	u, err := url.Parse(base)
	if err != nil || !isBaseURL(u) {
		return nil, errors.New("it must be an http or https URL, with no user or query")
	}
	if !urls.Confidential(u) {
		return nil, errors.New("a token goes only over HTTPS or to loopback")
	}
	c := newClient(strings.TrimSuffix(u.String(), "/"), http.DefaultTransport)
	c.credentials.Token = token
	return c, nil
}

func isBaseURL(u *url.URL) bool {
	return urls.IsWeb(u) && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// InProcess returns a client whose requests go straight to the handler.
// If that is also an [api.Calls], as a workspace's is, calls are not encoded on their way.
func InProcess(handler http.Handler) *Client {
	c := newClient("http://workspace", handlerTransport{handler: handler})
	if direct, ok := handler.(api.Calls); ok {
		c.calls = direct
	}
	return c
}

// Apply generates an integration's tools and keeps them.
func (c *Client) Apply(ctx context.Context, apply api.Apply) (*api.Applied, error) {
	return sendSource[*api.Applied](ctx, c, "/integrations", apply, apply.Opened)
}

// Integrations lists the team's integrations, by ID.
func (c *Client) Integrations(ctx context.Context) ([]api.Integration, error) {
	return get[[]api.Integration](ctx, c, "/integrations")
}

// Integration returns the integration with that ID.
func (c *Client) Integration(ctx context.Context, id string) (*api.Integration, error) {
	return get[*api.Integration](ctx, c, "/integrations/"+segment(id))
}

// RemoveIntegration removes an integration with its tools, and voids its waiting calls.
func (c *Client) RemoveIntegration(ctx context.Context, id string) (*api.Applied, error) {
	return sendEmpty[*api.Applied](ctx, c, http.MethodDelete, "/integrations/"+segment(id))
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

// RemoveSecret removes a secret that no integration uses.
func (c *Client) RemoveSecret(ctx context.Context, name string) error {
	return c.remove(ctx, "/secrets/"+segment(name))
}

// Call calls a tool. The call that it returns has either ended or waits for a person.
func (c *Client) Call(ctx context.Context, call api.NewCall) (*api.Call, error) {
	return c.calls.Call(ctx, c.credentials, call)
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
		filter = filter.Past(page[len(page)-1].ID)
	}
}

// Await returns a call when it has ended, or as it is once the timeout has passed. The workspace
// may answer sooner. It gives large inputs whole only when the timeout is zero.
func (c *Client) Await(ctx context.Context, id string, timeout time.Duration) (*api.Call, error) {
	return get[*api.Call](ctx, c, "/calls/"+segment(id)+"?wait="+url.QueryEscape(timeout.String()))
}

// Approve sends a waiting call, and returns it when it has ended.
func (c *Client) Approve(ctx context.Context, id string, approval api.Approval) (*api.Call, error) {
	return send[*api.Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/approval", approval)
}

// Dismiss ends a waiting call unsent.
func (c *Client) Dismiss(ctx context.Context, id string, dismissal api.Dismissal) (*api.Call, error) {
	return send[*api.Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/dismissal", dismissal)
}
