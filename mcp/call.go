package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"
	textType   = "text/plain; charset=utf-8"
	methodCall = "tools/call"
	methodPing = "ping"
	// maxRounds is the most times that a call is sent to a server which says to come back.
	maxRounds = 4
)

// serverOf returns a tool's server. The client must be guarded: its transport adds headers and secrets, and caps
// the size of answers. It should follow redirects even for a call that is sent once, which only its handshake does.
func serverOf(tool *toolspec.Tool, client *http.Client) (server, error) {
	u, err := url.Parse(tool.MCP.URL)
	if err != nil || u.Host == "" {
		return server{}, errors.New("the tool came from a saved list, and its definition gives no url for the server")
	}
	return server{url: u, client: client}, nil
}

// callTool calls a tool, in the call's session or else in one of its own.
//
// With Once set, tools/call is never sent a second time. Without it, it is sent again
// when the server asks for that, or after a session of its own has expired.
//
// A JSON-RPC error or an HTTP refusal is a result with IsError. With an error, sent
// reports whether the call may have reached the server, and so may have taken effect.
func callTool(
	ctx context.Context, client *http.Client, call source.SessionCall,
) (result *source.Result, sent bool, err error) {
	to, err := serverOf(call.Tool, client)
	if err != nil {
		return nil, false, err
	}
	to.once = call.Once
	binding := call.Tool.MCP
	p := params{Name: binding.Name, Arguments: call.Body}
	if len(p.Arguments) == 0 {
		p.Arguments = json.RawMessage("{}")
	}
	arguments := p.Arguments
	if to.held = holdIfLarge(arguments); to.held != nil {
		p.Arguments = to.held.standIn
	}
	if call.Progress != nil {
		to.listener = &listener{token: rand.Text(), report: call.Progress}
		defer to.listener.stop()
		p.Meta = sdk.Meta{"progressToken": to.listener.token}
	}
	talk := func(ctx context.Context, s *session) error {
		var headers map[string]string
		if s.version >= stateless {
			headers = mirror(binding.Mirrored, arguments)
		}
		s.transport.expectCall(headers)
		var err error
		result, err = s.call(ctx, p)
		sent = sent || s.transport.callWasSent()
		if err == nil {
			result.OwnSession = call.Session == nil && s.SessionID() != ""
		}
		return err
	}
	if call.Session != nil {
		err = to.callIn(ctx, call.Session, talk)
	} else {
		err = to.withSession(ctx, talk)
	}
	refused, isRefusal := errors.AsType[*refusal](err)
	switch {
	case err == nil:
		return result, true, nil
	case errors.Is(err, source.ErrSessionLost):
		return nil, false, err
	case sent && isRefusal && !refused.ofOtherRequest:
		return refused.result(), true, nil
	}
	return nil, sent, fmt.Errorf("%s: %w", urls.Shown(to.url), err)
}

func (s *session) call(ctx context.Context, p params) (*source.Result, error) {
	for round := 1; ; round++ {
		written, err := s.ask(ctx, methodCall, p)
		if err != nil {
			return nil, err
		}
		var a answer
		readable := jsonv1.Unmarshal(written, &a) == nil
		finished := a.ResultType != "input_required"
		switch {
		case !readable || finished && a.Content == nil && a.StructuredContent == nil:
			// The call was made, so an answer in a shape of the server's own is still delivered.
			return &source.Result{ContentType: jsonType, Body: written, IsError: a.IsError}, nil
		case finished:
			return a.result(), nil
		case s.transport.once || len(a.InputRequests) > 0 || round == maxRounds:
			text := "The server did not finish the call. It wants more input, or to be asked again: " + string(written)
			return &source.Result{ContentType: textType, Body: []byte(text), IsError: true}, nil
		}
		p.RequestState = a.RequestState
	}
}

func (r *refusal) result() *source.Result {
	text := r.describe(maxRefusalBytes)
	switch {
	case r.rpc != nil && len(r.rpc.Data) > 0:
		text += "\n" + string(r.rpc.Data)
	case r.rpc == nil && len(r.body) > 0:
		text += "\n" + strings.ToValidUTF8(clipWords(string(r.body), maxRefusalBytes), "\ufffd")
	}
	result := &source.Result{ContentType: textType, Body: []byte(text), IsError: true, Status: r.status}
	if r.status == 0 && r.rpc.Code == jsonrpc.CodeInternalError {
		result.Status = http.StatusInternalServerError
	}
	return result
}
