package workspace_test

import (
	"database/sql"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func answerNothing(http.ResponseWriter, *http.Request) {}

func makeCall(t *testing.T, client *apiclient.Client, tool string, id int64) string {
	t.Helper()
	call, err := client.Call(t.Context(), order(tool, id))
	testkit.Must(t, err)
	return call.ID
}

// behindItsBack runs a statement on a workspace's database, as another program would.
func behindItsBack(t *testing.T, home, database, statement string) {
	t.Helper()
	driver, source := "pgx", database
	if database == "" {
		driver, source = "sqlite", filepath.Join(home, "spotlight.db")+"?_pragma=busy_timeout(30000)"
	}
	db, err := sql.Open(driver, source)
	testkit.Must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	testkit.Must(t, errors.Join(err, db.Close()))
}

const newerMigration = `INSERT INTO migrations (version) VALUES (9999)`

func TestAnOpenWorkspaceSendsNothingAfterANewerReleaseHasMigrated(t *testing.T) {
	t.Parallel()
	home, ctx := t.TempDir(), t.Context()
	owner, done, err := workspace.Settings{Home: home}.Connect(ctx)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, done()) }()
	var sent atomic.Int64
	applyShop(t, owner, func(http.ResponseWriter, *http.Request) { sent.Add(1) })
	for range 10 { // enough for its look-ups to be kept
		makeCall(t, owner, "look", 1)
	}
	held := makeCall(t, owner, "refund", 1)

	behindItsBack(t, home, "", newerMigration)
	_, reading := owner.Call(ctx, order("look", 1))
	_, holding := owner.Call(ctx, order("refund", 2))
	_, approving := owner.Approve(ctx, held, api.Approval{})
	_, dismissing := owner.Dismiss(ctx, held, api.Dismissal{})
	_, configuring := owner.PutTeam(ctx, api.Team{Key: "sales"}, true)
	for _, err := range []error{reading, holding, approving, dismissing, configuring} {
		testkit.Says(t, err, "a newer release", "9999", "upgrade Spotlight")
		testkit.Equal(t, api.CodeOf(err), api.Unavailable)
	}
	testkit.Equal(t, sent.Load(), 10)
}

func TestAServerFinishesItsWritesAndMakesWayForANewerRelease(t *testing.T) {
	t.Parallel()
	home, ctx := t.TempDir(), t.Context()
	ready, ended := make(chan served, 1), make(chan error, 1)
	service := loopback
	service.Listen, service.Database, service.Log = "127.0.0.1:0", testkit.Postgres(t, home), slog.New(slog.DiscardHandler)
	service.Ready = func(url, link string) { ready <- served{url: url, link: link} }
	go func() { ended <- workspace.Settings{Home: home, Key: "a key for tests alone"}.Serve(ctx, service) }()
	owner := (<-ready).owner(t)
	applyShop(t, owner, func(http.ResponseWriter, *http.Request) { behindItsBack(t, home, service.Database, newerMigration) })
	first, second := makeCall(t, owner, "refund", 1), makeCall(t, owner, "refund", 2)

	call, err := owner.Approve(ctx, first, api.Approval{})
	testkit.Must(t, err)
	testkit.Equal(t, call.State, api.Done)
	if _, err := owner.Approve(ctx, second, api.Approval{}); err == nil {
		t.Error("a call was approved after the migration")
	}
	testkit.Equal(t, errors.Is(<-ended, store.ErrNewer), true)
}

func TestAServerWhoseFileIsMovedApprovesNothingAndStops(t *testing.T) {
	t.Parallel()
	home, ctx := t.TempDir(), t.Context()
	ready, ended := make(chan served, 1), make(chan error, 1)
	service := loopback
	service.Listen, service.Log = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	service.Ready = func(url, link string) { ready <- served{url: url, link: link} }
	go func() { ended <- workspace.Settings{Home: home, Key: testKey}.Serve(ctx, service) }()
	owner := (<-ready).owner(t)
	applyShop(t, owner, func(http.ResponseWriter, *http.Request) { t.Error("a write was sent") })
	waiting := makeCall(t, owner, "refund", 1)

	if err := os.Rename(filepath.Join(home, "spotlight.db"), filepath.Join(home, "old.db")); err != nil {
		t.Skipf("this system does not move a file that is open: %v", err)
	}
	if _, err := owner.Approve(ctx, waiting, api.Approval{}); err == nil {
		t.Error("a call was approved after the move")
	}
	testkit.Equal(t, errors.Is(<-ended, store.ErrReplaced), true)
}

func TestAdministeringMakesNoWorkspaceInAWrongFolder(t *testing.T) {
	t.Parallel()
	settings := workspace.Settings{Home: t.TempDir(), Key: testKey}
	_, _, err := settings.Administer(t.Context(), "", api.Owner)
	testkit.Says(t, err, "holds no workspace")
}

func TestPruningSparesRepeatsLiveRunsAndHooksEvents(t *testing.T) {
	t.Parallel()
	owner, ctx := begin(t, t.TempDir(), loopback)().owner(t), t.Context()
	applyShop(t, owner, answerNothing)
	prune := func(want api.Pruned) {
		t.Helper()
		pruned, err := owner.Prune(ctx, api.Pruning{Before: time.Now()})
		testkit.Must(t, err)
		testkit.Equal(t, *pruned, want)
	}
	makeCall(t, owner, "look", 1)
	approved := makeCall(t, owner, "refund", 1)
	_, err := owner.Approve(ctx, approved, api.Approval{})
	testkit.Must(t, err)
	run, err := owner.StartRun(ctx, api.NewRun{Tools: []string{"shop.look"}})
	testkit.Must(t, err)
	makeCall(t, owner.WithToken(run.Token), "look", 2)
	prune(api.Pruned{Calls: 1})

	again, err := owner.Await(ctx, makeCall(t, owner, "refund", 1), 0)
	testkit.Must(t, err)
	testkit.Equal(t, again.Repeats.ID, approved)
	testkit.Must(t, owner.EndRun(ctx, run.ID))
	prune(api.Pruned{Calls: 1, Runs: 1})

	addFailingHook(t, owner)
	makeCall(t, owner, "look", 3)
	prune(api.Pruned{})

	changes, err := owner.Changes(ctx, 0, 10)
	testkit.Must(t, err)
	changes = slices.DeleteFunc(changes, func(c api.Change) bool { return c.Kind != "journal" })
	testkit.Equal(t, len(changes), 2)
	testkit.Equal(t, changes[0].By, api.Owner)
}

