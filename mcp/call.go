package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Result is a server's answer to a call.
type Result struct {
	// ContentType is application/json or text/plain.
	ContentType string
	// Body is the structuredContent, with its numbers exact, or else the text. Where
	// that would drop something, such as an image, it is an object that holds both
	// content and structuredContent as the server wrote them.
	Body []byte
	// IsError says that the tool failed, or that the server refused the call.
	IsError bool
	// Status is the HTTP status of a refusal. JSON-RPC's internal error counts as 500.
	Status int
}

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
	// maxRounds is the most times that a call is sent to a server which says to come back.
	maxRounds = 4
)

// Call connects through client, calls the tool with what [Arguments] returned,
// and closes. The client must be guarded: its transport adds headers and secrets,
// and caps the size of answers. It should follow redirects even when once is set,
// which Call then allows for the handshake alone.
//
// With once set, tools/call is never sent a second time. Without it, it is sent
// again after an expired session, or when the server asks for that.
//
// A JSON-RPC error or an HTTP refusal is a Result with IsError. With an error, sent
// reports whether the call may have reached the server, and so may have taken effect.
func Call(ctx context.Context, client *http.Client, binding *toolspec.MCP, arguments json.RawMessage, once bool) (result *Result, sent bool, err error) {
	u, err := url.Parse(binding.URL)
	if err != nil || u.Host == "" {
		return nil, false, errors.New("the tool came from a saved list, and its definition gives no url for the server")
	}
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	var call delivery
	err = server{url: u, client: client, once: once}.converse(ctx, func(ctx context.Context, s *session) (err error) {
		if s.version >= stateless {
			call.headers = mirror(binding.Mirrored, arguments)
		}
		result, err = s.call(ctx, params{Name: binding.Name, Arguments: arguments}, &call)
		return err
	})
	var refused *refusal
	switch {
	case err == nil:
		return result, true, nil
	case call.sent && errors.As(err, &refused) && !refused.aside:
		return refused.result(), true, nil
	}
	return nil, call.sent, fmt.Errorf("%s: %w", urls.Shown(u), err)
}

// An answer is the result of tools/call.
type answer struct {
	Content           []json.RawMessage `json:"content,omitempty"`
	StructuredContent json.RawMessage   `json:"structuredContent,omitempty"`

	IsError       bool                       `json:"isError,omitempty"`
	ResultType    string                     `json:"resultType,omitempty"`
	InputRequests map[string]json.RawMessage `json:"inputRequests,omitempty"`
	RequestState  json.RawMessage            `json:"requestState,omitempty"`
}

func (s *session) call(ctx context.Context, p params, d *delivery) (*Result, error) {
	for round := 1; ; round++ {
		written, err := s.ask(ctx, "tools/call", p, d)
		if err != nil {
			return nil, err
		}
		var a answer
		readable := json.Unmarshal(written, &a) == nil
		switch {
		case !readable || a.ResultType != "input_required" && a.Content == nil && a.StructuredContent == nil:
			// The call was made, so an answer in a shape of the server's own is still delivered.
			return &Result{ContentType: jsonType, Body: written, IsError: a.IsError}, nil
		case a.ResultType != "input_required":
			return a.result(written), nil
		case s.wire.once || len(a.InputRequests) > 0 || round == maxRounds:
			return &Result{ContentType: textType, IsError: true, Body: append(
				[]byte("The server did not finish the call. It wants more input, or to be asked again: "), written...)}, nil
		}
		p.RequestState = a.RequestState
	}
}

func (a *answer) result(written json.RawMessage) *Result {
	structured := len(a.StructuredContent) > 0 && string(a.StructuredContent) != "null"
	var texts []string
	for _, item := range a.Content {
		var content struct {
			Type string
			Text *string
		}
		if json.Unmarshal(item, &content) == nil && content.Type == "text" && content.Text != nil {
			texts = append(texts, *content.Text)
		}
	}
	switch {
	case len(texts) < len(a.Content), a.IsError && structured && texts != nil: // an error's text is seldom a copy
		if both, err := json.Marshal(answer{Content: a.Content, StructuredContent: a.StructuredContent}); err == nil {
			written = both
		}
		return &Result{ContentType: jsonType, Body: written, IsError: a.IsError}
	case structured:
		return &Result{ContentType: jsonType, Body: a.StructuredContent, IsError: a.IsError}
	}
	return &Result{ContentType: textType, Body: []byte(strings.Join(texts, "\n")), IsError: a.IsError}
}

func (r *refusal) result() *Result {
	text := r.Error()
	switch {
	case r.rpc != nil && len(r.rpc.Data) > 0:
		text += "\n" + string(r.rpc.Data)
	case r.rpc == nil && len(r.body) > 0:
		text += "\n" + strings.ToValidUTF8(string(r.body), "\ufffd")
	}
	result := &Result{ContentType: textType, Body: []byte(text), IsError: true, Status: r.status}
	if r.status == 0 && r.rpc.Code == jsonrpc.CodeInternalError {
		result.Status = http.StatusInternalServerError
	}
	return result
}
