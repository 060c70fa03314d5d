package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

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
	if !Confidential(u) {
		return nil, errors.New("a token goes only over HTTPS or to loopback")
	}
	return &Client{strings.TrimSuffix(u.String(), "/"), token, http.DefaultTransport}, nil
}

// Confidential reports whether a credential may be sent to a URL: over HTTPS, or to loopback.
func Confidential(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && (strings.EqualFold(u.Hostname(), "localhost") || addr.IsLoopback())
}

// InProcess returns a client whose requests go straight to the handler.
func InProcess(handler http.Handler) *Client {
	return &Client{base: "http://workspace", transport: direct{handler}}
}

// Apply generates an integration's tools and keeps them.
func (c *Client) Apply(ctx context.Context, apply Apply) (*Applied, error) {
	return send[*Applied](apply.carry(ctx), c, http.MethodPost, "/integrations", apply)
}

// Integrations lists the team's integrations, by ID.
func (c *Client) Integrations(ctx context.Context) ([]Integration, error) {
	return get[[]Integration](ctx, c, "/integrations")
}

// Integration returns one.
func (c *Client) Integration(ctx context.Context, id string) (*Integration, error) {
	return get[*Integration](ctx, c, "/integrations/"+segment(id))
}

// RemoveIntegration removes one with its tools, and voids its waiting calls.
func (c *Client) RemoveIntegration(ctx context.Context, id string) (*Applied, error) {
	return exchange[*Applied](ctx, c, http.MethodDelete, "/integrations/"+segment(id), nil)
}

// Outlines returns the tools of one integration, or of all for "", without their schemas.
func (c *Client) Outlines(ctx context.Context, integration string) ([]*toolspec.Set, error) {
	return get[[]*toolspec.Set](ctx, c, "/tools?integration="+url.QueryEscape(integration))
}

// Tool returns the tool with that ID.
func (c *Client) Tool(ctx context.Context, id string) (*Tool, error) {
	return get[*Tool](ctx, c, "/tools/"+segment(id))
}

// SetSecret stores a secret.
func (c *Client) SetSecret(ctx context.Context, name string, secret NewSecret) (*Secret, error) {
	return send[*Secret](ctx, c, http.MethodPut, "/secrets/"+segment(name), secret)
}

// Secrets lists the team's secrets, by name.
func (c *Client) Secrets(ctx context.Context) ([]Secret, error) {
	return get[[]Secret](ctx, c, "/secrets")
}

// RemoveSecret removes one that no integration uses.
func (c *Client) RemoveSecret(ctx context.Context, name string) error {
	_, err := exchange[struct{}](ctx, c, http.MethodDelete, "/secrets/"+segment(name), nil)
	return err
}

// Call calls a tool. What it returns has ended, or waits.
func (c *Client) Call(ctx context.Context, call NewCall) (*Call, error) {
	// The inputs may be a large file, so they are written once, into a buffer that need not grow.
	body := bytes.NewBuffer(make([]byte, 0, len(call.Inputs)+len(call.Intent)+bytes.MinRead))
	if err := jsonv2.MarshalWrite(body, call, options()); err != nil {
		return nil, err
	}
	return exchange[*Call](ctx, c, http.MethodPost, "/calls", body.Bytes())
}

// Preview checks a call, and neither sends nor records it.
func (c *Client) Preview(ctx context.Context, call NewCall) (*Preview, error) {
	return send[*Preview](ctx, c, http.MethodPost, "/previews", call)
}

// Calls reads the journal, in as many pages as that takes.
func (c *Client) Calls(ctx context.Context, filter Filter) ([]Call, error) {
	calls := []Call{}
	wanted := cmp.Or(filter.Limit, math.MaxInt)
	for {
		filter.Limit = min(LargestPage, wanted-len(calls))
		page, err := get[[]Call](ctx, c, "/calls?"+filter.query())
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
func (c *Client) Await(ctx context.Context, id string, patience time.Duration) (*Call, error) {
	return get[*Call](ctx, c, "/calls/"+segment(id)+"?wait="+url.QueryEscape(patience.String()))
}

// Approve sends a waiting call, and returns it when it has ended.
func (c *Client) Approve(ctx context.Context, id string, approval Approval) (*Call, error) {
	return send[*Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/approval", approval)
}

// Dismiss ends a waiting call unsent.
func (c *Client) Dismiss(ctx context.Context, id string, dismissal Dismissal) (*Call, error) {
	return send[*Call](ctx, c, http.MethodPost, "/calls/"+segment(id)+"/dismissal", dismissal)
}

// segment escapes dots too, so that no name leads to another route.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	return exchange[Out](ctx, c, http.MethodGet, path, nil)
}

func send[Out, In any](ctx context.Context, c *Client, method, path string, in In) (out Out, err error) {
	body, err := Marshal(in)
	if err != nil {
		return out, err
	}
	return exchange[Out](ctx, c, method, path, body)
}

func exchange[Out any](ctx context.Context, c *Client, method, path string, body []byte) (Out, error) {
	resp, err := c.request(ctx, method, path, body) //nolint:bodyclose // read does
	return read[Out](c, method, resp, err)
}

// request follows no redirect, which could take the token elsewhere or repeat a call.
func (c *Client) request(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+"/v1"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Body = HeldBody{ReadCloser: req.Body, data: body}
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
	var problem Problem
	switch {
	case err != nil && method != http.MethodGet:
		return out, fmt.Errorf("no answer from the workspace at %s, so whether it acted is unknown: %w", c.base, err)
	case err != nil:
		return out, fmt.Errorf("no answer from the workspace at %s: %w", c.base, err)
	case resp.StatusCode == http.StatusOK && string(body) != "null" && Unmarshal(body, &out) == nil:
		return out, nil
	case Unmarshal(body, &problem) == nil && problem.Code != "" && problem.Detail != "":
		return out, &problem
	case method != http.MethodGet && resp.StatusCode >= http.StatusInternalServerError:
		return out, fmt.Errorf("a gateway before %s answered %s, so whether the workspace acted is unknown", c.base, resp.Status)
	}
	return out, fmt.Errorf("%s answered %s, and not as a Spotlight workspace does", c.base, resp.Status)
}
