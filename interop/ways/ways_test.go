//go:build interop && linux

package ways_test

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const (
	uploadSize = 30 << 20
	toolsCall  = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}` + "\n"
)

// An upload is a tool, with inputs in which BASE64 stands for the file.
type upload struct{ name, integration, tool, inputs string }

// An uploadWay is how an upload is given to the workspace.
type uploadWay struct {
	name   string
	served bool
	// message has INTEGRATION, TOOL and INPUTS in their places. It is empty for the command, as path is for the streams.
	message, path string
}

// BenchmarkUpload gives the peak memory of each process that 30 MiB pass through, held and then approved.
func BenchmarkUpload(b *testing.B) {
	listed := fmt.Sprintf(toolsCall, 1, "INTEGRATION_TOOL", `{INPUTS,"intent":"Keep it."}`)
	named := fmt.Sprintf(toolsCall, 1, "call", `{"tool":"INTEGRATION_TOOL","inputs":{INPUTS},"intent":"Keep it."}`)
	binary := build(b)
	for _, u := range []upload{
		{name: "multipart", integration: "shop", tool: "upload", inputs: `"file":{"filename":"a.bin","base64":"BASE64"}`},
		{name: "json", integration: "shop", tool: "attach", inputs: `"id":"7","content":"BASE64"`},
		{name: "pinned", integration: "shop", tool: "pinned", inputs: `"id":"7","content":"BASE64"`},
		{name: "read-only", integration: "shop", tool: "attach", inputs: `"id":"7","etag":"a","content":"BASE64"`},
		{name: "graphql", integration: "graph", tool: "attach", inputs: `"content":"BASE64"`},
	} {
		for _, way := range []uploadWay{
			{name: "command"},
			{name: "command+serve", served: true},
			{name: "streams", message: listed},
			{name: "streams+serve", served: true, message: named},
			{name: "mcp", served: true, message: listed, path: "/mcp?wait=0s"},
			{name: "api", served: true, message: `{"tool":"INTEGRATION.TOOL","inputs":{INPUTS}}`, path: "/v1/calls"},
		} {
			b.Run(u.name+"/"+way.name, func(b *testing.B) {
				w := newWorld(b, binary, way.served, "")
				hold := w.holder(u, way)
				for b.Loop() {
					w.approve(hold())
					testkit.Equal(b, w.received.Swap(0) > uploadSize, true)
				}
			})
		}
	}
}

// holder returns what gives an upload to the workspace, and returns the reply.
func (w *world) holder(u upload, way uploadWay) func() string {
	name := w.file("a.bin", io.LimitReader(rand.NewChaCha8([32]byte{}), uploadSize))
	switch {
	case way.message != "":
		fill := strings.NewReplacer("INTEGRATION", u.integration, "TOOL", u.tool, "INPUTS", u.inputs)
		message := w.withBase64(fill.Replace(way.message), name)
		send := w.over(way.path)
		return func() string { return send(io.NewSectionReader(message, 0, message.Size())) }
	case u.name == "multipart":
		return func() string { return w.run(3, u.integration, u.tool, "--file", "@"+name) }
	}
	w.withBase64("{"+u.inputs+"}", name)
	return func() string { return w.run(3, u.integration, u.tool, "--json", "@"+name+".json") }
}

// withBase64 returns a message that has a file in place of the word BASE64. It is never in this process's memory.
func (w *world) withBase64(message, name string) *io.SectionReader {
	from, err := os.Open(name)
	testkit.Must(w, err)
	to, err := os.Create(name + ".json")
	testkit.Must(w, err)
	w.Cleanup(func() { _ = to.Close() })
	before, after, _ := strings.Cut(message, "BASE64")
	_, _ = to.WriteString(before)
	encoder := base64.NewEncoder(base64.StdEncoding, to)
	_, err = io.Copy(encoder, from)
	testkit.Must(w, cmp.Or(err, encoder.Close(), from.Close()))
	_, _ = to.WriteString(after)
	size, err := to.Seek(0, io.SeekCurrent)
	testkit.Must(w, err)
	return io.NewSectionReader(to, 0, size)
}

func (w *world) over(path string) exchange {
	if path == "" {
		return w.overStreams()
	}
	return w.overHTTP(path)
}

// A caller readies a world, and returns what makes one call in it.
type caller func(w *world) func(id int) (reply string)

func readByCommand(w *world) func(int) string {
	return func(id int) string { return w.run(0, "shop", "look", "--id", fmt.Sprint(id)) }
}

func writeByCommand(w *world) func(int) string {
	return func(id int) string { return w.approve(w.run(3, "shop", "refund", "--id", fmt.Sprint(id))) }
}

func readByAPI(w *world) func(int) string {
	send := w.overHTTP("/v1/calls")
	return func(id int) string {
		return send(strings.NewReader(fmt.Sprintf(`{"tool":"shop.look","inputs":{"id":"%d"}}`, id)))
	}
}

func readByMCP(path, tool string) caller {
	return func(w *world) func(int) string {
		send := w.over(path)
		return func(id int) string {
			return send(strings.NewReader(fmt.Sprintf(toolsCall, id, tool, fmt.Sprintf(`{"id":"%d"}`, id))))
		}
	}
}

// readByProxy plays a local MCP server under spotlight run, with the variables that such a server is given.
func readByProxy(w *world) func(int) string {
	set := w.command("secrets", "set", "KEY", "--host", strings.TrimPrefix(w.standIn, "http://"))
	set.Stdin = strings.NewReader("sk-the-real-key-of-acme")
	testkit.Must(w, set.Run())
	const profile = `{key: careful, mcp_servers: [{name: acme, command: acme, env: {KEY: secret.KEY}}]}`
	w.run(0, "profile", "apply", w.file("profile.yaml", strings.NewReader(profile)))
	w.run(0, "stations", "set", "desk", "--profile", "careful")
	const showServers = `cat "$CLAUDE_CONFIG_DIR/.claude.json"; exec sleep 600`
	run := w.command("run", "--station", "desk", "--", "sh", "-c", showServers)
	out, err := run.StdoutPipe()
	testkit.Must(w, err)
	w.keep(run)
	var config struct {
		MCPServers map[string]struct{ Env map[string]string }
	}
	testkit.Must(w, json.NewDecoder(out).Decode(&config))
	env := config.MCPServers["acme"].Env
	proxy, err := url.Parse(env["http_proxy"])
	testkit.Must(w, err)
	transport := &http.Transport{Proxy: http.ProxyURL(proxy)}
	return func(id int) string {
		req, err := http.NewRequestWithContext(w.Context(), http.MethodGet, fmt.Sprint(w.standIn, "/orders/", id), nil)
		testkit.Must(w, err)
		req.Header.Set("Authorization", "Bearer "+env["KEY"])
		return w.fetch(transport, req)
	}
}

// BenchmarkCall times one call after another, with a small answer and a large one.
func BenchmarkCall(b *testing.B) {
	row := `{"id":7,"state":"paid","note":"` + strings.Repeat("lorem ipsum ", 22) + `"}`
	binary := build(b)
	for _, way := range []struct {
		name   string
		served bool
		caller caller
	}{
		{name: "command", caller: readByCommand},
		{name: "command+serve", served: true, caller: readByCommand},
		{name: "approved", caller: writeByCommand},
		{name: "api", served: true, caller: readByAPI},
		{name: "mcp", served: true, caller: readByMCP("/mcp", "shop_look")},
		{name: "streams+serve", served: true, caller: readByMCP("", "shop_look")},
		{name: "remote", caller: readByMCP("", "remote_look")},
		{name: "proxy", caller: readByProxy},
	} {
		for i, answer := range []string{row, "[" + strings.Repeat(row+",", 3400) + row + "]"} {
			b.Run(way.name+[]string{"/300B", "/1MB"}[i], func(b *testing.B) {
				call := way.caller(newWorld(b, binary, way.served, answer))
				call(1)
				for id := 2; b.Loop(); id++ {
					reply := call(id)
					if !strings.Contains(reply, "paid") && !strings.Contains(reply, `"state":"done"`) {
						b.Fatalf("the reply is %.500s", reply)
					}
				}
			})
		}
	}
}

// BenchmarkApplyToAServer also gives the CPU time of the command, which leaves generating to the server.
func BenchmarkApplyToAServer(b *testing.B) {
	binary := build(b)
	for name, path := range map[string]string{"github": "github.json.gz", "graph": "microsoft-graph.json.gz"} {
		b.Run(name, func(b *testing.B) {
			packed, err := os.Open(filepath.Join("../../../shared/corpus/large", path))
			testkit.Must(b, err)
			defer func() { _ = packed.Close() }()
			description, err := gzip.NewReader(packed)
			testkit.Must(b, err)
			w := newWorld(b, binary, true, "")
			file := w.file("description.json", description)
			w.run(0, "apply", file)
			var used time.Duration
			for b.Loop() {
				cmd := w.command("apply", file)
				testkit.Must(b, cmd.Run())
				used += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(float64(used.Milliseconds())/float64(b.N), "command-CPU-ms")
		})
	}
}
