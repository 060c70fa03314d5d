package server_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// An acme is an MCP server whose list can be changed.
type acme struct {
	url string

	mu     sync.Mutex
	tools  []string
	asked  int
	cursor string
	// before runs once a listing's answer is settled, and may answer in its place.
	before func(http.ResponseWriter, *http.Request) (answered bool)
}

// newAcme offers tools by name. A name that ends in ? is marked as reading, and one with + has an input named intent.
func newAcme(t *testing.T, tools ...string) *acme {
	a := &acme{tools: tools}
	served := httptest.NewServer(a)
	t.Cleanup(served.Close)
	a.url = served.URL
	return a
}

func (a *acme) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		ID     json.RawMessage
		Method string
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer := `"error": {"code": -32601, "message": "no such method"}`
	switch asked.Method {
	case "initialize":
		answer = `"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "acme", "version": "1"}}`
	case "tools/call":
		answer = `"result": {"content": [{"type": "text", "text": "done"}]}`
	case "tools/list":
		a.mu.Lock()
		var tools []string
		for _, name := range a.tools {
			input := map[bool]string{false: "title", true: "intent"}[strings.Contains(name, "+")]
			tools = append(tools, fmt.Sprintf(`{"name": %q, "inputSchema": {"type": "object", "properties": {%q: {"type": "string"}}}, "annotations": {"readOnlyHint": %t}}`,
				strings.TrimRight(name, "+?"), input, strings.HasSuffix(name, "?")))
		}
		answer = `"result": {"tools": [` + strings.Join(tools, ",") + `], "nextCursor": ` + cmp.Or(a.cursor, "null") + `}`
		before := a.before
		a.asked++
		if a.mu.Unlock(); before != nil && before(w, r) {
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, asked.ID, answer)
}

func (a *acme) set(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *acme) listings() (n int) {
	a.set(func() { n = a.asked })
	return n
}

func (a *acme) apply(id, more string) api.Apply {
	return api.Apply{Definition: []byte(`{"integration": "` + id + `", "mcp": {"url": "` + a.url + `"` + more + `}}`), Hosts: []string{"127.0.0.1"}}
}

// A following is a workspace that lists on use, by a clock that the test moves, with an acme applied.
type following struct {
	*guarded
	acme *acme
}

func newFollowing(t *testing.T, more string, tools ...string) *following {
	f := &following{newGuarded(t, nil, func(c *server.Config) { c.Relist, c.RelistOnUse = server.DefaultRelist, true }), newAcme(t, tools...)}
	must(f.ann.Apply(t.Context(), f.acme.apply("acme", more)))(t)
	return f
}

func (g *guarded) pass(d time.Duration) { g.ahead.Add(int64(d)) }

// offer changes the server's list, lets ten minutes pass, and returns what is then offered.
func (f *following) offer(tools ...string) string {
	f.acme.set(func() { f.acme.tools = tools })
	f.pass(server.DefaultRelist)
	return f.offered("acme")
}

// offered names an integration's tools, with ? after each that runs without asking.
func (g *guarded) offered(id string) string {
	var names []string
	for _, t := range must(g.ann.Outlines(g.Context(), id))(g)[0].Tools {
		names = append(names, t.Name+map[bool]string{true: "?"}[t.Approval == nil])
	}
	return strings.Join(names, " ")
}

func (g *guarded) latest() api.Change { return must(g.ann.Changes(g.Context(), 0, 1))(g)[0] }

func (g *guarded) problem(id string) string {
	return must(g.ann.Integration(g.Context(), id))(g).Described.Problem
}

