//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A messagesRequest is what a scripted model reads of a request to Anthropic's Messages API.
type messagesRequest struct {
	System   string
	Tools    []struct{ Name string }
	Messages []struct{ Content json.RawMessage }
}

// scriptedModel serves the Messages API. It answers each request with the block that reply returns for its turn.
func scriptedModel(t *testing.T, reply func(turn int, request messagesRequest, last string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request messagesRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
			return
		}
		last := string(request.Messages[len(request.Messages)-1].Content)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"type":"message","role":"assistant","content":[%s]}`, reply(len(request.Messages)/2, request, last))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// followLanguagesGuide runs the examples of docs/guides/languages.md, at the first guide's station.
func followLanguagesGuide(t *testing.T, g *guide) {
	before := g.refunds()
	use := func(name, input string) string {
		return fmt.Sprintf(`{"type":"tool_use","id":"use","name":%q,"input":%s}`, name, input)
	}
	model := scriptedModel(t, func(turn int, request messagesRequest, last string) string {
		switch turn {
		case 0:
			testkit.Holds(t, request.System, "You cannot approve a call.")
			testkit.Equal(t, fmt.Sprint(request.Tools), "[{stripe_create-refund} {stripe_list-charges} {call} {wait}]")
			return use("stripe_charges", `{}`)
		case 1:
			testkit.Holds(t, last, `"is_error":true`, "did you mean stripe_list-charges")
			return use("stripe_list-charges", `{"fields":["data.id"]}`)
		case 2:
			testkit.Holds(t, last, `{\"id\":\"ch_1002\"}`, `"is_error":false`)
			return use("stripe_create-refund", `{"charge":"ch_1002","amount":4200,"intent":"It was paid twice."}`)
		}
		return fmt.Sprintf(`{"type":"text","text":%q}`, "I was told: "+last)
	})

	// The example is copied to where it finds its packages, which must be those that it asks for.
	installed, err := os.ReadFile("_node/package.json")
	testkit.Must(t, err)
	wanted, err := os.ReadFile("../examples/agents/package.json")
	testkit.Must(t, err)
	testkit.Holds(t, string(installed), regexp.MustCompile(`"@.*": ".*"`).FindAllString(string(wanted), -1)...)
	g.sh(`cp examples/agents/{agent.ts,package.json} "$GUIDE"; ln -s "$PWD/interop/_node/node_modules" "$GUIDE"`)

	g.env = append(g.env, "ANTHROPIC_BASE_URL="+model, "ANTHROPIC_API_KEY=unused")
	_, command, _ := strings.Cut(readSteps(t, "../docs/guides/languages.md").steps[0], "npm install\n")
	g.start("typescript", "echo started; cd \"$GUIDE\"\n"+command, "started")
	var waiting []api.Call
	g.until("typescript", func() bool {
		waiting, _ = g.owner.Calls(t.Context(), api.Filter{State: api.Waiting})
		return len(waiting) > 0
	})
	testkit.Equal(t, waiting[0].Intent, "It was paid twice.")
	testkit.Equal(t, g.refunds(), before)
	_, err = g.owner.Approve(t.Context(), waiting[0].ID, api.Approval{})
	testkit.Must(t, err)
	g.until("typescript", func() bool { return strings.Contains(g.output("typescript"), "I was told") })
	testkit.Holds(t, g.output("typescript"), "succeeded")
	testkit.Equal(t, g.refunds(), before+guideRefund)

	// FastMCP's Python has MCP's SDK.
	python := filepath.Join(filepath.Dir(strings.TrimSpace(g.sh("command -v fastmcp"))), "python")
	said := g.sh(`"$1" examples/agents/client.py support stripe_list-charges '{"fields":["data.id"]}'`, python)
	testkit.Holds(t, said, "['stripe_create-refund', 'stripe_list-charges', 'call', 'wait']", `{"id":"ch_1002"}`)
}
