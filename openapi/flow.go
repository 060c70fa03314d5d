package openapi

import (
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const maxFlowURL = 1000

// readFlow returns where a security scheme has a person sign in for a code, or nil if it does not.
func (d *description) readFlow(scheme document.Node) *toolspec.Flow {
	if openID := d.flowURL(scheme.Get("openIdConnectUrl")); openID != "" {
		return &toolspec.Flow{OpenID: openID}
	}
	code := scheme.Get("flows").Get("authorizationCode")
	// Swagger 2 has one flow to a scheme, and its authors also use the later name for this one.
	if kind := strings.ToLower(scheme.Get("flow").Text()); kind == "accesscode" || kind == "authorizationcode" {
		code = scheme
	}
	flow := &toolspec.Flow{
		Authorize: d.flowURL(code.Get("authorizationUrl")),
		Token:     d.flowURL(code.Get("tokenUrl")),
		Refresh:   d.flowURL(code.Get("refreshUrl")),
	}
	if flow.Authorize == "" || flow.Token == "" {
		return nil
	}
	if flow.Refresh == flow.Token {
		flow.Refresh = ""
	}
	return flow
}

// flowURL returns "" for what cannot be a URL. One that is relative starts from the server's, as OpenAPI says.
func (d *description) flowURL(n document.Node) string {
	text := strings.TrimSpace(n.Text())
	if n.Kind() != document.String || text == "" || len(text) > maxFlowURL {
		return ""
	}
	base, err := url.Parse(d.servers.base + "/")
	if err != nil {
		return ""
	}
	u, err := base.Parse(strings.Clone(text))
	if err != nil {
		return ""
	}
	u.User = nil
	return u.String()
}
