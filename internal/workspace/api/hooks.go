package api

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Event is a step of a call that a hook can watch.
type Event string

// A call that is sent has both ToolUsing and ToolUsed, and any other has neither.
const (
	ToolWaiting Event = "tool.waiting" // it has begun to wait for a person
	ToolUsing   Event = "tool.using"   // it is about to be sent
	ToolUsed    Event = "tool.used"    // it is done, has failed or is unknown
)

// HookFormat is the form in which a hook is posted its events.
type HookFormat string

// The formats.
const (
	StandardFormat HookFormat = "standard" // a [Payload], signed by the rules of Standard Webhooks
	SlackFormat    HookFormat = "slack"    // a message for one of Slack's incoming webhooks
)

// Signed reports whether a hook of this format has a signing secret. For Slack, the URL is the secret.
func (f HookFormat) Signed() bool { return f != SlackFormat }

// Watch says which steps of which calls a hook is told of.
type Watch struct {
	On    Event `json:"on"`
	Match Match `json:"match"`
}

// Match picks calls.
type Match struct {
	// Tools holds patterns, as a station takes them. With none, every tool matches.
	Tools []string `json:"tools"`
}

// Has reports whether calls of a tool match.
func (m Match) Has(t *toolspec.Tool) bool {
	if len(m.Tools) == 0 {
		return true
	}
	integration, _, _ := strings.Cut(t.ID, ".")
	return slices.ContainsFunc(m.Tools, func(pattern string) bool {
		within, _ := PatternWithin(integration, pattern)
		return within != "" && t.Matches(within)
	})
}

// Hook describes a stored hook. No request returns its signing secret, or the whole of its URL.
type Hook struct {
	Key   string `json:"key"`
	Watch `json:",inline"`
	As    HookFormat `json:"as"`
	// Origin is its URL's scheme and host. The rest may hold a token.
	Origin   string    `json:"origin"`
	SetBy    string    `json:"setBy"`
	SetAt    time.Time `json:"setAt"`
	Delivery Delivery  `json:"delivery"`
	// Unmatched, in the answer to setting it, holds the patterns that match no tool yet.
	Unmatched []string `json:"unmatched,omitempty"`
}

// Delivery says how the posting of a hook's events is going.
type Delivery struct {
	// Pending counts the events that have not been delivered yet, and Dropped those that were given up.
	Pending     int       `json:"pending"`
	Delivered   int       `json:"delivered"`
	Dropped     int       `json:"dropped"`
	DeliveredAt time.Time `json:"deliveredAt,omitzero"`
	// Failures counts the attempts that have failed since one last worked, and Problem says why the latest did.
	Failures     int       `json:"failures,omitzero"`
	FailingSince time.Time `json:"failingSince,omitzero"`
	Problem      string    `json:"problem,omitempty"`
	RetryAt      time.Time `json:"retryAt,omitzero"`
	// GivingUp says that it has failed for so long that its old events are being dropped.
	GivingUp bool `json:"givingUp,omitzero"`
	// Stopped says that its URL answered 410. It gets nothing until it is set again.
	Stopped bool `json:"stopped,omitzero"`
}

// NewHook sets a hook, in place of any with its key.
type NewHook struct {
	Watch `json:",inline"`
	// As is [StandardFormat] unless it is given.
	As     HookFormat `json:"as,omitempty"`
	URL    string     `json:"url"`
	Secret string     `json:"secret,omitempty"`
}

// Payload is what a hook is posted, in the shape that Standard Webhooks recommends.
type Payload struct {
	Type      Event       `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      PayloadData `json:"data"`
}

// PayloadData is a call's entry in the journal, as it stood at the event.
type PayloadData struct {
	Team string `json:"team"`
	Hook string `json:"hook"`
	// URL is the call's page. The embedded workspace has none.
	URL  string `json:"url,omitempty"`
	Call `json:",inline"`
}

// CheckEvent says why text is not an [Event].
func CheckEvent(text string) error {
	if !slices.Contains([]Event{ToolWaiting, ToolUsing, ToolUsed}, Event(text)) {
		return fmt.Errorf("must be %s, %s or %s, not %q", ToolWaiting, ToolUsing, ToolUsed, text)
	}
	return nil
}

// CheckHookFormat says why text is not a [HookFormat].
func CheckHookFormat(text string) error {
	if HookFormat(text) != StandardFormat && HookFormat(text) != SlackFormat {
		return fmt.Errorf("must be %s or %s, not %q", StandardFormat, SlackFormat, text)
	}
	return nil
}

// ParseHookURL reads a hook's URL. The error does not quote the URL, which may hold a token.
func ParseHookURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Hostname() == "" || !urls.IsWeb(u):
		return nil, errors.New("must be a whole https URL")
	case !urls.Confidential(u):
		return nil, errors.New("must be https, or on loopback, since it is posted people's calls")
	}
	return u, nil
}

// SigningKey decodes a Standard Webhooks secret. Like that standard's libraries, it also takes one without its prefix.
func SigningKey(secret string) ([]byte, error) {
	trimmed := strings.Trim(secret, "\ufeff \t\r\n")
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(trimmed, "whsec_"))
	if err != nil || len(key) < 24 || len(key) > 64 {
		return nil, errors.New("must be whsec_ and then 24 to 64 random bytes in base64; " +
			`make one with: echo "whsec_$(openssl rand -base64 32)"`)
	}
	return key, nil
}
