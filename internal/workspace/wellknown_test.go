package workspace_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
)

func TestAnMCPClientFindsNoAuthorizationServer(t *testing.T) {
	t.Parallel()
	server := begin(t, t.TempDir(), workspace.Service{})()
	for _, path := range []string{
		"/.well-known/oauth-protected-resource",
		"/.well-known/oauth-protected-resource/mcp",
		"/.well-known/oauth-authorization-server",
		"/.well-known/openid-configuration",
		"/mcp/.well-known/openid-configuration",
		"/register",
	} {
		resp, err := http.Get(server.url + path)
		testkit.Must(t, err)
		body, err := io.ReadAll(resp.Body)
		testkit.Must(t, err)
		testkit.Must(t, resp.Body.Close())
		testkit.Equal(t, resp.StatusCode, http.StatusNotFound)
		testkit.Holds(t, resp.Header.Get("Content-Type"), "json")
		testkit.Holds(t, string(body), "Authorization: Bearer")
	}
}
