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

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"
	textType   = "text/plain; charset=utf-8"
	methodCall = "tools/call"
	// maxRounds is the most times that a call is sent to a server which says to come back.
	maxRounds = 4
)

// callTool connects through client, calls the tool and closes. The client must be guarded: its
// transport adds headers and secrets, and caps the size of answers. It should follow redirects
// even when once is set, which is then allowed for the handshake alone.
//
// With once set, tools/call is never sent a second time. Without it, it is sent
// again after an expired session, or when the server asks for that.
//
// A JSON-RPC error or an HTTP refusal is a result with IsError. With an error, sent
// reports whether the call may have reached the server, and so may have taken effect.
func callTool(
	ctx context.Context, client *http.Client, binding *toolspec.MCP, arguments json.RawMessage, once bool,
) (result *source.Result, sent bool, err error) {
	u, err := url.Parse(binding.URL)
	if err != nil || u.Host == "" {
		return nil, false, errors.New("the tool came from a saved list, and its definition gives no url for the server")
	}
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	to := server{url: u, client: client, once: once}
	err = to.withSession(ctx, func(ctx context.Context, s *session) error {
		var headers map[string]string
		if s.version >= stateless {
			headers = mirror(binding.Mirrored, arguments)
		}
		s.transport.expectCall(headers)
		var err error
		result, err = s.call(ctx, params{Name: binding.Name, Arguments: arguments})
		sent = sent || s.transport.callWasSent()
		return err
	})
	if err == nil {
		return result, true, nil
	}
	refused, isRefusal := errors.AsType[*refusal](err)
	if sent && isRefusal && !refused.ofOtherRequest {
		return refused.result(), true, nil
	}
	return nil, sent, fmt.Errorf("%s: %w", urls.Shown(u), err)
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

func (s *session) call(ctx context.Context, p params) (*source.Result, error) {
	for round := 1; ; round++ {
		written, err := s.ask(ctx, methodCall, p)
		if err != nil {
			return nil, err
		}
		var a answer
		readable := json.Unmarshal(written, &a) == nil
		finished := a.ResultType != "input_required"
		switch {
		case !readable || finished && a.Content == nil && a.StructuredContent == nil:
			// The call was made, so an answer in a shape of the server's own is still delivered.
			return &source.Result{ContentType: jsonType, Body: written, IsError: a.IsError}, nil
		case finished:
			return a.result(written), nil
		case s.transport.once || len(a.InputRequests) > 0 || round == maxRounds:
			text := "The server did not finish the call. It wants more input, or to be asked again: " + string(written)
			return &source.Result{ContentType: textType, Body: []byte(text), IsError: true}, nil
		}
		p.RequestState = a.RequestState
	}
}

// result returns the structuredContent, with its numbers exact, or else the text. Where that would
// drop something, such as an image, it returns an object with both content and structuredContent.
func (a *answer) result(written json.RawMessage) *source.Result {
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
	case len(texts) < len(a.Content), a.IsError && structured && texts != nil: // An error's text is seldom a copy.
		if both, err := json.Marshal(answer{Content: a.Content, StructuredContent: a.StructuredContent}); err == nil {
			written = both
		}
		return &source.Result{ContentType: jsonType, Body: written, IsError: a.IsError}
	case structured:
		return &source.Result{ContentType: jsonType, Body: a.StructuredContent, IsError: a.IsError}
	}
	return &source.Result{ContentType: textType, Body: []byte(strings.Join(texts, "\n")), IsError: a.IsError}
}

func (r *refusal) result() *source.Result {
	text := r.Error()
	switch {
	case r.rpc != nil && len(r.rpc.Data) > 0:
		text += "\n" + string(r.rpc.Data)
	case r.rpc == nil && len(r.body) > 0:
		text += "\n" + strings.ToValidUTF8(string(r.body), "\ufffd")
	}
	result := &source.Result{ContentType: textType, Body: []byte(text), IsError: true, Status: r.status}
	if r.status == 0 && r.rpc.Code == jsonrpc.CodeInternalError {
		result.Status = http.StatusInternalServerError
	}
	return result
}
