//go:build unix

package workspace_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// timed runs one row, and reports this process's CPU time too, which a busy machine disturbs less.
func timed(b *testing.B, name string, do func() error) {
	used := func() time.Duration {
		var usage syscall.Rusage
		testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.Run(name, func(b *testing.B) {
		testkit.Must(b, do())
		start := used()
		for b.Loop() {
			testkit.Must(b, do())
		}
		b.ReportMetric((used()-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

func only[T any](_ T, err error) error { return err }

// fetch makes a request that must succeed, and whose answer must hold want.
func fetch(b *testing.B, client *http.Client, url, token, body, want string) error {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(b.Context(), method, url, strings.NewReader(body))
	testkit.Must(b, err)
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	got, err := io.ReadAll(resp.Body)
	if err == nil && (resp.StatusCode != http.StatusOK || !bytes.Contains(got, []byte(want))) {
		return fmt.Errorf("%s: %.300s", resp.Status, got)
	}
	return err
}

// madeUp returns an integration of that many reads.
func madeUp(id string, tools int, baseURL, more string) api.Apply {
	nouns := strings.Fields("invoice customer ticket branch comment label payout device report folder message")
	paths := make([]string, tools)
	for i := range paths {
		a, b := nouns[i%11], nouns[i/11%11]
		paths[i] = fmt.Sprintf(`"/%s/%s/%d": {"get": {"operationId": "list-%[1]s-%[2]s-%[3]d", "summary": "List each %[2]s of a %[1]s",
		  "description": "Gives the newest first, a page at a time. It needs leave to read the %[1]s.",
		  "parameters": [{"name": "page", "in": "query", "schema": {"type": "integer"}}]}}`, a, b, i)
	}
	auth := `{"secrets": ["secret.` + strings.ToUpper(id) + `"]}`
	if more != "" {
		auth = `{"oauth2": {"connection": true}}`
	}
	return api.Apply{Definition: fmt.Appendf(nil, `{"integration": %q, %s "openapi": {"baseUrl": %q, "auth": %s,
	  "document": {"openapi": "3.1.0", "paths": {%s}}}}`, id, more, baseURL, auth, strings.Join(paths, ","))}
}

// BenchmarkManyIntegrations has 2 integrations of 50 tools, or 200 with 20,000 tools in all. Each has a secret.
func BenchmarkManyIntegrations(b *testing.B) {
	for _, size := range []struct{ integrations, largest int }{{2, 50}, {200, 5000}} {
		b.Run(fmt.Sprint(size.integrations), func(b *testing.B) {
			s, ctx := begin(b, b.TempDir(), loopback)(), b.Context()
			owner := s.owner(b)
			long := `[` + strings.Repeat(`{"url":"https:\/\/shop.example\/orders?q=green+tea","note":"Left at the door.\nSigned for."},`, 10_000) + `{}]`
			standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.WriteString(w, map[bool]string{false: `{"id":7}`, true: long}[r.URL.RawQuery != ""])
			}))
			b.Cleanup(standIn.Close)
			applyShop(b, owner, func(http.ResponseWriter, *http.Request) {})
			for i := range size.integrations {
				id, tools := fmt.Sprint("app", i), 50
				if i == 0 {
					tools = size.largest
				}
				testkit.Must(b, only(owner.SetSecret(ctx, strings.ToUpper(id), api.NewSecret{
					Value: fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:40], Bindings: []integration.Binding{{Host: "127.0.0.1"}},
				})))
				testkit.Must(b, only(owner.Apply(ctx, madeUp(id, tools, standIn.URL, ""))))
			}
			testkit.Must(b, only(owner.Apply(ctx, madeUp("own", size.largest, standIn.URL,
				`"connection": {"holder": "requester", "oauth2": {"authorize": "https://id.example/a", "token": "https://id.example/t"}},`))))
			testkit.Must(b, only(owner.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"app0", "app1", "shop"}})))
			wide, err := owner.StartRun(ctx, api.NewRun{Station: "desk"})
			testkit.Must(b, err)
			const first = "app0.list-invoice-invoice-0"
			narrow, err := owner.StartRun(ctx, api.NewRun{Tools: []string{first, "shop"}})
			testkit.Must(b, err)
			agent, n := owner.WithToken(wide.Token), int64(0)
			load(b, agent, "refund", 50, api.Waiting)
			overMCP := func(run *api.Run, message, want string) func() error {
				return func() error {
					return fetch(b, http.DefaultClient, s.url+"/mcp", run.Token, `{"jsonrpc": "2.0", "id": 1, `+message+`}`, want)
				}
			}
			const calling = `"method": "tools/call", "params": {"name": %q, "arguments": %s}`

			timed(b, "read", func() error { return only(agent.Call(ctx, api.NewCall{Tool: first})) })
			timed(b, "read-1MB", func() error { return only(agent.Call(ctx, api.NewCall{Tool: first, Inputs: []byte(`{"page": 2}`)})) })
			timed(b, "hold-and-approve", func() error {
				n--
				held, err := agent.Call(ctx, order("refund", n))
				if err != nil {
					return err
				}
				return only(owner.Approve(ctx, held.ID, api.Approval{}))
			})
			timed(b, "inbox", func() error { return only(owner.Calls(ctx, api.Filter{State: api.Waiting, Limit: 50})) })
			timed(b, "secrets", func() error { return only(owner.Secrets(ctx)) })
			timed(b, "rules", func() error { return only(owner.Rules(ctx, "")) })
			timed(b, "start-run", func() error { return only(owner.StartRun(ctx, api.NewRun{Tools: []string{"shop.look"}})) })
			timed(b, "mcp-list-3-tools", overMCP(narrow, `"method": "tools/list"`, "shop_look"))
			timed(b, "mcp-list", overMCP(wide, `"method": "tools/list"`, "Find tools"))
			timed(b, "mcp-search", overMCP(wide, fmt.Sprintf(calling, "search", `{"query": "tickets of a customer"}`), "ticket"))
			timed(b, "mcp-describe", overMCP(wide, fmt.Sprintf(calling, "describe", `{"tool": "shop_look"}`), "id: string"))
			timed(b, "mcp-call", overMCP(wide, fmt.Sprintf(calling, strings.Replace(first, ".", "_", 1), `{}`), `:7}`))
			timePages(b, s, owner, "", "journal", "integrations", "integrations/own", "integrations/own?q=ticket", "changes")
		})
	}
}

