package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/output"
	"github.com/spotlight-tools/spotlight/internal/redact"
)

// A mask is the values that nothing stored or shown may spell, beside the workspace's own tokens.
type mask struct {
	values   []string
	redactor *redact.Redactor
}

// widen returns a mask that has more values. Most requests have the same ones, and so share a redactor.
func (g *Gate) widen(m mask, more ...string) mask {
	if len(more) == 0 {
		return m
	}
	m.values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.values, more))))
	var spelled []byte
	for _, value := range m.values {
		spelled = append(binary.AppendUvarint(spelled, uint64(len(value))), value...)
	}
	key := sha256.Sum256(spelled)
	m.redactor, _ = g.redactors.Get(string(key[:]), "", func() (*redact.Redactor, int, error) { // it never fails
		return redact.New(m.values...), len(spelled) / 4, nil
	})
	return m
}

// maskFor holds a team's secrets and grants, and the grants of one person in it.
func (g *Gate) maskFor(ctx context.Context, team, person string) (mask, error) {
	ring, err := g.Vault.Ring(ctx, g.Store, team)
	if err != nil {
		return mask{}, err
	}
	grants, _, err := g.Accounts.Values(ctx, team, person, "")
	return g.widen(mask{}, append(ring.Values(), grants...)...), err
}

func (m mask) bytes(data []byte) []byte { return api.HideTokens(m.redactor.Bytes(data)) }

func (m mask) text(text string) string {
	if text == "" {
		return ""
	}
	return string(m.bytes([]byte(text)))
}

// json redacts a value, which stays JSON.
func (m mask) json(value json.RawMessage) json.RawMessage {
	if len(value) == 0 || bytes.Equal(m.bytes(value), value) {
		return value
	}
	return redact.RewriteJSON(value, m.text)
}

// longestListed is how much of one string the journal holds.
const longestListed = 1000

// brief is inputs as the journal keeps them.
func (m mask) brief(inputs json.RawMessage) json.RawMessage {
	if len(inputs) == 0 {
		return json.RawMessage("{}")
	}
	return redact.RewriteJSON(m.json(inputs), func(text string) string { return output.Abridge(text, longestListed, "bytes") })
}

func sentence(text string) string { return output.Abridge(text, longestSentence, "bytes") }

func (m mask) header(header http.Header) http.Header {
	clean := header.Clone()
	for _, values := range clean {
		for i := range values {
			values[i] = m.text(values[i])
		}
	}
	return clean
}

func (m mask) request(r integration.Request) *integration.Request {
	r.URL, r.Header, r.Body = m.text(r.URL), m.header(r.Header), m.text(r.Body)
	return &r
}

func (m mask) answer(a integration.Answer) *integration.Answer {
	a.Header, a.Body = m.header(a.Header), m.bytes(a.Body)
	return &a
}

func (m mask) call(c api.Call) api.Call {
	if len(m.values) == 0 {
		return c
	}
	c.Intent, c.Reason, c.Problem = m.text(c.Intent), m.text(c.Reason), m.text(c.Problem)
	c.Inputs, c.Asked = m.json(c.Inputs), m.json(c.Asked)
	if c.Request != nil {
		c.Request = m.request(*c.Request)
	}
	if c.Answer != nil {
		c.Answer = m.answer(*c.Answer)
	}
	return c
}

// shortestToken tells a token in an action's URL from a setting such as force=true, which a person should see.
const shortestToken = 12

// hideEndpoint hides what may be a token in the URL that the definition gave: the
// query and user of a base URL or endpoint, and an action's long, fixed parameters.
func (j *job) hideEndpoint(text string) string {
	endpoint, query, _ := strings.Cut(j.tool.Endpoint(), "?")
	if j.tool.Action != nil {
		for pair := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(pair, "="); len(value) >= shortestToken {
				text = strings.ReplaceAll(text, pair, name+"=[secret]")
			}
		}
		for _, written := range j.tool.Action.Request.Query {
			var value string
			if json.Unmarshal(written, &value) == nil && len(value) >= shortestToken && !strings.Contains(value, "${{") {
				text = strings.ReplaceAll(text, "="+strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), "=[secret]")
			}
		}
	} else if query != "" {
		text = strings.ReplaceAll(text, "?"+query, "?[secret]")
	}
	if u, err := url.Parse(endpoint); err == nil && u.User != nil {
		text = strings.ReplaceAll(text, u.User.String()+"@", "")
	}
	return text
}

func (j *job) explain(err error) string { return j.text(j.hideEndpoint(err.Error())) }

// shown returns the request as it will be sent, with [secret] where each secret goes.
func (j *job) shown(ctx context.Context, call *integration.Call) integration.Request {
	var secrets []integration.Secret
	for _, reference := range call.Request.Auth {
		if s, err := j.ring.Secret(ctx, api.SecretName(reference)); err == nil {
			secrets = append(secrets, s)
		}
	}
	request := call.Request
	request.URL = j.hideEndpoint(request.URL)
	return j.request(request).Masked(secrets...)
}
