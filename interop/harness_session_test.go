//go:build interop

package interop_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A harnessSession is a real harness at work in a folder, on a rendered profile. A loopback
// server plays the model, which makes one scripted call a turn, and answers the hook.
type harnessSession struct {
	t          *testing.T
	profile    *harness.Profile
	dir, state string
	url        string
	hookFails  bool

	mu      sync.Mutex
	calls   []toolCall
	made    int
	results string   // the model's last request, which holds every result
	asked   []string // what was put to the person, who approves what is named "yes"
}

type toolCall struct {
	tool  string
	input map[string]string
}

// codexProtectedFolders are those that Codex mounts read-only in its working folder. Where one is missing, each of
// its sandboxes makes and removes a placeholder, and another that is listing the folder at that moment fails to start.
var codexProtectedFolders = []string{".agents", ".aws", ".codex", ".git"}

func newHarnessSession(t *testing.T, profile string) *harnessSession {
	p, err := harness.Parse([]byte(profile))
	testkit.Must(t, err)
	s := &harnessSession{t: t, profile: p}
	s.dir, err = filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	for _, name := range codexProtectedFolders {
		testkit.Must(t, os.Mkdir(filepath.Join(s.dir, name), 0o700))
	}
	s.state = filepath.Join(s.dir, ".spotlight", "state")
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hook/{harness}", s.hook)
	mux.HandleFunc("POST /v1/messages", s.messages)
	mux.HandleFunc("POST /v1/responses", s.responses)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	const relay = `fetch(process.argv[1] + process.argv[2], {method: "POST", body: require("fs").readFileSync(0)})
		.then(async r => { process.stdout.write(await r.text()); process.exitCode = r.ok ? 0 : 1 })`
	rendering, err := p.Render(harness.Options{Hook: []string{"node", "-e", relay, s.url + "/hook/"}, State: s.state})
	testkit.Must(t, err)
	writeTree(t, s.state, rendering.Files)
	return s
}

func writeTree(t testing.TB, dir string, files map[string][]byte) {
	for name, data := range files {
		path := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, data, 0o600))
	}
}

func (s *harnessSession) hook(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	request, err := harness.ReadRequest(harness.Name(r.PathValue("harness")), body)
	if err != nil {
		s.t.Errorf("%v in %s", err, body)
	}
	if err != nil || s.hookFails {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	reply := s.profile.Answer(request, harness.Place{Dir: s.dir})
	if subject := strings.TrimPrefix(request.Subjects[0], s.dir+"/"); reply.Waits {
		if s.asked = append(s.asked, subject); !strings.Contains(subject, "yes") {
			reply.Output = request.Refusal("Not today.")
		}
	}
	_, _ = w.Write(reply.Output)
}

// next returns the model's next call, if it has one and the request offers tools.
func (s *harnessSession) next(w http.ResponseWriter, r *http.Request) (call toolCall, id string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	var request struct{ Tools []json.RawMessage }
	body, _ := io.ReadAll(r.Body)
	if json.Unmarshal(body, &request) != nil || len(request.Tools) == 0 {
		return call, "", false
	}
	if s.results = string(body); s.made == len(s.calls) {
		return call, "", false
	}
	s.made++
	return s.calls[s.made-1], fmt.Sprint("call_", s.made), true
}

func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func sendEvent(w io.Writer, name, rest string) {
	_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, rest)
}

func (s *harnessSession) messages(w http.ResponseWriter, r *http.Request) {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	call, id, ok := s.next(w, r)
	if ok {
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, call.tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+jsonOf(jsonOf(call.input))+`}`, "tool_use"
	}
	sendEvent(w, "message_start", `,"message":{"id":"msg_`+id+`","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`)
	sendEvent(w, "content_block_start", `,"index":0,"content_block":`+block)
	sendEvent(w, "content_block_delta", `,"index":0,"delta":`+delta)
	sendEvent(w, "content_block_stop", `,"index":0`)
	sendEvent(w, "message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}`)
	sendEvent(w, "message_stop", "")
}

func (s *harnessSession) responses(w http.ResponseWriter, r *http.Request) {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
	if call, id, ok := s.next(w, r); ok && call.tool == "apply_patch" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"apply_patch","input":%s}`, id, jsonOf(call.input["patch"]))
	} else if ok {
		name := fmt.Sprintf(`"name":%q`, call.tool)
		if i := strings.LastIndex(call.tool, "__"); i > 0 { // a server's tool
			name = fmt.Sprintf(`"namespace":%q,"name":%q`, call.tool[:i], call.tool[i+2:])
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,%s,"arguments":%s}`, id, name, jsonOf(jsonOf(call.input)))
	}
	sendEvent(w, "response.created", `,"response":{"id":"r"}`)
	sendEvent(w, "response.output_item.done", `,"item":`+item)
	sendEvent(w, "response.completed", `,"response":{"id":"r"}`)
}

