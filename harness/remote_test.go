package harness_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestARemoteServerIsGivenToEachHarness(t *testing.T) {
	profile, err := harness.Parse([]byte(`mcp_servers:
  - {name: a, url: "https://a.example/sse?team=1"}
  - {name: b, url: "https://b.example/mcp/"}
  - {name: c, url: "https://c.example/mcp", transport: sse}`))
	testkit.Must(t, err)
	bridged, err := profile.Render(harness.Options{SSEBridge: []string{"bridge", "--to"}})
	testkit.Must(t, err)
	file := func(r *harness.Rendering, name string) string {
		return strings.NewReplacer(" ", "", "\n", "", "'", `"`).Replace(string(r.Files[name]))
	}
	testkit.Equal(t, file(bridged, harness.ClaudeServers), `{"mcpServers":{"a":{"type":"sse","url":"https://a.example/sse?team=1"},`+
		`"b":{"type":"http","url":"https://b.example/mcp/"},"c":{"type":"sse","url":"https://c.example/mcp"}}}`)
	testkit.Holds(t, file(bridged, harness.CursorServers), `"a":{"url":"https://a.example/sse?team=1"}`)
	testkit.Holds(t, file(bridged, harness.CodexConfig), `args=["--to","https://a.example/sse?team=1"]`, `url="https://b.example/mcp/"`)
	testkit.Equal(t, len(bridged.Warnings), 0)

	alone, err := profile.Render(harness.Options{})
	testkit.Must(t, err)
	testkit.Holds(t, file(alone, harness.CodexConfig), `url="https://a.example/sse?team=1"`)
	testkit.Equal(t, len(alone.Warnings), 2)
	testkit.Equal(t, alone.Warnings[0].Code, harness.Unreachable)
}