func timePages(b *testing.B, s served, owner *apiclient.Client, paths ...string) {
	link, err := owner.Link(b.Context(), api.Owner)
	testkit.Must(b, err)
	jar, err := cookiejar.New(nil)
	testkit.Must(b, err)
	browser := &http.Client{Jar: jar}
	resp, err := browser.PostForm(s.url+"/sign-in", url.Values{"code": {link.Value}}) //nolint:noctx // the server ends with the benchmark
	testkit.Must(b, err)
	testkit.Must(b, resp.Body.Close())
	home := resp.Request.URL.String()
	for _, path := range paths {
		timed(b, "page-"+strings.ReplaceAll(cmp.Or(path, "inbox"), "/", "-"), func() error { return fetch(b, browser, home+path, "", "", "</main>") })
	}
}

// fillJournal writes calls a twentieth of a second apart, to 500 tools, 50 to a run. A fifth were
// approved, and the newest hundredth wait. There is a change for each run.
func fillJournal(t testing.TB, home string, calls int) {
	driver, source := "sqlite", filepath.Join(home, "spotlight.db")+"?_pragma=busy_timeout(30000)&_pragma=cache_size(-500000)"
	if url := testkit.Postgres(t, home); url != "" {
		driver, source = "pgx", url
	}
	db, err := sql.Open(driver, source)
	testkit.Must(t, err)
	defer func() { _ = db.Close() }()
	script := fmt.Sprintf(`
		WITH RECURSIVE n (i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %[1]d)
		INSERT INTO calls (id, team, caller, run, connection, tool, tool_digest, digest, asked_digest, only_reads, state, decision, decided_by,
			status, created_at, decided_at, ended_at, lease_until, because)
		SELECT 'c' || i, 'default', 'p' || (i %% 7), 'r' || (i / 50), '', 'app' || (i %% 20) || '.tool-' || (i %% 500), '', 'd' || i, 'd' || i, i %% 5 > 0,
			CASE WHEN i >= %[1]d * 0.99 THEN 'waiting' ELSE 'done' END,
			CASE WHEN i >= %[1]d * 0.99 THEN '' WHEN i %% 5 = 0 THEN 'approved' ELSE 'allowed' END, '',
			200, %[2]d + i * 50000, %[2]d + i * 50000, 0, 0, '' FROM n;
		INSERT INTO runs (id, team, person, line, station, started_at, ends_at)
		SELECT run, 'default', 'p0', '', '', MIN(created_at), MAX(created_at) FROM calls GROUP BY run;
		INSERT INTO changes (id, team, made_at, made_by, kind, subject, action, details)
		SELECT started_at, team, started_at, person, 'line', id, 'set', '{}' FROM runs`,
		calls, time.Now().UnixMicro()-int64(calls)*50_000)
	if driver == "pgx" {
		script += "; ANALYZE" // as autovacuum would have by now
	}
	testkit.Must(t, only(db.ExecContext(t.Context(), script)))
}

