package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

const declaredPaths = `"paths": {
  "/whoami": {"get": {"operationId": "whoami", "security": [{"key": []}, {"user": ["all"]}, {"user": ["notes.read"]}]}},
  "/notes": {"post": {"operationId": "post", "security": [{"user": ["all"]}, {"user": ["notes.write"]}]},
             "put": {"operationId": "put", "security": [{"user": ["notes.write"]}]}},
  "/admin": {"get": {"operationId": "admin", "security": [{"user": ["admin"]}]}}}`

// applyDeclared applies an API whose description declares the scheme user, with all its tools but admin.
func (l *linked) applyDeclared(t *testing.T, scheme, settings string) {
	t.Helper()
	const others = `"key": {"type": "apiKey", "in": "header", "name": "Key"}, ` +
		`"unused": {"type": "openIdConnect", "openIdConnectUrl": "URL/unused"}`
	description := `"openapi": "3.1.0", "components": {"securitySchemes": {` + others + `, "user": ` + scheme + `}}`
	if strings.Contains(scheme, "accessCode") {
		description = `"swagger": "2.0", "securityDefinitions": {"user": ` + scheme + `}`
	}
	definition := `{"integration": "acme", "connection": {"oauth2": {"discover": true` + settings + `}},
	  "openapi": {"baseUrl": "URL", "auth": {"oauth2": {"connection": true}}, "tools": {"exclude": ["admin"]},
	    "document": {` + description + `, ` + declaredPaths + `}}}`
	apply := l.acme.Apply("")
	apply.Definition = []byte(strings.ReplaceAll(definition, "URL", l.acme.URL))
	must(l.ann.Apply(t.Context(), apply))(t)
}

func codeFlow(token, more string) string {
	return fmt.Sprintf(`{"type": "oauth2", "flows": {"implicit": {"authorizationUrl": "URL/implicit"},
	  "authorizationCode": {"authorizationUrl": "URL/authorize", "tokenUrl": %q %s}}}`, token, more)
}

func TestDiscoveryFromADescription(t *testing.T) {
	t.Parallel()
	const ours = `, "clientId": "ours"`
	for name, c := range map[string]struct{ scheme, settings string }{
		"authorizationCode": {codeFlow("URL/token", ""), ours},
		"relative":          {codeFlow("token", `, "refreshUrl": "/token"`), ours},
		"accessCode":        {`{"type": "oauth2", "flow": "accessCode", "authorizationUrl": "URL/authorize", "tokenUrl": "URL/token"}`, ours},
		"openIdConnect":     {`{"type": "openIdConnect", "openIdConnectUrl": "/.well-known/openid-configuration"}`, ""},
		"only an issuer":    {`{"type": "openIdConnect", "openIdConnectUrl": "URL"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLinked(t, teamHeld)
			l.acme.Resource = ""
			l.acme.Documents["/.well-known/openid-configuration"] = l.acme.Documents[workspacetest.IssuerPath]
			l.acme.Override("/whoami", answers(http.StatusOK, "someone"))
			l.applyDeclared(t, c.scheme, c.settings)
			asked := must(url.Parse(must(l.begin(l.ann))(t).URL))(t).Query()
			testkit.Equal(t, asked.Get("scope"), "notes.read notes.write")

			l.connect(l.ann, "robot")
			l.ahead.Add(int64(time.Hour))
			testkit.Equal(t, l.whoami(l.ann), "someone")
			testkit.Equal(t, l.renewals(), 1)
			testkit.Holds(t, l.acme.Requests("/whoami")[0], "Bearer access-")
		})
	}
}

func TestADescriptionCannotAimTheGrantElsewhere(t *testing.T) {
	t.Parallel()
	l := newLinked(t, teamHeld)
	l.acme.Resource = ""
	const ours, withSecret = `, "clientId": "ours"`, `, "clientId": "ours", "clientSecret": "secret.CLIENT"`
	secret := api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: strings.TrimPrefix(l.acme.URL, "http://")}}}
	must(l.ann.SetSecret(t.Context(), "CLIENT", secret))(t)
	other := workspacetest.NewService(t)
	renewsElsewhere := codeFlow("URL/token", `, "refreshUrl": "`+other.URL+`/token"`)
	for _, c := range []struct{ scheme, settings, want string }{
		{codeFlow(other.URL+"/token", ""), withSecret, "the client's secret CLIENT"},
		{renewsElsewhere, withSecret, "the client's secret CLIENT"},
		{codeFlow(other.URL+"/token", ""), ours, "neither the API nor where people sign in. In place of discover"},
		{renewsElsewhere, ours, "neither the API nor where people sign in"},
		{codeFlow("javascript:0", ""), ours, "its tokenUrl"},
		{codeFlow("URL/token", ""), "", "connection.oauth2.clientId"},
	} {
		l.applyDeclared(t, c.scheme, c.settings)
		_, err := l.begin(l.ann)
		testkit.Says(t, err, c.want)
	}
	testkit.Equal(t, len(other.Requests("/token")), 0)

	l.applyDeclared(t, codeFlow("URL/token", `, "refreshUrl": "URL/renew"`), withSecret)
	l.acme.Override("/renew", answers(http.StatusOK, `{"access_token": "renewed"}`))
	l.connect(l.ann, "robot")
	l.ahead.Add(int64(time.Hour))
	l.whoami(l.ann)
	testkit.Equal(t, l.acme.Requests("/whoami")[0], "Bearer renewed")
}