// work runs a server's background work on the same database and clock, until stop is called.
func (g *guarded) work(changes ...func(*server.Config)) (stop func()) {
	url := g.url
	c := g.serve(changes...)
	g.url = url
	ctx, cancel := context.WithCancel(g.Context())
	var running sync.WaitGroup
	running.Go(func() { server.Work(ctx, c) })
	stop = func() { cancel(); running.Wait() }
	g.Cleanup(stop)
	return stop
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func relisting(c *server.Config) { c.Relist = server.DefaultRelist }

func TestAServerDropsAToolAndItsStationIsStranded(t *testing.T) {
	t.Parallel()
	g, a, ctx := newGuarded(t, nil), newAcme(t, "create_issue", "get_issue?"), t.Context()
	must(g.ann.Apply(ctx, a.apply("acme", "")))(t)
	must(g.ann.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"acme"}}))(t)
	create := api.NewCall{Tool: "acme.create-issue"}
	held := must(g.agent.Call(ctx, create))(t)
	for range 3 {
		g.work(relisting)
	}

	a.set(func() { a.tools = []string{"get_issue?", "close_issue"} })
	g.pass(server.DefaultRelist)
	eventually(t, "the tools are listed again", func() bool { return g.latest().Action == api.Listed })
	change := g.latest()
	testkit.Equal(t, change.By+"/"+change.Kind+"/"+change.Key, "/integration/acme")
	testkit.Equal(t, string(must(api.Marshal(change.Details))(t)), `{"note":"tools: 2, waiting for approval: 1","added":["acme.close-issue"],`+
		`"stranded":[{"tool":"acme.create-issue","stations":["main/desk"]}],"voided":["`+held.ID+`"]}`)
	refused(g.agent.Call(ctx, create))(t, api.NotOffered)
	refused(g.agent.Call(ctx, api.NewCall{Tool: "acme.close-issue"}))(t, api.NotOffered)
	refused(g.ann.Call(ctx, create))(t, api.NoTool)
	refused(g.ann.Approve(ctx, held.ID, api.Approval{}))(t, api.Conflict)
	testkit.Equal(t, g.get(held.ID).State, api.Void)
	testkit.Equal(t, a.listings(), 2) // the apply's, and one between three servers

	a.set(func() { a.tools = []string{"create_issue"} })
	g.pass(server.DefaultRelist)
	eventually(t, "the tool is back", func() bool { return g.offered("acme") == "create-issue" })
	testkit.Equal(t, must(g.agent.Call(ctx, create))(t).State, api.Waiting)
}

func TestAListingNeverFreesATool(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rules   string
		applied []string
		// Each step is a list, and then what is offered. The last is what an apply offers.
		steps []string
	}{
		"marked as reading":     {"", []string{"tally"}, []string{"tally?", "tally", "tally?", "tally", "tally?"}},
		"dropped, then reading": {"", []string{"tally", "look?"}, []string{"look?", "look?", "tally? look?", "look? tally", "look? tally?"}},
		"renamed":               {"", []string{"tally_all"}, []string{"tallyAll?", "tally-all", "tally-all?"}},
		"added, then reading":   {"", []string{"look?"}, []string{"tally", "tally", "tally? new?", "new? tally", "new? tally?"}},
		"reading, then not":     {"", []string{"look?"}, []string{"look", "look", "look?", "look", "look?"}},
		"passed over":           {"", []string{"tally+"}, []string{"tally+?", "", "tally?", "tally", "tally?"}},
		"freed by its rules":    {`, "tools": {"approval": {"note": false}}`, []string{"note"}, []string{"", "", "note", "note?", "note?"}},
		"an ambiguous false":    {`, "tools": {"approval": {"tally-all": false}}`, []string{"tally_all", "tallyAll"}, []string{"tallyAll", "tally-all", "tally-all?"}},
		"replaced by hand": {`}, "actions": {"tally": {"request": {"method": "POST", "url": "https://acme.example/tally"}}},
			"tools": {"tally": {"does": "tally", "description": "Tallies."}`, []string{"tally"}, []string{"tally?", "tally", "", "tally", "tally?"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFollowing(t, c.rules, c.applied...)
			for steps := c.steps; len(steps) > 1; steps = steps[2:] {
				testkit.Equal(t, f.offer(strings.Fields(steps[0])...), steps[1])
			}
			must(f.ann.Apply(t.Context(), f.acme.apply("acme", c.rules)))(t)
			freed := c.steps[len(c.steps)-1]
			testkit.Equal(t, f.offered("acme"), freed)
			f.pass(server.DefaultRelist)
			testkit.Equal(t, f.offered("acme"), freed)
		})
	}
}