// BenchmarkLongJournal has a thousand calls, or a million of which 10,000 wait.
func BenchmarkLongJournal(b *testing.B) {
	for _, calls := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			home, ctx := b.TempDir(), b.Context()
			testkit.Must(b, begin(b, home, loopback)().stop())
			fillJournal(b, home, calls)
			owner, done, err := workspace.Settings{Home: home}.Administer(ctx, testkit.Postgres(b, home), api.Owner)
			testkit.Must(b, err)
			link, err := owner.Link(ctx, api.Owner)
			testkit.Must(b, err)
			testkit.Must(b, done())
			s := begin(b, home, loopback)()
			s.link = api.SignInLink(s.url, link.Value)
			owner = s.owner(b)
			applyShop(b, owner, func(http.ResponseWriter, *http.Request) {})
			for _, row := range []struct {
				name string
				api.Filter
			}{
				{"latest", api.Filter{}}, {"paged", api.Filter{Before: "c500"}}, {"since", api.Filter{Since: time.Now().Add(time.Hour)}},
				{"run", api.Filter{Run: "r3"}}, {"inbox", api.Filter{State: api.Waiting, For: api.Me}}, {"own-inbox", api.Filter{State: api.Waiting, Caller: "p1"}},
				{"tool", api.Filter{Tool: "app3.tool-3"}}, {"integration", api.Filter{Tool: "app3"}}, {"approved", api.Filter{Decision: api.Approved}},
				{"no-tool", api.Filter{Tool: "*nothing*"}}, {"no-state", api.Filter{State: api.Unknown}}, {"no-sending", api.Filter{State: api.Sending}},
				{"no-decision", api.Filter{Decision: api.Edited}}, {"no-caller", api.Filter{Caller: "nobody"}},
			} {
				row.Limit = 100
				timed(b, row.name, func() error { return only(owner.Calls(ctx, row.Filter)) })
			}
			n := int64(0)
			timed(b, "read", func() error { return only(owner.Call(ctx, order("look", 1))) })
			timed(b, "hold-and-approve", func() error {
				n++
				held, err := owner.Call(ctx, order("refund", n))
				if err != nil {
					return err
				}
				return only(owner.Approve(ctx, held.ID, api.Approval{}))
			})
			timed(b, "apply-and-remove", func() error {
				testkit.Must(b, only(owner.Apply(ctx, madeUp("brief", 10, "https://brief.example", ""))))
				return only(owner.RemoveIntegration(ctx, "brief"))
			})
			timed(b, "start", func() error { return begin(b, home, loopback)().stop() })
			timePages(b, s, owner, "", "journal", "runs", "runs/r3", "changes")
		})
	}
}
