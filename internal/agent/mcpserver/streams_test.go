package mcpserver_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/agent/mcpserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// pipeIn gives a server all its input at once, and returns the lines that follow the handshake's.
func (r *rig) pipeIn(input io.Reader) ([]string, error) {
	var out bytes.Buffer
	in := io.MultiReader(strings.NewReader(handshake), input)
	err := mcpserver.Serve(r.t.Context(), r.Owner.WithToken(r.run.Token), 0, in, &out)
	return strings.Split(strings.TrimSpace(out.String()), "\n")[1:], err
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

func TestInputThatIsNoMessageEndsTheSession(t *testing.T) {
	r := newRig(t)
	for _, input := range []string{"hello\n", "[]\n", `{"jsonrpc":"1.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`} {
		_, err := r.pipeIn(strings.NewReader(input))
		testkit.Equal(t, err != nil, true)
	}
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