func TestANewToolThatSharesAPlainNameWaits(t *testing.T) {
	t.Parallel()
	f := newFollowing(t, "", "tally_all")
	offered := f.offer("tally_all?", "tallyAll?")
	if strings.Count(offered, "tally-all-") != 2 || strings.Contains(offered, "?") {
		t.Fatalf("got %s", offered)
	}
	// A reading tool that an apply freed stays so, beside a namesake that waits.
	f.offer("tally_all", "tallyAll?")
	must(f.ann.Apply(t.Context(), f.acme.apply("acme", "")))(t)
	testkit.Equal(t, strings.Count(f.offer("tally_all?", "tallyAll?"), "?"), 1)
}

func TestAHeldToolIsNamedOnceAndKeepsItsCalls(t *testing.T) {
	t.Parallel()
	f, ctx := newFollowing(t, "", "tally", "gone"), t.Context()
	call := must(f.ann.Call(ctx, api.NewCall{Tool: "acme.tally"}))(t)
	f.offer("tally?", "gone")
	held := f.latest()
	testkit.Equal(t, fmt.Sprint(held.Details.Held, held.Details.Changed, f.get(call.ID).State), "[acme.tally] []waiting")
	f.offer("tally?", "gone")
	testkit.Equal(t, f.latest().ID, held.ID)
	testkit.Equal(t, f.acme.listings(), 3)

	must(f.ann.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"acme"}}))(t)
	f.acme.set(func() { f.acme.tools = []string{"tally?"} })
	must(f.ann.ApplyPlan(ctx, api.Proposal{Apply: f.acme.apply("acme", "")}))(t)
	applied := f.latest()
	testkit.Equal(t, fmt.Sprint(applied.By, applied.Details.Freed, applied.Details.Stranded), "owner[acme.tally] [{acme.gone [main/desk]}]")
	// That apply did not see the tool that was gone, so it has not freed it.
	testkit.Equal(t, f.offer("tally?", "gone?"), "gone tally?")
}

func TestAFailedOrPartialListingStrandsNothing(t *testing.T) {
	t.Parallel()
	f, ctx := newFollowing(t, `, "auth": {"secrets": ["secret.KEY"]}`, "look?", "tally"), t.Context()
	must(f.ann.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}))(t)
	call := must(f.ann.Call(ctx, api.NewCall{Tool: "acme.tally"}))(t)
	check := func(problem string) {
		t.Helper()
		last := f.latest().ID
		testkit.Equal(t, f.offer("look?"), "look? tally")
		testkit.Holds(t, f.problem("acme"), problem)
		asked := f.acme.listings()
		testkit.Equal(t, must(f.ann.Call(ctx, api.NewCall{Tool: "acme.look"}))(t).State, api.Done)
		testkit.Equal(t, fmt.Sprint(f.latest().ID, f.get(call.ID).State, f.acme.listings()), fmt.Sprint(last, api.Waiting, asked))
	}
	f.acme.set(func() {
		f.acme.before = func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusForbidden); return true }
	})
	check("403")
	f.acme.set(func() { f.acme.before, f.acme.cursor = nil, `"again"` })
	check("the same cursor twice")
	f.acme.set(func() { f.acme.cursor = "" })
	must(f.ann.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "other.example"}}}))(t)
	testkit.Equal(t, f.offer("look?"), "look? tally")
	testkit.Holds(t, f.problem("acme"), "without the secret KEY", "not bound to the host of "+f.acme.url)
	testkit.Must(t, f.ann.DropSecret(ctx, "KEY"))
	testkit.Equal(t, f.offer("look?"), "look? tally")
	testkit.Holds(t, f.problem("acme"), "without the secret KEY")
	testkit.Equal(t, f.offer("look"), "look tally")

	f.offer("look?", "tally")
	testkit.Equal(t, f.problem("acme"), "")
}

