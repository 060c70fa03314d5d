package toolspec_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const privateEndpoint = "https://me:s3cr3t@A.example:443/v1?key=s3cr3t"

// boundTools returns a tool of each kind of binding, by the path that its address shows.
func boundTools() map[string]toolspec.Tool {
	action := &toolspec.Action{Request: toolspec.Request{Method: "GET", URL: privateEndpoint}}
	return map[string]toolspec.Tool{
		"/v1/pets": {HTTP: &toolspec.HTTP{Method: "GET", Path: "/pets", BaseURL: privateEndpoint}},
		"/v1#pets": {GraphQL: &toolspec.GraphQL{Type: "query", Field: "pets", URL: privateEndpoint}},
		"/v1#list": {MCP: &toolspec.MCP{Name: "list", URL: privateEndpoint}},
		"/v1":      {Does: "list", Action: action},
	}
}

func TestEachBindingCanBeShownWithoutItsCredentials(t *testing.T) {
	for path, tool := range boundTools() {
		testkit.Equal(t, tool.Address().Origin+tool.Address().Path, "https://a.example"+path)

		tool.Headers = map[string]string{"X-Key": "s3cr3t"}
		outline, err := json.Marshal(tool.Outline())
		testkit.Must(t, err)
		testkit.Equal(t, strings.Contains(string(outline), "s3cr3t"), false)

		shown := tool
		shown.SetEndpoint(tool.PublicEndpoint())
		testkit.Equal(t, shown.Endpoint(), "https://A.example:443/v1")
		testkit.Equal(t, tool.Endpoint(), privateEndpoint)
	}
}

func TestASetWithoutAnAudienceHasOneInItsTools(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/pets": "https://token.example",
		"/v1#pets": "https://a.example",
		"/v1#list": "https://a.example/v1",
		"/v1":      "https://a.example",
	} {
		set := toolspec.Set{TokenOrigin: "https://token.example", Tools: []toolspec.Tool{boundTools()[path]}}
		testkit.Equal(t, set.TokenAudience(), "")
		set.Tools[0].Auth = &toolspec.Auth{OAuth2: &toolspec.AuthOAuth2{Connection: true}}
		testkit.Equal(t, set.TokenAudience(), want)
	}
}

func TestAToolThatIsMarkedAsAWriteAgainHasItsEarlierDigest(t *testing.T) {
	withHints := func(hints toolspec.MCPAnnotations, reads bool) *toolspec.Tool {
		return &toolspec.Tool{InputSchema: []byte("{}"), ReadOnly: reads, MCP: &toolspec.MCP{Annotations: hints}}
	}
	earlier := withHints(toolspec.MCPAnnotations{ReadOnly: new(false), Destructive: new(true)}, false)
	now := withHints(toolspec.MCPAnnotations{ReadOnly: new(true)}, true)
	now.MarkAsWrite(earlier)
	testkit.Equal(t, now.Digest(), earlier.Digest())
}
