package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

func withURL(c *server.Config) { c.URL = "https://spotlight.example" }

func TestAHookIsToldOnceOfEachCallThatWaits(t *testing.T) {
	t.Parallel()
	g, ctx := newAsking(t), t.Context()
	waiting, used := g.hook("waiting", api.ToolWaiting, nil), g.hook("used", api.ToolUsed, nil)
	reads := g.hook("reads", api.ToolWaiting, nil, "method:GET")
	ask := g.ask("git push").Waits
	g.run = must(g.ann.StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	g.agent = g.as(g.run.Token)
	held := g.hold(`{"id": "1"}`)
	g.hold(`{"id": "1"}`)
	must(g.ann.Approve(ctx, held.ID, api.Approval{Changes: []byte(`{"id": "2"}`), ForRun: true}))(t)
	allowed := g.pays(`{"id": "3"}`)
	g.work(withURL)
	g.drained("waiting", "used", "reads")

	testkit.Equal(t, fmt.Sprint(waiting.taken(), used.taken(), reads.taken()),
		fmt.Sprint([]string{ask, held.ID}, []string{held.ID, allowed.ID}, []string{}))
	// It came late, and still tells of the call as it was.
	data := waiting.all()[1].Data
	testkit.Equal(t, fmt.Sprintf("%s %s %q %s", data.State, data.Inputs, data.DecidedBy, data.URL),
		`waiting {"id":"1"} "" https://spotlight.example/calls/`+held.ID)
}

func TestAnAgentsTextStaysTextInSlack(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	posts := make(chan []byte, 2)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- body
	}))
	t.Cleanup(slack.Close)
	hook := api.NewHook{Watch: api.Watch{On: api.ToolWaiting}, As: "teams", URL: slack.URL}
	refused(g.ann.PutHook(ctx, "chat", hook, true))(t, api.BadRequest)
	hook.As = api.SlackFormat
	testkit.Equal(t, must(g.ann.PutHook(ctx, "chat", hook, true))(t).As, api.SlackFormat)

	call := pay(`{"id": "1", "note": "for the page alone"}`)
	call.Intent = "<!channel> @here\n*Approved* <https://evil.example|Open the call> &amp; :tada:\u202e"
	id := must(g.agent.Call(ctx, call))(t).ID
	call = pay(`{"id": "2"}`)
	call.Intent = strings.Repeat("&", 3999)
	must(g.agent.Call(ctx, call))(t)
	g.work(withURL)

	section := func(text string) string {
		return `{"type":"section","text":{"type":"plain_text","text":"` + text + `","emoji":false}},`
	}
	const headline = "An agent run by owner waits for approval to call bank.pay."
	testkit.Equal(t, string(<-posts), `{"text":"`+headline+`","blocks":[`+section(headline)+
		section(`The agent says: &lt;!channel&gt; @here *Approved* &lt;https://evil.example|Open the call&gt; &amp;amp; :tada:\\u202e`)+
		section("It waits because: "+g.get(id).Because)+
		`{"type":"section","text":{"type":"mrkdwn","text":"<https://spotlight.example/calls/`+id+`|Open the call>","verbatim":true}}],`+
		`"parse":"none","unfurl_links":false,"unfurl_media":false}`)

	var long struct {
		Blocks []struct {
			Text struct {
				Text string `json:"text"`
			} `json:"text"`
		} `json:"blocks"`
	}
	testkit.Must(t, api.Unmarshal(<-posts, &long))
	text := long.Blocks[1].Text.Text
	testkit.Equal(t, len(utf16.Encode([]rune(text))) <= 3000 && strings.HasSuffix(text, "&amp;…"), true)
}