func addFailingHook(t *testing.T, owner *apiclient.Client) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(receiver.Close)
	hook := api.NewHook{Watch: api.Watch{On: api.ToolUsed}, URL: receiver.URL, Secret: "whsec_" + strings.Repeat("A", 32)}
	_, err := owner.PutHook(t.Context(), "audit", hook, true)
	testkit.Must(t, err)
}

func TestKeepPrunesByItselfAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	service := loopback
	service.Keep = time.Millisecond
	owner, ctx := begin(t, t.TempDir(), service)().owner(t), t.Context()
	applyShop(t, owner, answerNothing)
	held := makeCall(t, owner, "refund", 1)
	for range 2 {
		read := makeCall(t, owner, "look", 1)
		var err error
		for deadline := time.Now().Add(30 * time.Second); err == nil && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
			_, err = owner.Await(ctx, read, 0)
		}
		testkit.Equal(t, api.CodeOf(err), api.NotFound)
	}
	_, err := owner.Await(ctx, held, 0)
	testkit.Must(t, err)
	changes, err := owner.Changes(ctx, 0, 10)
	testkit.Must(t, err)
	testkit.Holds(t, changes[0].Details.Note, "more than 1ms ago")
	testkit.Equal(t, changes[1].Kind, "integration")
}

// failedHead returns a statement that marks every integration's last listing as failed.
func failedHead(database string) string {
	const head = `'{"name": "shop", "described": {"problem": "it is down"}}'`
	if database == "" {
		return `UPDATE integrations SET head = CAST(` + head + ` AS BLOB)`
	}
	return `UPDATE integrations SET head = ` + head
}

func TestMetricsCountCallsAndBacklogsAndNameNoOne(t *testing.T) {
	t.Parallel()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	testkit.Must(t, free.Close())
	service := loopback
	service.MetricsListen = free.Addr().String()
	home, ctx := t.TempDir(), t.Context()
	owner := begin(t, home, service)().owner(t)
	applyShop(t, owner, answerNothing)
	makeCall(t, owner, "look", 1)
	addFailingHook(t, owner)
	makeCall(t, owner, "look", 2)
	_, err = owner.Approve(ctx, makeCall(t, owner, "refund", 1), api.Approval{})
	testkit.Must(t, err)
	_, err = owner.Dismiss(ctx, makeCall(t, owner, "refund", 2), api.Dismissal{})
	testkit.Must(t, err)
	makeCall(t, owner, "refund", 3)
	_, err = owner.Call(ctx, api.NewCall{Tool: "shop.look"})
	testkit.Equal(t, api.CodeOf(err), api.InvalidInput)
	run, err := owner.StartRun(ctx, api.NewRun{Tools: []string{"shop.look"}})
	testkit.Must(t, err)
	_, err = owner.WithToken(run.Token).Call(ctx, api.NewCall{Tool: "invented.tool"})
	testkit.Says(t, err, "invented.tool")
	database := testkit.Postgres(t, home)
	behindItsBack(t, home, database, `INSERT INTO connections VALUES ('default', 'shop', 'owner', 'owner', '', 'owner', 0, 'c', 0, 0, 'it was revoked', '', '')`)
	behindItsBack(t, home, database, `INSERT INTO listings (team, integration, tried_at, lease, lease_until) VALUES ('default', 'shop', 0, '', 0)`)
	behindItsBack(t, home, database, failedHead(database))

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+service.MetricsListen+"/metrics", nil)
	testkit.Must(t, err)
	response, err := http.DefaultClient.Do(request)
	testkit.Must(t, err)
	page, err := io.ReadAll(response.Body)
	testkit.Must(t, errors.Join(err, response.Body.Close()))
	const shop = `{team="default",integration="shop"`
	testkit.Holds(t, string(page),
		"spotlight_calls_total"+shop+`,outcome="done"} 3`+"\n",
		"spotlight_calls_total"+shop+`,outcome="dismissed"} 1`+"\n",
		"spotlight_calls_total"+shop+`,outcome="refused"} 1`+"\n",
		"spotlight_calls_total"+shop+`,outcome="failed"} 0`+"\n",
		`spotlight_calls_total{team="default",integration="(none)",outcome="refused"} 1`+"\n",
		"spotlight_call_duration_seconds_bucket"+shop+`,le="+Inf"} 3`+"\n",
		`spotlight_waiting_calls{team="default"} 1`+"\n",
		`spotlight_oldest_waiting_call_age_seconds{team="default"} `,
		`spotlight_hook_pending_events{team="default",hook="audit"} 2`+"\n",
		"spotlight_listing_failed"+shop+"} 1\n",
		"spotlight_lapsed_connections"+shop+"} 1\n",
		"spotlight_database_up 1\n")
	testkit.Lacks(t, string(page), "invented", "owner", run.ID, `age_seconds{team="default"} 0`+"\n")
}
