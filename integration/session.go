package integration

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Session is an open session with an MCP server, in which the server remembers what earlier calls
// set, such as a selected project. Keep one for each agent and account, and never share it.
//
// It is plain data that never changes and holds no connection, so calls can use it at the same time,
// and another process can go on with it. Store it as you would a credential.
type Session struct {
	// ID is the server's name for the session. It is empty if the server keeps none.
	ID string `json:"id,omitempty"`
	// Endpoint is the server's URL, and Redirect is where that led, if it led elsewhere.
	Endpoint string `json:"endpoint"`
	Redirect string `json:"redirect,omitempty"`
	// Version is the revision of the protocol that was agreed.
	Version string `json:"version"`
	// AnswersPings says that the server can be asked whether it still has the session.
	AnswersPings bool `json:"answersPings,omitzero"`
}

// ErrSessionLost marks a call that was not carried out, because the server no longer has [Options.Session].
// Tell the agent that what it had set is gone, before you send a write in a new session.
var ErrSessionLost = source.ErrSessionLost

// Progress is what an MCP server reports of a call that it is working on.
type Progress struct {
	// Done grows with each report. Total is where it will end, or 0 if that is not known.
	Done  float64 `json:"done"`
	Total float64 `json:"total,omitzero"`
	// Message is the server's own text, with secrets redacted.
	Message string `json:"message,omitempty"`
}

// OpenSession opens a session with a set's MCP server, for [Options.Session].
// It returns nil for a set that has no MCP tool.
func OpenSession(ctx context.Context, set *toolspec.Set, opts Options) (*Session, error) {
	var opened *source.Session
	err := withServer(ctx, set, opts, func(ctx context.Context, s *sender) (err error) {
		opened, err = s.sessionSender().OpenSession(ctx, s.client, s.tool)
		return err
	})
	return (*Session)(opened), err
}

// CloseSession ends [Options.Session] at a set's MCP server. It does nothing if there is no session.
func CloseSession(ctx context.Context, set *toolspec.Set, opts Options) error {
	if opts.Session == nil || opts.Session.ID == "" {
		return nil
	}
	return withServer(ctx, set, opts, func(ctx context.Context, s *sender) error {
		return s.sessionSender().CloseSession(ctx, s.client, s.tool, (*source.Session)(opts.Session))
	})
}

// withServer runs talk with a sender that reaches the set's server as a call would, if that server has sessions.
func withServer(ctx context.Context, set *toolspec.Set, opts Options, talk func(context.Context, *sender) error) error {
	p, err := prepareForServer(set)
	if p == nil {
		return err
	}
	_, err = withSignIn(ctx, set, p.request.URL, opts, func(opts Options) (*Answer, bool, error) {
		_, err := p.withSender(ctx, set, opts, func(ctx context.Context, s *sender) (*Answer, error) {
			s.client = s.newSessionClient()
			defer s.client.CloseIdleConnections()
			if err := talk(ctx, s); err != nil {
				return nil, redactError(s.redactor, s.noAnswer(ctx, err, false))
			}
			return nil, nil
		})
		return nil, true, err
	})
	return err
}

// prepareForServer returns a call with no inputs to the first tool whose server has sessions, or nil.
func prepareForServer(set *toolspec.Set) (*prepared, error) {
	for i := range set.Tools {
		tool := &set.Tools[i]
		p := &prepared{tool: tool, kind: kindOfTool(tool)}
		if p.sessionSender() == nil {
			continue
		}
		header := http.Header{"User-Agent": {"spotlight"}}
		for name, value := range tool.Headers {
			header.Set(name, value)
		}
		header.Del("Accept")
		request, err := source.Call{Tool: tool, Header: header}.NewPost()
		if err != nil {
			return nil, err
		}
		p.request = request
		return p, nil
	}
	return nil, nil
}

// sessionSender returns nil for a tool whose call is one request.
func (p *prepared) sessionSender() source.SessionSender {
	if p.kind == nil {
		return nil
	}
	sender, _ := p.kind.Protocol.(source.SessionSender)
	return sender
}

// newSessionClient returns a client that may repeat a request, as a handshake can be.
// The kind itself keeps the call from leaving twice.
func (s *sender) newSessionClient() *http.Client {
	config := s.config
	config.Header = s.request.Header
	return egress.NewClient(config)
}

func (s *sender) sendInSession(ctx context.Context, opts Options) (*Answer, error) {
	s.client = s.newSessionClient()
	defer s.client.CloseIdleConnections()
	call := source.SessionCall{
		Tool:    s.tool,
		Body:    s.request.Body,
		Once:    s.once,
		Session: (*source.Session)(opts.Session),
	}
	if opts.ToolProgress != nil {
		call.Progress = func(report source.Progress) {
			report.Message = s.hideInProgress(s.redactor.String(report.Message))
			opts.ToolProgress(Progress(report))
		}
	}
	result, sent, err := s.sessionSender().Send(ctx, s.client, call)
	if errors.Is(err, ErrSessionLost) {
		return nil, fmt.Errorf("nothing was done: %w", err)
	}
	if err != nil {
		return nil, s.noAnswer(ctx, err, sent)
	}

	answer := &Answer{ContentType: result.ContentType, Body: result.Body, OwnSession: result.OwnSession}
	hasBlocks := answer.HasBlocks()
	if hasBlocks && s.redactor != nil {
		answer.Body = redact.RewriteFiles(answer.Body, s.redactor.Bytes)
	}
	answer.redact(s.redactor)
	s.hide(answer)
	if !result.IsError {
		return answer, nil
	}
	quoted := answer
	if hasBlocks { // The start of a file in base64 would tell a reader nothing.
		quoted = &Answer{Body: s.hideInText([]byte(s.redactor.String(result.Text)))}
	}
	refused := newAPIError(quoted, "the tool failed")
	refused.Answer = answer
	return answer, s.unknownIfMayHaveActed(refused, result.Status)
}
