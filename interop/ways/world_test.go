//go:build interop && linux

// Package ways_test measures each way into a workspace through the built command, or the one in SPOTLIGHT_BIN.
// It is apart from the other benchmarks because Linux counts a parent's peak memory in that of its children.
package ways_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func build(b *testing.B) string {
	if binary := os.Getenv("SPOTLIGHT_BIN"); binary != "" {
		return binary
	}
	binary := filepath.Join(b.TempDir(), "spotlight")
	testkit.Must(b, exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../cmd/spotlight").Run())
	return binary
}

// A world is a workspace with the integrations shop, graph and remote, whose stand-in gives one answer.
type world struct {
	*testing.B
	binary, home string
	// url and token are empty for the embedded workspace.
	url, token string
	// standIn is the URL of the API.
	standIn string
	// received counts the bytes of uploads.
	received atomic.Int64
	// peaks holds the most memory, in KiB, that each kind of process has taken.
	peaks map[string]int64
}

const shop = `{"integration": "shop", "openapi": {"baseUrl": %q, "document": {"openapi": "3.0.3", "paths": {
  "/orders/{id}": {"get": {"operationId": "look"}, "post": {"operationId": "refund"}},
  "/files": {"post": {"operationId": "upload", "requestBody": {"content": {"multipart/form-data": {"schema":
    {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}}}}}},
  "/files/{id}": {
    "put": {"operationId": "attach", "requestBody": {"$ref": "#/components/requestBodies/text"}},
    "post": {"operationId": "pinned", "requestBody": {"$ref": "#/components/requestBodies/text"}}}},
  "components": {"requestBodies": {"text": {"content": {"application/json": {"schema": {"type": "object", "properties":
    {"etag": {"type": "string", "readOnly": true}, "folder": {"type": "string"}, "content": {"type": "string"}}}}}}}}},
  "tools": {"adjust": {"pinned": {"inputs": {"folder": {"value": "inbox"}}}}}}}`

const graph = `{"integration": "graph", "graphql": {"url": "%s/files",
  "document": "type Query {a: Int} type Mutation {attach(content: String): Int}"}}`

func newWorld(b *testing.B, binary string, served bool, answer string) *world {
	w := &world{B: b, binary: binary, home: b.TempDir(), peaks: map[string]int64{}}
	b.Cleanup(w.reportPeaks)
	mux := http.NewServeMux()
	mux.HandleFunc("/orders/", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(rw, answer)
	})
	receive := func(rw http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		w.received.Add(size)
		rw.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(rw, `{"data":{"attach":1}}`)
	}
	mux.HandleFunc("/files", receive)
	mux.HandleFunc("/files/", receive)
	mux.HandleFunc("POST /mcp", mcpStandIn(answer))
	standIn := httptest.NewServer(mux)
	b.Cleanup(standIn.Close)
	w.standIn = standIn.URL
	if served {
		w.serve()
	}
	remote := fmt.Sprintf(`{"integration": "remote", "mcp": {"url": %q}}`, standIn.URL+"/mcp")
	for _, definition := range []string{fmt.Sprintf(shop, standIn.URL), fmt.Sprintf(graph, standIn.URL), remote} {
		w.run(0, "apply", w.file("definition.json", strings.NewReader(definition)))
	}
	delete(w.peaks, "apply")
	return w
}

// mcpStandIn is an MCP server with sessions, and one tool that only reads.
func mcpStandIn(answer string) http.HandlerFunc {
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"a","version":"1"}}`,
		"ping": `{}`,
		"tools/list": `{"tools":[{"name":"look","inputSchema":{"type":"object","properties":{"id":{"type":"string"}}},` +
			`"annotations":{"readOnlyHint":true}}]}`,
		"tools/call": fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, answer),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if result, known := results[request.Method]; known {
			w.Header().Set("Mcp-Session-Id", "one")
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
		} else {
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown"}}`, request.ID)
		}
	}
}

