package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// stateless is the first revision without sessions, in which each request introduces its client.
const stateless = "2026-07-28"

// A server is an endpoint, and how to reach it.
type server struct {
	url     *url.URL
	client  *http.Client
	headers map[string]string
	// once forbids all that would send a request again.
	once bool
	// received, if set, is told how many bytes have come. An error ends the session.
	received func(total int64) error
	// listener is nil unless the progress of a call is wanted.
	listener *listener
	// held is nil unless the call has large arguments.
	held *heldArguments
}

// withSession runs talk in a new session. If the server forgets the session on the
// way, as a restart makes it, talk runs once more in another.
func (to server) withSession(ctx context.Context, talk func(context.Context, *session) error) error {
	err := to.attempt(ctx, talk)
	var refused *refusal
	if !to.once && errors.As(err, &refused) && refused.expired {
		return to.attempt(ctx, talk)
	}
	return err
}

func (to server) attempt(outer context.Context, talk func(context.Context, *session) error) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	s := newSession(&transport{server: to, abort: abort})
	// No capability is declared, so a server has nothing to ask of us.
	client := sdk.NewClient(s.self, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	handshake, err := client.Connect(ctx, s, nil)
	if err != nil {
		return s.transport.detectOldTransport(outer, s.transport.explain(ctx, err))
	}
	defer func() {
		abort(nil)            // Otherwise closing would wait for a stream that the server leaves open.
		_ = handshake.Close() // The server forgets an idle session in any case.
	}()
	s.version = handshake.InitializeResult().ProtocolVersion
	s.instructions = handshake.InitializeResult().Instructions
	s.transport.established(s.version, s.SessionID())
	return talk(ctx, s)
}

// A session is the SDK's connection, with a way to ask past the SDK's client.
// That client shakes hands and answers pings, but it would round large numbers,
// reorder properties, refuse a whole list for one bad entry, and take an empty
// cursor for none.
type session struct {
	sdk.Connection
	transport *transport
	self      *sdk.Implementation
	version   string
	// instructions is what the server said in the handshake of how to use its tools.
	instructions string
	answers      chan *jsonrpc.Response
}

func newSession(t *transport) *session {
	return &session{
		transport: t,
		self:      &sdk.Implementation{Name: "spotlight", Version: "1"},
		answers:   make(chan *jsonrpc.Response, 1),
	}
}

// Our requests' IDs start here, well past those of the handshake.
const firstID = 100

// newID returns an ID for a request. It is random, since several processes may use one
// session and no ID may come twice in it. It fits the 32 bits that some servers keep.
func newID() jsonrpc.ID {
	id, _ := jsonrpc.MakeID(float64(firstID + rand.N(math.MaxInt32-firstID))) // It takes any number.
	return id
}

// Connect makes the session the SDK client's transport.
func (s *session) Connect(ctx context.Context) (sdk.Connection, error) {
	// A retry resumes a broken stream with a GET. It never sends the request again.
	streamable := &sdk.StreamableClientTransport{
		Endpoint:             s.transport.url.String(),
		HTTPClient:           s.transport.sdkClient(),
		DisableStandaloneSSE: true,
		MaxRetries:           2,
		MaxEventSize:         -1,
	}
	var err error
	s.Connection, err = streamable.Connect(ctx)
	return s, err
}

// Read hands the SDK's client every message but the answers to ask, and their progress.
func (s *session) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := s.Connection.Read(ctx)
		if err != nil {
			s.transport.abort(s.transport.explain(ctx, err))
			return nil, err
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.Method == "notifications/progress" {
			s.transport.listener.hear(request.Params)
			continue
		}
		answer, ok := message.(*jsonrpc.Response)
		if !ok {
			return message, nil
		}
		if id, _ := answer.ID.Raw().(int64); id < firstID {
			return message, nil
		}
		select {
		case s.answers <- answer:
		default: // Nobody asked for this answer.
		}
	}
}

// params holds the parameters of tools/list and of tools/call.
type params struct {
	Meta         sdk.Meta        `json:"_meta,omitempty"`
	Cursor       json.RawMessage `json:"cursor,omitempty"`
	Name         string          `json:"name,omitempty"`
	Arguments    json.RawMessage `json:"arguments,omitempty"`
	RequestState json.RawMessage `json:"requestState,omitempty"`
}

// ask sends one request, and returns its result as the server wrote it.
func (s *session) ask(ctx context.Context, method string, p params) (json.RawMessage, error) {
	if s.version >= stateless {
		meta := sdk.Meta{
			sdk.MetaKeyProtocolVersion:    s.version,
			sdk.MetaKeyClientInfo:         s.self,
			sdk.MetaKeyClientCapabilities: struct{}{},
		}
		maps.Copy(meta, p.Meta)
		p.Meta = meta
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	request := &jsonrpc.Request{ID: newID(), Method: method, Params: encoded}
	result, err := s.exchange(ctx, request)
	// From 2026-07-28, closing the stream is what cancels a request.
	if err != nil && ctx.Err() != nil && s.version < stateless && s.transport.callWasSent() {
		s.cancel(context.WithoutCancel(ctx), request.ID)
	}
	return result, err
}

// cancel tells the server that no one waits for a request any more.
func (s *session) cancel(ctx context.Context, id jsonrpc.ID) {
	const notification = `{"jsonrpc":"2.0","method":"notifications/cancelled",` +
		`"params":{"requestId":%d,"reason":"The client has stopped waiting."}}`
	_ = s.transport.tell(ctx, http.MethodPost, fmt.Appendf(nil, notification, id.Raw())) // A server may ignore it too.
}

func (s *session) exchange(ctx context.Context, request *jsonrpc.Request) (json.RawMessage, error) {
	if err := s.Write(ctx, request); err != nil {
		return nil, s.transport.explain(ctx, err)
	}
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case answer := <-s.answers:
			var refused *jsonrpc.Error
			switch {
			case answer.ID != request.ID:
			case errors.As(answer.Error, &refused):
				return nil, rpcRefusal(refused)
			case answer.Error != nil: // This is how the SDK says that a stream ended early.
				return nil, s.transport.explain(ctx, answer.Error)
			default:
				return answer.Result, nil
			}
		}
	}
}
