package oauth_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestDiscovery(t *testing.T) {
	t.Parallel()
	const resource, issuer, root = workspacetest.ResourcePath, workspacetest.IssuerPath, "/.well-known/oauth-protected-resource"
	type service = workspacetest.Service
	move := func(s *service, from, to string) { s.Documents[to], s.Documents[from] = s.Documents[from], nil }
	tenant := func(to, named string) func(*service) {
		return func(s *service) {
			s.Documents[resource]["authorization_servers"], s.Documents[issuer]["issuer"] = []string{s.URL + "/tenant"}, s.URL+named
			move(s, issuer, to)
		}
	}
	set := func(path, key, value string) func(*service) {
		return func(s *service) { s.Documents[path][key] = strings.ReplaceAll(value, "URL", s.URL) }
	}
	for _, c := range []struct {
		name   string
		change func(*service)
		fails  string
	}{
		{"the issuer has a bare slash", set(issuer, "issuer", "URL/"), ""},
		{"the issuer is named with one", func(s *service) { s.Documents[resource]["authorization_servers"] = []string{s.URL + "/"} }, ""},
		{"the root alone names the origin", func(s *service) {
			s.Challenge, s.Resource, s.Documents[resource]["resource"] = "Bearer", s.URL, s.URL
			move(s, resource, root)
		}, ""},
		{"the path comes before the root", func(s *service) { s.Challenge, s.Documents[root] = "", workspacetest.Document{"resource": "wrong"} }, ""},
		{"the challenge comes first", func(s *service) {
			move(s, resource, "/elsewhere")
			s.Challenge, s.Documents[resource] = `Basic realm="a, b", Bearer resource_metadata="`+s.URL+`/elsewhere"`, workspacetest.Document{}
		}, ""},
		{"a site has a page at every path", func(s *service) {
			move(s, issuer, "/.well-known/openid-configuration")
			s.Override(issuer, answers(http.StatusOK, "text/html", "<html>"))
		}, ""},
		{"the resource is a path above", func(s *service) {
			s.Resource, s.Documents[resource]["resource"] = s.URL+"/", s.URL+"/"
		}, ""},
		{"the resource is a list", func(s *service) {
			s.Documents[resource]["resource"] = []string{"https://other.example/long/mcp", s.URL, s.Resource}
		}, ""},
		{"an OpenID configuration says nothing of PKCE", func(s *service) {
			delete(s.Documents[issuer], "code_challenge_methods_supported")
			move(s, issuer, "/.well-known/openid-configuration")
		}, ""},
		{"a tenant by RFC 8414", tenant(issuer+"/tenant", "/tenant"), ""},
		{"a tenant, inserted", tenant("/.well-known/openid-configuration/tenant", "/tenant"), ""},
		{"a tenant, appended", tenant("/tenant/.well-known/openid-configuration", "/tenant"), ""},

		{"a tenant at the root", tenant("/.well-known/openid-configuration", "/tenant"), "the authorization server metadata is missing: URL" + issuer + "/tenant answered 404"},
		{"a slash after a path", tenant(issuer+"/tenant", "/tenant/"), `is wrong: its issuer is "URL/tenant/"`},
		{"another issuer", set(issuer, "issuer", "https://other.example"), "the authorization server metadata at URL" + issuer + " is wrong: its issuer"},
		{"another host's resource", set(resource, "resource", "https://other.example/mcp"), "the protected resource metadata at URL" + resource + " is wrong: its resource"},
		{"another path's resource", set(resource, "resource", "URL/other"), "is wrong: its resource"},
		{"a part of a path's name", set(resource, "resource", "URL/mc"), "is wrong: its resource"},
		{"a list of other resources", func(s *service) { s.Documents[resource]["resource"] = []string{s.URL + "/other"} }, "connection.oauth2.authorize and token"},
		{"any tenant's host", set(issuer, "issuer", "http://{tenantid}"), "is wrong: its issuer"},
		{"an OpenID configuration has only plain PKCE", func(s *service) {
			s.Documents[issuer]["code_challenge_methods_supported"] = []string{"plain"}
			move(s, issuer, "/.well-known/openid-configuration")
		}, "lacks S256, so the server may not check PKCE. In place of discover"},
		{"no document", func(s *service) { s.Documents[resource] = nil }, "the protected resource metadata is missing: URL" + resource + " answered 404 Not Found; URL" + root + " answered 404"},
		{"a server in outage", func(s *service) { s.Override(resource, answers(http.StatusBadGateway, "text/plain", "")) }, "could not be read: the server answered 502"},
		{"not JSON", func(s *service) { s.Override(issuer, answers(http.StatusOK, "application/json", "{")) }, issuer + " could not be read: it is not the JSON"},
		{"no PKCE", func(s *service) { delete(s.Documents[issuer], "code_challenge_methods_supported") }, "lacks S256"},
		{"a script to sign in at", set(issuer, "authorization_endpoint", "javascript:0"), "its authorization_endpoint"},
		{"no registration", set(issuer, "registration_endpoint", ""), "connection.oauth2.clientId"},
		{"a refused registration", func(s *service) {
			s.Override("/register", answers(http.StatusBadRequest, "application/json", `{"error": "invalid_redirect_uri"}`))
		}, "invalid_redirect_uri"},
		{"a private host that only metadata names", func(s *service) {
			s.Documents[resource]["authorization_servers"] = []string{workspacetest.NewService(t).URL}
		}, "is not an allowed host"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			c.change(f.service)
			if c.fails != "" {
				_, err := f.begin()
				testkit.Says(t, err, strings.ReplaceAll(c.fails, "URL", f.service.URL))
				return
			}
			testkit.Holds(t, f.connect(), "access-")
		})
	}
}
