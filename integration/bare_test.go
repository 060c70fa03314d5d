package integration_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Open makes no request to a live endpoint.
func TestALiveEndpointIsNamedAfterItsHostOrItsPort(t *testing.T) {
	for _, test := range []struct {
		kind      integration.Kind
		url, want string
	}{
		{kind: integration.GraphQL, url: "https://api.acme.example/graphql", want: "acme"},
		{kind: integration.GraphQL, url: "http://127.0.0.1:4000/graphql", want: "graphql4000"},
		{kind: integration.MCP, url: "http://[::1]:8080/mcp", want: "mcp8080"},
		{kind: integration.MCP, url: "https://192.0.2.1/a-key-in-the-path", want: "mcp443"},
	} {
		src, err := integration.Open(t.Context(), test.url, test.kind, integration.Options{})
		testkit.Must(t, err)
		testkit.Equal(t, src.Definition.Integration, test.want)
	}
}
