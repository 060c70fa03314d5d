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

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A mask is the values that nothing stored or shown may spell, beside the workspace's own tokens.
type mask struct {
	values   []string
	redactor *redact.Redactor
}

func newMask(values []string) mask { return mask{values: values, redactor: redact.New(values...)} }

// extendMask returns a mask that has more values. Most requests have the same ones, and so share a redactor.
func (g *Gate) extendMask(m mask, more ...string) mask {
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

func (m mask) bytes(data []byte) []byte { return api.HideTokens(m.redactor.Bytes(data)) }

func (m mask) text(text string) string {
	if text == "" {
		return ""
	}
	if clean := m.bytes([]byte(text)); string(clean) != text {
		return string(clean)
	}
	return text
}

// json redacts a value, which stays JSON.
func (m mask) json(value json.RawMessage) json.RawMessage {
	if len(value) == 0 || bytes.Equal(m.bytes(value), value) {
		return value
	}
	if clean := redact.RewriteJSON(value, m.text); clean != nil {
		return clean
	}
	return api.Quote(m.text(string(value))) // two of its keys are now the same
}

func (m mask) diagnostic(d diagnostic.Diagnostic) diagnostic.Diagnostic {
	d.Message = m.text(d.Message)
	d.Path = slices.Clone(d.Path)
	for i, key := range d.Path {
		d.Path[i] = m.text(key)
	}
	return d
}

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
	r.URL = m.text(r.URL)
	r.Header = m.header(r.Header)
	r.Body = m.text(r.Body)
	return &r
}

func (m mask) answer(a integration.Answer) *integration.Answer {
	a.Header = m.header(a.Header)
	if !bytes.Equal(m.json(a.Next), a.Next) {
		a.Next = nil // With a part of them masked, the inputs would ask for something else.
	}
	if a.ContentType == mcp.BlocksType {
		a.Body = redact.RewriteFiles(a.Body, m.bytes)
	}
	a.ContentType, a.Body = redact.Body(a.ContentType, a.Body, m.bytes)
	return &a
}

func (m mask) call(c api.Call) api.Call {
	if len(m.values) == 0 {
		return c
	}
	c.Intent = m.text(c.Intent)
	c.Reason = m.text(c.Reason)
	c.Problem = m.text(c.Problem)
	c.Inputs = m.json(c.Inputs)
	c.Asked = m.json(c.Asked)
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
// query and user of a base URL or endpoint, an action's long, fixed parameters, and any key in the path.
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
	return urls.HideKeys(text, endpoint)
}

// writtenCredentials returns the keys that a definition wrote into a pinned input or an action's body. They are
// known as a caller's are, by name or mark. A short one is most often a placeholder, which a secret replaces.
func writtenCredentials(tool *toolspec.Tool) (values []string) {
	if len(tool.Pinned) > 0 {
		pinned, _ := api.Marshal(tool.Pinned) // it was read from JSON
		_, values = tool.MaskInputs(pinned)
	}
	if tool.Action != nil {
		_, inBody := tool.MaskInputs(tool.Action.Request.Body)
		values = append(values, inBody...)
	}
	return slices.DeleteFunc(values, func(value string) bool {
		return len(value) < shortestToken || strings.Contains(value, "${{")
	})
}

// secretsInSettings returns the guessable secrets that the definition wrote into the tool. They are masked
// in its requests for every reader, so only one who may approve is shown a request that they chose the rest of.
func (j *job) secretsInSettings() []string {
	values := j.secrets.Guessable()
	if len(values) == 0 || j.tool.Action == nil && len(j.tool.Pinned) == 0 {
		return nil
	}
	action, _ := api.Marshal(j.tool.Action) // both were read from JSON
	pinned, _ := api.Marshal(j.tool.Pinned)
	var found []string
	for _, value := range values {
		if redact.New(value).Finds(string(action) + string(pinned)) {
			found = append(found, value)
		}
	}
	return found
}

// withheld returns a request for a reader who may not see what it carries.
func withheld(r integration.Request) integration.Request {
	return integration.Request{Method: r.Method, URL: urls.Origin(r.URL), Body: redact.Mask, Auth: r.Auth}
}

// shown returns the request as it will be sent, with [secret] where each secret goes.
func (j *job) shown(ctx context.Context, call *integration.Call) integration.Request {
	var secrets []integration.Secret
	for _, name := range j.tool.Auth.SecretNames() {
		if s, err := j.secrets.Secret(ctx, name); err == nil {
			secrets = append(secrets, s)
		}
	}
	request := call.Request
	request.URL = j.hideEndpoint(request.URL)
	if values := j.secretsInSettings(); values != nil {
		request = *newMask(values).request(request)
	}
	return j.request(request).Masked(secrets...)
}
