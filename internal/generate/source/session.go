package source

import (
	"context"
	"errors"
	"net/http"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// SessionSender is a [Protocol] whose calls take more than one request, so that it sends them itself.
// Each method is given a guarded client that follows redirects.
type SessionSender interface {
	// Send makes the call. With an error, sent reports whether it may have reached the server.
	Send(ctx context.Context, client *http.Client, call SessionCall) (result *Result, sent bool, err error)
	// OpenSession opens a session at a tool's server, and leaves it open.
	OpenSession(ctx context.Context, client *http.Client, tool *toolspec.Tool) (*Session, error)
	// CloseSession ends a session at its server.
	CloseSession(ctx context.Context, client *http.Client, tool *toolspec.Tool, session *Session) error
}

// SessionCall is a call for a [SessionSender] to make.
type SessionCall struct {
	Tool *toolspec.Tool
	Body []byte
	// Once says that the call itself must leave at most once.
	Once bool
	// Session is the one to make the call in. Without it, the call opens one of its own and closes it.
	Session *Session
	// Progress, if set, is told what the server reports while it works.
	Progress func(Progress)
}

// Session has the fields of integration.Session, which explains them.
type Session struct {
	ID           string
	Endpoint     string
	Redirect     string
	Version      string
	AnswersPings bool
}

// Progress has the fields of integration.Progress, which explains them.
type Progress struct {
	Done    float64
	Total   float64
	Message string
}

// ErrSessionLost marks a call that was not carried out, because the server no longer has its session.
var ErrSessionLost = errors.New("the session with the server was lost")

// Result is the answer to a call that a [SessionSender] made.
type Result struct {
	ContentType string
	Body        []byte
	// IsError says that the tool failed, or that the server refused the call.
	IsError bool
	// Text is the text alone of a Body that has other content too, for an error's message.
	Text string
	// Status is the HTTP status of a refusal, or the one that is nearest in meaning.
	Status int
	// OwnSession says that the server kept a session for this call alone.
	OwnSession bool
}