func (w *world) file(name string, content io.Reader) string {
	f, err := os.Create(filepath.Join(w.home, name))
	testkit.Must(w, err)
	_, err = io.Copy(f, content)
	testkit.Must(w, cmp.Or(err, f.Close()))
	return f.Name()
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.binary, args...) //nolint:noctx // Those that stay are stopped after the context has ended.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home,
		"SPOTLIGHT_HOME=" + w.home, "SPOTLIGHT_URL=" + w.url, "SPOTLIGHT_TOKEN=" + w.token,
	}
	return cmd
}

func (w *world) run(status int, args ...string) string {
	cmd := w.command(args...)
	var problem strings.Builder
	cmd.Stderr = &problem
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		w.Fatalf("%v: %v: %s", args, err, &problem)
	}
	w.notePeak(cmd)
	return string(out)
}

func (w *world) notePeak(cmd *exec.Cmd) {
	kind := cmd.Args[1]
	w.peaks[kind] = max(w.peaks[kind], cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

func (w *world) reportPeaks() {
	if !strings.HasPrefix(w.Name(), "BenchmarkUpload") {
		return
	}
	for kind, peak := range w.peaks {
		w.ReportMetric(float64(peak>>10), kind+"-MiB")
	}
}

// keep starts a process, and stops it when the benchmark ends.
func (w *world) keep(cmd *exec.Cmd) {
	testkit.Must(w, cmd.Start())
	w.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		w.notePeak(cmd)
	})
}

func (w *world) serve() {
	listener, err := new(net.ListenConfig).Listen(w.Context(), "tcp", "127.0.0.1:0")
	testkit.Must(w, cmp.Or(err, listener.Close()))
	url := "http://" + listener.Addr().String()
	w.keep(w.command("serve", "--listen", listener.Addr().String(), "--allow-host", "127.0.0.1"))
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		resp, err := http.Get(url + "/healthz") //nolint:noctx // It is answered or refused at once.
		if err == nil {
			testkit.Must(w, resp.Body.Close())
			break
		} else if time.Since(start) > time.Minute {
			w.Fatal(err)
		}
	}
	w.token = strings.TrimSpace(w.run(0, "serve", "token"))
	w.url = url
}

// An exchange sends one message, and returns the reply.
type exchange func(message io.Reader) string

func (w *world) overHTTP(path string) exchange {
	return func(message io.Reader) string {
		req, err := http.NewRequestWithContext(w.Context(), http.MethodPost, w.url+path, message)
		testkit.Must(w, err)
		if file, isFile := message.(*io.SectionReader); isFile {
			req.ContentLength = file.Size()
		}
		req.Header.Set("Authorization", "Bearer "+w.token)
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Accept", "application/json, text/event-stream")
		return w.fetch(http.DefaultTransport, req)
	}
}

func (w *world) fetch(transport http.RoundTripper, req *http.Request) string {
	resp, err := transport.RoundTrip(req)
	testkit.Must(w, err)
	reply, err := io.ReadAll(resp.Body)
	testkit.Must(w, cmp.Or(err, resp.Body.Close()))
	return string(reply)
}

func (w *world) overStreams() exchange {
	cmd := w.command("mcp", "--tool", "shop", "--tool", "graph", "--tool", "remote", "--wait", "0s")
	in, err := cmd.StdinPipe()
	testkit.Must(w, err)
	out, err := cmd.StdoutPipe()
	testkit.Must(w, err)
	w.keep(cmd)
	replies := bufio.NewReader(out)
	send := func(message io.Reader) string {
		_, err := io.Copy(in, message)
		testkit.Must(w, err)
		reply, err := replies.ReadString('\n')
		testkit.Must(w, err)
		return reply
	}
	send(strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`))
	return send
}

// approve sends the call that a reply says is waiting.
func (w *world) approve(reply string) string {
	_, id, found := strings.Cut(strings.NewReplacer(`\`, "", " ", "").Replace(reply), `"id":"`)
	if !found {
		w.Fatalf("no call waits: %.500s", reply)
	}
	id, _, _ = strings.Cut(id, `"`)
	return w.run(0, "inbox", "approve", id)
}
