package hooks

import (
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// longestSlackText is how many bytes of anyone's text a block holds. Slack refuses a whole message if one text passes
// 3,000 characters, and escaping can make five of one.
const longestSlackText = 580

// A slackMessage is the body that an incoming webhook takes.
type slackMessage struct {
	// Text is what a notification shows. Slack looks for mentions and links in it, so it has no agent's text.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks"`
	Parse       string       `json:"parse"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

// slackText is a text object. Emoji is only for the type plain_text, and Verbatim only for mrkdwn.
type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitzero"`
	Verbatim bool   `json:"verbatim,omitzero"`
}

// slackMessageOf words an event for a channel. It leaves out the inputs, which only the call's page shows.
func slackMessageOf(p *api.Payload) slackMessage {
	call := &p.Data.Call
	headline := slackHeadline(p.Type, call)
	m := slackMessage{Text: escapeForSlack(headline), Parse: "none"}
	m.addPlain("", headline)
	if call.Run != "" {
		m.addPlain("The agent says: ", call.Intent)
	} else {
		m.addPlain("The caller says: ", call.Intent)
	}
	if p.Type == api.ToolWaiting {
		m.addPlain("It waits because: ", call.Because)
		m.addPlain("It can be approved only by ", call.PutTo)
	}
	if p.Data.URL == "" {
		m.addPlain("To see it: ", "spotlight inbox show "+call.ID)
		return m
	}
	link := slackText{Type: "mrkdwn", Text: "<" + escapeForSlack(p.Data.URL) + "|Open the call>", Verbatim: true}
	m.Blocks = append(m.Blocks, slackBlock{Type: "section", Text: link})
	return m
}

func slackHeadline(event api.Event, call *api.Call) string {
	who := call.Caller
	if call.Run != "" {
		who = "An agent run by " + call.Caller
	}
	switch {
	case event == api.ToolWaiting:
		return fmt.Sprintf("%s waits for approval to call %s.", who, call.Tool)
	case event == api.ToolUsing:
		return fmt.Sprintf("%s is calling %s.", who, call.Tool)
	case call.Status != 0:
		return fmt.Sprintf("%s called %s: %s (%d).", who, call.Tool, call.State, call.Status)
	}
	return fmt.Sprintf("%s called %s: %s.", who, call.Tool, call.State)
}

// addPlain adds a line in which Slack makes no mention, link, emoji or style, unless its text is empty.
// Anyone's text stays on that one line, after the label, so that it cannot pass for another part of the message.
func (m *slackMessage) addPlain(label, text string) {
	text = output.Clip(output.OneLine(text), longestSlackText)
	if text == "" {
		return
	}
	plain := slackText{Type: "plain_text", Text: label + escapeForSlack(text), Emoji: new(false)}
	m.Blocks = append(m.Blocks, slackBlock{Type: "section", Text: plain})
}

// escapeForSlack escapes the three characters that Slack takes for markup. It decodes no other entity.
func escapeForSlack(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