func TestAListingKeepsToWhatWasApplied(t *testing.T) {
	t.Parallel()
	f, ctx := newFollowing(t, "", "look?", "tally"), t.Context()
	narrowed := f.acme.apply("acme", "")
	narrowed.Include = []string{"look*"}
	must(f.ann.Apply(ctx, narrowed))(t)
	testkit.Equal(t, f.offer("look?", "look_more?", "tally"), "look? look-more?")

	private := f.acme.apply("acme", "")
	private.Header = map[string][]string{"X-Key": {"once"}}
	for _, unfollowed := range []api.Apply{private, f.acme.apply("acme", `, "document": {"tools": []}`)} {
		must(f.ann.Apply(ctx, unfollowed))(t)
		offered, asked := f.offered("acme"), f.acme.listings()
		testkit.Equal(t, f.offer("other"), offered)
		testkit.Equal(t, f.acme.listings(), asked)
	}
}

// stall has the next listing wait, with its answer settled, until release is called.
func (a *acme) stall(t *testing.T) (begun <-chan struct{}, release func()) {
	reached, gate := make(chan struct{}), make(chan struct{})
	a.set(func() {
		a.before = func(_ http.ResponseWriter, r *http.Request) bool {
			a.set(func() { a.before = nil })
			close(reached)
			select {
			case <-gate:
			case <-r.Context().Done():
			}
			return false
		}
	})
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return reached, release
}

func TestAListingYieldsToAnApplyOrARemoval(t *testing.T) {
	t.Parallel()
	f, ctx := newFollowing(t, "", "look?", "tally"), t.Context()
	during := func(change func()) {
		begun, release := f.acme.stall(t)
		f.pass(server.DefaultRelist)
		var use sync.WaitGroup
		use.Go(func() { _, _ = f.ann.Outlines(ctx, "") })
		<-begun
		change()
		release()
		use.Wait()
	}
	during(func() {
		must(f.ann.Apply(ctx, f.acme.apply("acme", `, "tools": {"exclude": ["tally"], "approval": {"look": true}}`)))(t)
	})
	testkit.Equal(t, f.offered("acme"), "look")
	during(func() { must(f.ann.RemoveIntegration(ctx, "acme"))(t) })
	refused(f.ann.Integration(ctx, "acme"))(t, api.NotFound)
	testkit.Equal(t, fmt.Sprint(f.latest().Action, f.latest().Details.Stranded), "removed[{acme.look []}]")
}

func TestAStalledServerHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	f, other, ctx := newFollowing(t, "", "look?"), newAcme(t, "one"), t.Context()
	must(f.ann.Apply(ctx, other.apply("other", "")))(t)
	other.set(func() { other.tools = []string{"two"} })

	f.acme.stall(t)
	f.pass(server.DefaultRelist)
	testkit.Equal(t, must(f.ann.Call(ctx, api.NewCall{Tool: "acme.look"}))(t).State, api.Done)
	testkit.Holds(t, f.problem("acme"), "did not list its tools within 3s")
	testkit.Equal(t, other.listings(), 1)

	// What a command could not wait for is left to a process that can, once.
	f.acme.set(func() { f.acme.tools = []string{"look?", "slow"} })
	for range 2 {
		testkit.Must(t, server.CatchUp(ctx, f.serve(relisting)))
	}
	testkit.Equal(t, fmt.Sprint(f.offered("acme"), f.problem("acme"), f.acme.listings(), other.listings()), "look? slow3 1")

	begun, _ := f.acme.stall(t)
	f.pass(server.DefaultRelist)
	f.work(relisting)
	<-begun
	eventually(t, "the other is listed", func() bool { return f.offered("other") == "two" })
	testkit.Equal(t, must(f.ann.Call(ctx, api.NewCall{Tool: "acme.look"}))(t).State, api.Done)
}
