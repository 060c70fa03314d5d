package integration_test

import (
	"context"
	"crypto"
	"fmt"
	"net/http"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestAGrantReadsAGraphQLSchema(t *testing.T) {
	s := newService(t)
	s.routes.HandleFunc("/graphql", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"data": {"__schema": {"queryType": {"name": "Query"}, "types": [{"kind": "OBJECT",
			"name": "Query", "fields": [{"name": "note", "args": [], "type": {"kind": "SCALAR", "name": "String"}}]}]}}}`)
	})
	read := func() (*toolspec.Set, error) {
		return s.try("graphql: {url: %s/graphql, %s}\n%s", s.api.URL, usesToken, s.connection(bySecret))
	}
	for s.revoked = range 2 {
		set, err := read()
		Must(t, err)
		Equal(t, Names(set), "note")
	}
	Equal(t, len(s.asked), 2)

	delete(s.secrets, "CLIENT")
	_, err := read()
	Says(t, err, "401", "no token was sent: the secret CLIENT: it is not set")
}

func TestAGrantDiscoversTheTokenEndpointOfAnMCPServer(t *testing.T) {
	s := newService(t)
	server := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "write"},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "written"}}}, nil, nil
		})
	s.routes.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	publish := func(issuer string) {
		s.documents = map[string]string{
			"/metadata": fmt.Sprintf(`{"resource": "%s/mcp", "authorization_servers": [%q], "scopes_supported": ["notes"]}`,
				s.api.URL, issuer),
			"/.well-known/oauth-authorization-server": fmt.Sprintf(`{"issuer": %q, "token_endpoint": "%[1]s/token"}`, issuer),
		}
	}
	read := func(settings string) (*toolspec.Set, error) {
		return s.try("mcp: {url: %s/mcp, %s}\ntls: {ca: ca.pem}\nconnection: {oauth2: {discover: true, %s}}",
			s.api.URL, usesToken, settings)
	}
	publish(s.issuer.URL)
	set, err := read(bySecret)
	Must(t, err)
	Holds(t, s.answer(set, "write"), "written")
	s.opts.Session, err = integration.OpenSession(t.Context(), set, s.opts)
	Must(t, err)
	Holds(t, s.answer(set, "write"), "written")
	Must(t, integration.CloseSession(t.Context(), set, s.opts))
	Equal(t, len(s.asked), 1)
	Holds(t, fmt.Sprint(s.asked), "resource:["+s.api.URL+"/mcp] scope:[notes]")

	_, err = read("grant: client_credentials, clientId: robot, assertion: {key: secret.KEY}")
	Must(t, err)
	_, claims := s.verified("client_assertion", s.client.PrivateKey.(crypto.Signer))
	Equal(t, claims["aud"], any(s.issuer.URL))

	// The server chooses the endpoint, but cannot have the secret sent to itself or to a stranger.
	s.opts.Pool = nil
	publish(s.api.URL)
	_, err = read(bySecret)
	Says(t, err, "the API names itself as its token endpoint")
	publish(s.issuer.URL)
	s.store("CLIENT", clientSecret, hostOf(s.api))
	_, err = read(bySecret)
	Says(t, err, "the token endpoint is at "+hostOf(s.issuer))
	Equal(t, len(s.asked), 2)
}
