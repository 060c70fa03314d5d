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

// streams is MCP's transport over standard input and output. It differs from the SDK's in three ways. It holds back
// the end of the input until the requests before it are answered, or a script that pipes them in would get nothing.
// It answers a line that is no message with an error, where the SDK would end the session and every call in it.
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

func (r *reply) line() []byte {
	if !r.isBatch {
		return r.answers[0]
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(r.answers, []byte(",")))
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
		if errors.Is(err, errNotJSON) {
			err = s.writeLine(encodeError(jsonrpc.ID{}, jsonrpc.CodeParseError, err.Error()))
		} else if err == nil {
			err = s.accept(value)
		}
		if err != nil {
			return err
		}
	}
}

// accept passes on one message or those of a batch, and answers what is neither.
func (s *streams) accept(value jsontext.Value) error {
	messages, owed := decode(value)
	if awaited := s.notePending(messages, owed); !awaited && len(owed.answers) > 0 {
		if err := s.writeLine(owed.line()); err != nil {
			return err
		}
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
	return nil
}

// decode returns one message or those of a batch, and a reply that holds the refusals of any that are malformed.
func decode(value jsontext.Value) (messages []jsonrpc.Message, owed *reply) {
	owed = &reply{written: make(chan struct{})}
	var values []json.RawMessage
	owed.isBatch = value.Kind() == '[' && json.Unmarshal(value, &values) == nil && len(values) > 0
	if !owed.isBatch {
		values = []json.RawMessage{json.RawMessage(value)}
	}
	for _, value := range values {
		if message, err := decodeMessage(value); err == nil {
			messages = append(messages, message)
		} else if refusal := refusalOf(value); refusal != nil {
			owed.answers = append(owed.answers, refusal)
		}
	}
	return messages, owed
}

// notePending has a reply wait for the answers to the requests among some messages, and reports whether there are any.
func (s *streams) notePending(messages []jsonrpc.Message, owed *reply) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && s.pending[request.ID] == nil {
			s.pending[request.ID] = owed
			owed.missing++
		}
	}
	return owed.missing > 0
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
		line = owed.line()
	}
	return s.writeLine(line)
}

func (s *streams) writeLine(line []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(line, '\n'))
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
