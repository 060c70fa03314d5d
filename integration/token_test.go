package integration_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestAudience(t *testing.T) {
	const auth = "auth: {oauth2: {connection: true}}"
	for source, want := range map[string]string{
		`mcp: {url: "HTTPS://MCP.example:443/Team/mcp?key=1", ` + auth + `}`:                                                                         "https://mcp.example/Team/mcp",
		`graphql: {url: "https://api.example:8443/graphql", ` + auth + `}`:                                                                           "https://api.example:8443",
		`openapi: {url: "https://docs.example/api.json", baseUrl: "https://api.example/v1", ` + auth + `}`:                                           "https://api.example",
		`openapi: {url: api.json, ` + auth + `}`:                                                                                                     "",
		`mcp: {url: "https://mcp.example/mcp"}`:                                                                                                      "",
		`tools: {ping: {does: ping, description: Pings.}}, actions: {ping: {request: {method: GET, url: "https://api.example/ping", ` + auth + `}}}`: "https://api.example",
	} {
		def, err := integration.Parse([]byte(`{integration: acme, connection: {oauth2: {authorize: "https://id.example/a", token: "https://id.example/t"}}, ` + source + `}`))
		testkit.Must(t, err)
		testkit.Equal(t, def.Audience(), want)
	}
}

func TestAClientIsChecked(t *testing.T) {
	for settings, want := range map[string]string{
		"clientId: ours, clientSecret: s3cr3t":  "clientSecret: must name a stored secret",
		"clientSecret: secret.CLIENT":           "clientSecret: needs clientId",
		`clientDocument: "https://id.example/"`: "clientDocument: must be an https URL with a path",
	} {
		_, err := integration.Parse([]byte(`{integration: acme, connection: {oauth2: {discover: true, ` + settings + `}}, mcp: {url: "https://mcp.example/mcp"}}`))
		testkit.Says(t, err, want)
	}
}
