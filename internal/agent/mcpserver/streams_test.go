package mcpserver_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// pipeIn gives a server all its input at once, and returns its lines other than the handshake's.
func (r *rig) pipeIn(input io.Reader) ([]string, error) {
	var out bytes.Buffer
	in := io.MultiReader(strings.NewReader(handshake), input)
	err := mcpserver.Serve(r.t.Context(), r.Owner.WithToken(r.run.Token), 0, in, &out)
	greets := func(line string) bool { return strings.HasPrefix(line, `{"jsonrpc":"2.0","id":0,`) }
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(out.String()), "\n"), greets), err
}

func getNote(id, arguments string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"notes_get-note","arguments":` + arguments + `}}`
}

func TestABatchIsAnsweredOnOneLine(t *testing.T) {
	notification := `{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`
	batch := "[" + getNote("1", `{"id":"1"}`) + "," + notification + ",\r\n" + getNote(`"a\"b"`, `{"id":"empty"}`) + "]\r\n"
	lines, err := newRig(t).pipeIn(strings.NewReader(batch))
	testkit.Must(t, err)
	testkit.Equal(t, len(lines), 1)
	testkit.Holds(t, lines[0], `[{"jsonrpc"`, `"id":1,"result":{"content":[{"type":"text","text":"{\"id\":9007199254740993`, `"id":"a\"b"`, "no body")
}

func TestArgumentsThatGiveANameTwiceFailOnlyTheirCall(t *testing.T) {
	r := newRig(t)
	lines, err := r.pipeIn(strings.NewReader(getNote("1", `{"id":"1","id":"2"}`) + "\n"))
	testkit.Must(t, err)
	testkit.Holds(t, lines[0], `"isError":true`, "twice")
	testkit.Equal(t, r.Sent(), "")
}

func TestALineThatIsNoMessageIsAnsweredAndTheSessionGoesOn(t *testing.T) {
	r := newRig(t)
	const (
		ping     = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
		pong     = `{"jsonrpc":"2.0","id":7,"result":{}}`
		notJSON  = `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"a line is not JSON"}}`
		invalid  = `,"error":{"code":-32600,"message":"this is not a request of JSON-RPC 2.0"}}`
		nameless = `{"jsonrpc":"2.0","id":null` + invalid
	)
	for input, want := range map[string][]string{
		"hello\r\n" + ping:                        {notJSON, pong},
		strings.Repeat("x", 20_000) + "\n" + ping: {notJSON, pong},
		`{"jsonrpc":"2.0","id":1,` + "\n" + ping:  {notJSON, pong},
		`{"params":` + "\n" + ping + "\n":         {notJSON, pong},
		ping + "\n" + `{"jsonrpc":"2.`:            {notJSON, pong},
		"\ufeff" + ping:                           {pong},
		"[]\n" + ping:                             {nameless, pong},
		"[1]\n" + ping:                            {"[" + nameless + "]", pong},
		"[1," + ping + "]":                        {"[" + nameless + "," + pong + "]"},
		`{"jsonrpc":"2.0","id":{},"method":"ping"}` + "\n" + ping:  {nameless, pong},
		`{"jsonrpc":"1.0","id":"a","method":"ping"}` + "\n" + ping: {`{"jsonrpc":"2.0","id":"a"` + invalid, pong},
		notJSON + "\n" + ping: {pong},
	} {
		got, err := r.pipeIn(strings.NewReader(input))
		testkit.Must(t, err)
		slices.Sort(got)
		slices.Sort(want)
		testkit.Equal(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAMessagePastTheLimitEndsTheSession(t *testing.T) {
	r := newRig(t)
	_, err := r.pipeIn(strings.NewReader(`"` + strings.Repeat("x", 65<<20)))
	testkit.Holds(t, fmt.Sprint(err), "past the limit of 64 MiB")
}

func TestAToolThatHasChangedIsReadAgain(t *testing.T) {
	r := newRig(t)
	for range 3 {
		testkit.Holds(t, r.call("notes_get-note", `{"id":"1"}`), `"tags"`)
	}
	// It now takes an input whose name would otherwise pick from its answer.
	r.Apply("notes", strings.Replace(paths, `"summary":"Reads a note."`, `"parameters":[{"name":"fields","in":"query"}]`, 1))
	r.Sent()
	r.call("notes_get-note", `{"id":"1","fields":"by"}`)
	testkit.Equal(t, r.Sent(), "GET /notes/1?fields=by")
	calls, err := r.Owner.Calls(t.Context(), api.Filter{})
	testkit.Must(t, err)
	testkit.Equal(t, len(calls), 4)

	r.Apply("notes", strings.Replace(paths, "getNote", "readNote", 1))
	testkit.Holds(t, r.call("notes_get-note", `{"id":"1"}`), `"code":-32602`)
	testkit.Equal(t, r.Sent(), "")
}
