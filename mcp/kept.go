package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// A session can be kept past one call. All that streamable HTTP needs in order to go on with it are its ID and
// its version, which are sent as headers, so any process can.

// firstPingLimit is how long a new session's server has to show that it answers pings.
const firstPingLimit = 5 * time.Second

// open shakes hands, and leaves the session open.
func (to server) open(ctx context.Context) (*source.Session, error) {
	kept := &source.Session{Endpoint: to.url.String()}
	err := to.attempt(ctx, func(_ context.Context, s *session) error {
		kept.ID = s.SessionID()
		kept.Version = s.version
		kept.Redirect = s.transport.keepOpen()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if kept.ID != "" {
		limited, cancel := context.WithTimeout(ctx, firstPingLimit)
		defer cancel()
		kept.AnswersPings = to.ping(limited, kept) == nil
	}
	return kept, nil
}

// transportIn returns a transport whose requests belong to a kept session.
func (to server) transportIn(kept *source.Session, abort context.CancelCauseFunc) (*transport, error) {
	if kept.Endpoint != to.url.String() {
		return nil, fmt.Errorf("%w: it was opened at another URL", source.ErrSessionLost)
	}
	last, err := url.Parse(cmp.Or(kept.Redirect, kept.Endpoint))
	if err != nil {
		return nil, fmt.Errorf("%w: its redirect is not a URL", source.ErrSessionLost)
	}
	if to.once && !urls.SameOrigin(last, to.url) { // A person approved a call to the first origin.
		return nil, fmt.Errorf("the server redirects to %s, where a write is not sent; give that as its url", last.Host)
	}
	return &transport{server: to, abort: abort, version: kept.Version, sessionID: kept.ID, moved: last, kept: true}, nil
}

// resume runs talk in a kept session, with no handshake.
func (to server) resume(outer context.Context, kept *source.Session, talk func(context.Context, *session) error) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	t, err := to.transportIn(kept, abort)
	if err != nil {
		return err
	}
	s := newSession(t)
	s.version = kept.Version
	if _, err := s.Connect(ctx); err != nil {
		return err
	}
	defer func() { _ = s.Close() }() // It sends nothing for a session that is kept.
	go s.answerServer(ctx)
	return talk(ctx, s)
}

// answerServer does what the SDK's client does after a handshake: it reads the
// connection, answers pings, and refuses whatever else the server asks.
func (s *session) answerServer(ctx context.Context) {
	for {
		message, err := s.Read(ctx)
		if err != nil {
			return
		}
		request, isRequest := message.(*jsonrpc.Request)
		if !isRequest || !request.IsCall() {
			continue
		}
		response := &jsonrpc.Response{ID: request.ID, Result: []byte("{}")}
		if request.Method != methodPing {
			response.Result = nil
			response.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "the client does not offer this"}
		}
		_ = s.Write(ctx, response) // If the server cannot do without it, the call fails.
	}
}

// ping asks whether the server still has a session. The error is [source.ErrSessionLost] if it has not.
func (to server) ping(ctx context.Context, kept *source.Session) error {
	return to.resume(ctx, kept, func(ctx context.Context, s *session) error {
		_, err := s.ask(ctx, methodPing, params{})
		refused, isRefusal := errors.AsType[*refusal](err)
		// Some servers tell of a forgotten session with a JSON-RPC error alone, and some quietly start another.
		forgotten := isRefusal && (refused.expired || refused.status == 0)
		replaced := s.SessionID() != "" && s.SessionID() != kept.ID
		if forgotten || replaced {
			return source.ErrSessionLost
		}
		return err
	})
}

// callIn runs call in a kept session, and never in another. The error is [source.ErrSessionLost] only if
// the call was not carried out.
func (to server) callIn(ctx context.Context, kept *source.Session, call func(context.Context, *session) error) error {
	if to.once && kept.AnswersPings {
		if err := to.ping(ctx, kept); err != nil {
			return err
		}
	}
	err := to.resume(ctx, kept, call)
	refused, isRefusal := errors.AsType[*refusal](err)
	if !isRefusal || refused.ofOtherRequest {
		return err
	}
	lost := refused.expired
	// A 400 or a JSON-RPC error may be about this call alone. A write that got the latter may have been carried out.
	if kept.AnswersPings && (refused.expired || refused.status == 0 && !to.once) {
		lost = errors.Is(to.ping(ctx, kept), source.ErrSessionLost)
	}
	if lost {
		return source.ErrSessionLost
	}
	return err
}

// end closes a kept session. A server may refuse, and then forgets the session in its own time.
func (to server) end(ctx context.Context, kept *source.Session) error {
	t, err := to.transportIn(kept, func(error) {})
	if err != nil {
		return err
	}
	return t.tell(ctx, http.MethodDelete, nil)
}
