package workspace_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// must fails the test on an error, and otherwise gives the value.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		testkit.Must(t, err)
		return value
	}
}

// postgresTool runs one of PostgreSQL's own programs on the tests' database.
func postgresTool(t *testing.T, name string, args ...string) {
	args = append(args, "--dbname", os.Getenv("SPOTLIGHT_TEST_POSTGRES"))
	if out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", name, err, out)
	}
}

// backUp takes a backup as the manual says. It returns what replaces the workspace with that, once it is stopped.
func backUp(t *testing.T, settings workspace.Settings) (restore func() *server.Restored) {
	file := filepath.Join(t.TempDir(), "backup")
	database := testkit.Postgres(t, settings.Home)
	if database == "" {
		testkit.Must(t, settings.Backup(t.Context(), file))
		return func() *server.Restored {
			testkit.Must(t, os.Remove(filepath.Join(settings.Home, "spotlight.db")))
			return must(settings.Restore(t.Context(), workspace.Restore{File: file}))(t)
		}
	}
	schema := must(url.Parse(database))(t).Query().Get("search_path")
	postgresTool(t, "pg_dump", "--format", "custom", "--schema", schema, "--file", file)
	return func() *server.Restored {
		postgresTool(t, "psql", "--command", "DROP SCHEMA "+schema+" CASCADE")
		postgresTool(t, "pg_restore", "--single-transaction", file)
		return must(settings.Restore(t.Context(), workspace.Restore{Database: database}))(t)
	}
}

func TestABackupUnderLoadRepeatsNoWriteAndRevivesNoToken(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	settings := workspace.Settings{Home: t.TempDir(), Key: testKey}
	first := beginAs(t, settings, loopback)()
	owner := first.owner(t)
	p := &pair{T: t, got: map[string]int{}}
	arrived, release := make(chan struct{}), make(chan struct{})
	applyShop(t, owner, func(_ http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.got[r.Method+" "+filepath.Base(r.URL.Path)]++
		p.mu.Unlock()
		if strings.HasSuffix(r.URL.Path, "/-2") {
			close(arrived)
			select {
			case <-release:
			case <-ctx.Done(): // The test has failed.
			}
		}
	})
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	hook := api.NewHook{Watch: api.Watch{On: api.ToolUsed}, URL: down.URL, Secret: "whsec_" + strings.Repeat("abcd", 8)}
	must(owner.PutHook(ctx, "audit", hook, true))(t)
	token := must(owner.CreateToken(ctx, api.NewToken{Scopes: api.Scopes()}))(t)
	link := must(owner.Link(ctx, api.Owner))(t)
	run := must(owner.StartRun(ctx, api.NewRun{Tools: []string{"shop.look"}}))(t)
	waited := must(owner.Call(ctx, order("refund", -1)))(t)
	inFlight := must(owner.Call(ctx, order("refund", -2)))(t)

	var workers sync.WaitGroup
	workers.Go(func() { _, _ = owner.Approve(ctx, inFlight.ID, api.Approval{}) })
	<-arrived
	load, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	var orders atomic.Int64
	told := make(chan string, 100_000)
	for range 4 {
		workers.Go(func() { work(load, owner, &orders, func(id string) { told <- id }) })
	}
	var before []string
	for range 5 * *rounds {
		before = append(before, <-told)
	}
	restore := backUp(t, settings)

	close(release)
	testkit.Equal(t, must(owner.Approve(ctx, waited.ID, api.Approval{}))(t).State, api.Done)
	testkit.Must(t, owner.RevokeToken(ctx, token.ID))
	stopLoad()
	workers.Wait()
	testkit.Must(t, first.stop())
	restored := restore()

	second := beginAs(t, settings, loopback)()
	testkit.Equal(t, second.link, "")
	stranger := must(apiclient.Remote(second.url, ""))(t)
	for _, ended := range []string{token.Value, run.Token} {
		_, err := stranger.WithToken(ended).Call(ctx, order("look", -3))
		testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
	}
	_, err := stranger.Redeem(ctx, link.Value)
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
	owner = stranger.WithToken(must(stranger.Redeem(ctx, restored.Link))(t).Value)

	testkit.Equal(t, fmt.Sprint(restored.Tokens, restored.Runs, restored.Events > 0), "3 1 true")
	testkit.Equal(t, must(owner.Hook(ctx, "audit"))(t).Delivery.Pending, 0)
	testkit.Equal(t, must(owner.Runs(ctx, api.RunFilter{}))(t)[0].EndedAt.IsZero(), false)
	testkit.Equal(t, must(owner.Changes(ctx, 0, 1))(t)[0].Action, api.Restored)
	for _, id := range []string{waited.ID, inFlight.ID} {
		testkit.Equal(t, must(owner.Await(ctx, id, 0))(t).State, api.Unknown)
	}
	for _, id := range before {
		must(owner.Await(ctx, id, 0))(t)
	}
	calls := must(owner.Calls(ctx, api.Filter{Tool: "shop.refund", Limit: api.LargestPage}))(t)
	for _, call := range calls {
		_, err := owner.Approve(ctx, call.ID, api.Approval{})
		testkit.Equal(t, api.CodeOf(err), api.Conflict)
		var inputs struct{ ID string }
		testkit.Must(t, json.Unmarshal(call.Inputs, &inputs))
		if sent := p.times("POST " + inputs.ID); sent > 1 || call.State == api.Done && sent == 0 {
			t.Errorf("the order %s is %s, and was refunded %d times", inputs.ID, call.State, sent)
		}
	}
	t.Logf("the backup had %d writes, and %d calls became unknown", len(calls), restored.Calls)

	// An agent that asks again must not get its approval without a warning.
	again := must(owner.Call(ctx, order("refund", -1)))(t)
	if repeats := must(owner.Await(ctx, again.ID, 0))(t).Repeats; repeats == nil || repeats.ID != waited.ID {
		t.Errorf("the same call again repeats %+v", repeats)
	}
}
