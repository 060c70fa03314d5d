package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/toolbox"
)

// drainTimeout is how long requests have to finish once the client's input has ended.
const drainTimeout = 5 * time.Second

// Serve speaks MCP on a pair of streams, until in ends or ctx does.
// A call that waits for a person stays open for at most waitLimit.
func Serve(ctx context.Context, client *apiclient.Client, waitLimit time.Duration, in io.Reader, out io.Writer) error {
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	a := newAgent(connected, client, knownTools{entries: &memo.Cache[*toolbox.Entry]{}}, waitLimit)
	transport := newStreams(in, out, disconnect)
	transport.onRequest = setArgumentsAside
	err := newServer().Run(context.WithValue(ctx, agentKey{}, a), transport)
	if ctx.Err() != nil {
		// The end of ctx is the usual way to stop, and not a failure.
		err = nil
	}
	return err
}

// streams is MCP's transport over standard input and output. It differs from the SDK's in two ways. It holds back
// the end of the input until the requests before it are answered, or a script that pipes them in would get nothing.
// And it does not scan a result again before it writes it, which for a large one takes as long as the call.
type streams struct {
	in  io.Reader
	out io.Writer
	// disconnect is called when the input ends.
	disconnect func()
	// onRequest, if set, may change each request before it is passed on.
	onRequest func(*jsonrpc.Request)

	// incoming is closed when the input ends, and readErr then says why.
	incoming chan jsonrpc.Message
	readErr  error
	closed   chan struct{}
	closing  sync.Once

	writing sync.Mutex
	mu      sync.Mutex
	// pending holds the requests that are not yet answered.
	pending map[jsonrpc.ID]*reply
}

// A reply is the line that answers one request, or all those of a batch.
type reply struct {
	isBatch bool
	answers [][]byte
	missing int
	written chan struct{}
}

func newStreams(in io.Reader, out io.Writer, disconnect func()) *streams {
	return &streams{
		in:         in,
		out:        out,
		disconnect: disconnect,
		incoming:   make(chan jsonrpc.Message),
		closed:     make(chan struct{}),
		pending:    map[jsonrpc.ID]*reply{},
	}
}

func (s *streams) Connect(context.Context) (mcp.Connection, error) {
	// A read of the input cannot be interrupted, so no one waits for it.
	go func() {
		s.readErr = s.readAll()
		close(s.incoming)
	}()
	return s, nil
}

func (*streams) SessionID() string { return "" }

func (s *streams) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *streams) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.incoming:
		if ok {
			return message, nil
		}
		s.disconnect()
		s.drain()
		return nil, s.readErr
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// readAll passes on each message of the input, and returns why there are no more.
func (s *streams) readAll() error {
	in := newInput(s.in)
	for {
		value, err := in.next()
		if err != nil {
			return err
		}
		messages, err := s.decode(value)
		if err != nil {
			return err
		}
		for _, message := range messages {
			if request, ok := message.(*jsonrpc.Request); ok && s.onRequest != nil {
				s.onRequest(request)
			}
			select {
			case s.incoming <- message:
			case <-s.closed:
				return io.EOF
			}
		}
	}
}

// decode returns one message or those of a batch, and notes the requests among them as pending.
func (s *streams) decode(value jsontext.Value) ([]jsonrpc.Message, error) {
	owed := &reply{isBatch: value.Kind() == '[', written: make(chan struct{})}
	values := []json.RawMessage{json.RawMessage(value)}
	if owed.isBatch {
		values = nil
		if err := json.Unmarshal(value, &values); err != nil || len(values) == 0 {
			return nil, errors.New("a batch must be a list of at least one message")
		}
	}
	messages := make([]jsonrpc.Message, len(values))
	for i, value := range values {
		var err error
		if messages[i], err = decodeMessage(value); err != nil {
			return nil, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && s.pending[request.ID] == nil {
			s.pending[request.ID] = owed
			owed.missing++
		}
	}
	return messages, nil
}

// decodeMessage reads a well-formed request by itself, since the SDK clears 64 KiB of memory for each.
func decodeMessage(value []byte) (jsonrpc.Message, error) {
	var request struct {
		Version string          `json:"jsonrpc"`
		ID      any             `json:"id"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
	}
	if api.UnmarshalShared(value, &request) != nil || request.Version != "2.0" || request.Method == "" {
		return jsonrpc.DecodeMessage(value)
	}
	id, err := jsonrpc.MakeID(request.ID)
	return &jsonrpc.Request{ID: id, Method: request.Method, Params: request.Params}, err
}

// drain waits until every pending request is answered, or drainTimeout has passed.
func (s *streams) drain() {
	s.mu.Lock()
	pending := slices.Collect(maps.Values(s.pending))
	s.mu.Unlock()
	timeout := time.After(drainTimeout)
	for _, owed := range pending {
		select {
		case <-owed.written:
		case <-timeout:
			return
		}
	}
}

func (s *streams) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encode(message)
	if err != nil {
		return err
	}
	if owed, whole := s.addToReply(message, line); owed != nil {
		if !whole {
			return nil
		}
		defer close(owed.written)
		if owed.isBatch {
			line = fmt.Appendf(nil, "[%s]", bytes.Join(owed.answers, []byte(",")))
		}
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = s.out.Write(append(line, '\n'))
	return err
}

// addToReply returns the reply that a message is part of, if any, and whether it now has all its parts.
func (s *streams) addToReply(message jsonrpc.Message, encoded []byte) (owed *reply, whole bool) {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	owed = s.pending[response.ID]
	if owed == nil {
		return nil, false
	}
	delete(s.pending, response.ID)
	owed.answers = append(owed.answers, encoded)
	owed.missing--
	return owed, owed.missing == 0
}

// encode writes a message on one line. A result that is on one line already goes in as it is.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 || bytes.IndexByte(response.Result, '\n') >= 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	if err != nil {
		return nil, err
	}
	line := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}\n"))
	return line[:len(line)-1], nil // This leaves room for the line's end.
}