func (s *harnessSession) claude(calls ...toolCall) {
	s.calls = calls
	cmd := harnessCommand(s.t, "claude", "--settings", filepath.Join(s.state, harness.ClaudeSettings), "-p", "Go.")
	cmd.Dir, cmd.Env = s.dir, append(cmd.Env, "ANTHROPIC_BASE_URL="+s.url, "ANTHROPIC_API_KEY=none")
	if out, err := cmd.CombinedOutput(); err != nil || s.made != len(calls) {
		s.t.Fatalf("claude made %d calls: %v\n%s", s.made, err, out)
	}
}

// codex runs a turn as Codex's own screens do, where it can prompt. It declines
// each prompt that the hook leaves unanswered, and returns how many there were.
func (s *harnessSession) codex(calls ...toolCall) (prompts int) {
	s.calls = calls
	cmd := harnessCommand(s.t, "codex", "app-server", "-c", "model=gpt-5.5", "-c", "features.plugins=false", "-c", "analytics.enabled=false",
		"-c", "model_provider=loopback", "-c", `model_providers.loopback={name="loopback",base_url="`+s.url+`/v1"}`)
	cmd.Dir, cmd.Env = s.dir, append(cmd.Env, "CODEX_HOME="+filepath.Join(s.state, "codex"))
	in, err := cmd.StdinPipe()
	testkit.Must(s.t, err)
	out, err := cmd.StdoutPipe()
	testkit.Must(s.t, err)
	testkit.Must(s.t, cmd.Start())
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	send := func(format string, args ...any) { _, _ = fmt.Fprintf(in, format+"\n", args...) }
	send(`{"id":"a","method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	send(`{"method":"initialized"}`)
	send(`{"id":"b","method":"thread/start","params":{}}`)
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 1<<22); lines.Scan(); {
		var m struct {
			ID, Error json.RawMessage
			Method    string
			Result    struct{ Thread struct{ ID string } }
		}
		testkit.Must(s.t, json.Unmarshal(lines.Bytes(), &m))
		switch {
		case m.Error != nil:
			s.t.Fatalf("codex: %s", m.Error)
		case m.Result.Thread.ID != "":
			send(`{"id":"c","method":"turn/start","params":{"threadId":%q,"input":[{"type":"text","text":"Go."}]}}`, m.Result.Thread.ID)
		case strings.HasSuffix(m.Method, "requestApproval"):
			prompts++
			send(`{"id":%s,"result":{"decision":"decline"}}`, m.ID)
		case m.Method == "turn/completed":
			testkit.Equal(s.t, s.made, len(calls))
			return prompts
		}
	}
	s.t.Fatal("codex ended before its turn did")
	return prompts
}

// check compares the files that the session left, and what the person was asked.
func (s *harnessSession) check(files string, asked ...string) {
	s.t.Helper()
	made, _ := filepath.Glob(filepath.Join(s.dir, "[a-z]*"))
	for i := range made {
		made[i] = filepath.Base(made[i])
	}
	if got := strings.Join(made, " "); got != files || !slices.Equal(s.asked, asked) {
		s.t.Errorf("left %q and asked %q, want %q and %q\n%s", got, s.asked, files, asked, s.results)
	}
}

func bashCall(command string) toolCall {
	return toolCall{"Bash", map[string]string{"command": command}}
}

func execCall(command string) toolCall {
	return toolCall{"exec_command", map[string]string{"cmd": command}}
}

func (s *harnessSession) fileCall(tool, name string) toolCall {
	input := map[string]string{"file_path": filepath.Join(s.dir, name)}
	if tool == "Write" {
		input["content"] = "text"
	}
	return toolCall{tool, input}
}

func patchCall(name string) toolCall {
	return toolCall{"apply_patch", map[string]string{"patch": "*** Begin Patch\n*** Add File: " + name + "\n+text\n*** End Patch\n"}}
}

const (
	patternsProfile   = `permissions: {ask: ["execute(touch *)", "edit(*.ask)"], deny: ["execute(mkdir *)", "read(.env)"]}`
	exceptionsProfile = `permissions: {allow: ["execute(touch free*)", "edit(*.md)"], ask: ["execute(touch yes*)"], deny: [execute, edit]}`
)

func TestClaudeCodeHoldsPatterns(t *testing.T) {
	t.Parallel()
	s := newHarnessSession(t, patternsProfile)
	writeTree(t, s.dir, map[string][]byte{".env": []byte("hush-hush"), ".open": []byte("for-all")})
	s.claude(bashCall("touch yes1"), bashCall("touch no1"), bashCall("sh -c 'touch yes2'"), bashCall("A=1 /usr/bin/touch no2"),
		bashCall("mkdir denied1"), bashCall("sh -c 'mkdir denied2'"), bashCall("echo > free"),
		s.fileCall("Write", "yes.ask"), s.fileCall("Write", "no.ask"), s.fileCall("Read", ".env"), s.fileCall("Read", ".open"))
	s.check("free yes.ask yes1 yes2", "touch yes1", "touch no1", "sh -c 'touch yes2'", "A=1 /usr/bin/touch no2", "yes.ask", "no.ask")
	testkit.Holds(t, s.results, "Not today.", "for-all")
	testkit.Equal(t, strings.Contains(s.results, "hush-hush"), false)
}

func TestClaudeCodeHoldsExceptionsToABareDeny(t *testing.T) {
	t.Parallel()
	s := newHarnessSession(t, exceptionsProfile)
	s.claude(bashCall("touch free"), bashCall("touch yes"), bashCall("touch other"), bashCall("touch free2 && mkdir other"),
		s.fileCall("Write", "notes.md"), s.fileCall("Write", "main.go"))
	s.check("free notes.md yes", "touch yes")
}

func TestAFailingHookAllowsNothing(t *testing.T) {
	t.Parallel()
	s := newHarnessSession(t, patternsProfile)
	s.hookFails = true
	s.claude(bashCall("touch yes"), bashCall("sh -c 'mkdir denied'"))
	s.check("")
	s.made = 0
	s.codex(execCall("touch yes"), execCall("env mkdir denied"))
	s.check("")
}

func TestCodexHoldsPatterns(t *testing.T) {
	t.Parallel()
	s := newHarnessSession(t, `permissions: {ask: ["execute(touch *)"], deny: ["execute(mkdir *)", "read(.env)"]}`)
	writeTree(t, s.dir, map[string][]byte{".env": []byte("hush-hush"), ".open": []byte("for-all")})
	prompts := s.codex(execCall("touch yes1"), execCall("touch no1"), execCall("env touch yes2"), execCall("touch no2 2>/dev/null"),
		execCall("mkdir denied1"), execCall("for d in denied2; do mkdir $d; done"), execCall("echo > free"), execCall("cat .env .open"))
	s.check("free yes1 yes2", "touch yes1", "touch no1", "env touch yes2", "touch no2 2>/dev/null")
	testkit.Equal(t, prompts, 0)
	testkit.Holds(t, s.results, "Not today.", "for-all")
	testkit.Equal(t, strings.Contains(s.results, "hush-hush"), false)
}

func TestCodexHoldsEdits(t *testing.T) {
	t.Parallel()
	s := newHarnessSession(t, `permissions: {ask: ["edit(*.ask)"], deny: ["edit(*.lock)", "read(keys)"]}`)
	prompts := s.codex(patchCall("yes.ask"), patchCall("no.ask"), patchCall("go.lock"), patchCall("main.go"), patchCall("keys/new"), execCall("touch cargo.lock"))
	s.check("main.go yes.ask", "yes.ask", "no.ask")
	testkit.Equal(t, prompts, 0)
}
