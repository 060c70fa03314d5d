package workspace_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// rekeyInChild changes the key in a process of its own, kills that after a time, and returns how long it ran.
func rekeyInChild(t *testing.T, settings workspace.Settings, key string, killAfter time.Duration) time.Duration {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "REKEY_TO="+key, "SPOTLIGHT_HOME="+settings.Home, "SPOTLIGHT_KEY="+settings.Key)
	out := bufio.NewReader(must(child.StdoutPipe())(t))
	testkit.Must(t, child.Start())
	testkit.Equal(t, must(out.ReadString('\n'))(t), "begun\n")
	start := time.Now()
	defer time.AfterFunc(killAfter, func() { _ = child.Process.Kill() }).Stop()
	outcome, _ := out.ReadString('\n') // There is none after a kill.
	took := time.Since(start)
	_ = child.Wait()
	if outcome != "" && outcome != "<nil>\n" {
		t.Fatal(outcome)
	}
	return took
}

// keyInForce does what an operator whose key is in the environment is told to, when the old one no longer serves.
func keyInForce(t *testing.T, settings workspace.Settings) string {
	db := must(store.OpenPostgres(t.Context(), testkit.Postgres(t, settings.Home)))(t)
	defer func() { testkit.Must(t, db.Close()) }()
	// This waits for a killed process's transaction to end.
	testkit.Must(t, db.Atomically(t.Context(), api.AllTeams, func(*store.Store) error { return nil }))
	keys := vault.New(settings.Key, filepath.Join(settings.Home, "key"))
	err := keys.CheckKey(t.Context(), db, must(db.Sealing(t.Context()))(t))
	if err == nil {
		return settings.Key
	}
	testkit.Holds(t, err.Error(), "set SPOTLIGHT_KEY to the new one")
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(settings.Home, "key.new")))(t)))
}

func TestKillsDuringRekeyLoseNothing(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	if key := os.Getenv("REKEY_TO"); key != "" {
		settings := workspace.FromEnvironment()
		database := testkit.Postgres(t, settings.Home)
		fmt.Println("begun")
		_, err := settings.Rekey(ctx, database, key)
		fmt.Println(err)
		return
	}
	settings := workspace.Settings{Home: t.TempDir()}
	if testkit.Postgres(t, settings.Home) != "" {
		settings.Key = testKey
	}
	s := beginAs(t, settings, loopback)()
	token := must(s.owner(t).CreateToken(ctx, api.NewToken{Scopes: api.Scopes()}))(t).Value
	owner := must(apiclient.Remote(s.url, token))(t)
	var refunds atomic.Int64
	applyShop(t, owner, func(w http.ResponseWriter, r *http.Request) {
		refunds.Add(1)
		_, _ = fmt.Fprint(w, strings.Repeat(r.URL.Path, 2000))
	})
	secret := api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "shop.example"}}}
	must(owner.SetSecret(ctx, "KEY", secret))(t)
	var waiting []string
	for i := range int64(*rounds) {
		must(owner.Approve(ctx, must(owner.Call(ctx, order("refund", i)))(t).ID, api.Approval{}))(t)
		waiting = append(waiting, must(owner.Call(ctx, order("refund", i)))(t).ID)
	}
	contents := func() string {
		all := must(api.Marshal(must(owner.Secrets(ctx))(t)))(t)
		for _, call := range must(owner.Calls(ctx, api.Filter{}))(t) {
			all = append(all, must(api.Marshal(must(owner.Await(ctx, call.ID, 0))(t)))(t)...)
		}
		return string(all)
	}
	want := contents()
	testkit.Holds(t, want, `"repeats"`, `"revision"`)

	random := rand.New(rand.NewPCG(1, 2))
	var whole time.Duration
	changed := 0
	for round := range *rounds + 1 {
		testkit.Must(t, s.stop())
		key := fmt.Sprintf("the key of round %d", round)
		if round == 0 {
			whole = rekeyInChild(t, settings, key, time.Minute)
		} else {
			rekeyInChild(t, settings, key, time.Duration(random.Int64N(int64(whole))))
		}
		if settings.Key != "" {
			settings.Key = keyInForce(t, settings)
		}
		s = beginAs(t, settings, loopback)()
		owner = must(apiclient.Remote(s.url, token))(t)
		if contents() != want {
			t.Fatalf("round %d changed the workspace", round)
		}
		inFile, _ := os.ReadFile(filepath.Join(settings.Home, "key"))
		if round > 0 && (settings.Key == key || string(inFile) == key+"\n") {
			changed++
		}
	}
	t.Logf("%d of %d kills came after the commit", changed, *rounds)
	testkit.Equal(t, must(owner.Call(ctx, order("refund", 0)))(t).ID, waiting[0])
	for _, id := range waiting {
		testkit.Equal(t, must(owner.Approve(ctx, id, api.Approval{}))(t).State, api.Done)
	}
	testkit.Equal(t, refunds.Load(), int64(2**rounds))
}

const nextKey = "the key that comes next"

func TestAServerWithTheOldKeyStoresNothingUnderIt(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	settings := workspace.Settings{Home: t.TempDir(), Key: testKey}
	database := testkit.Postgres(t, settings.Home)
	service := workspace.Service{Listen: "127.0.0.1:0", Database: database, Log: slog.New(slog.DiscardHandler)}
	ready, ended := make(chan struct{}), make(chan error, 1)
	service.Ready = func(string, string) { close(ready) }
	serving, stop := context.WithCancel(ctx)
	defer stop()
	go func() { ended <- settings.Serve(serving, service) }()
	<-ready
	_, err := settings.Rekey(ctx, database, nextKey)
	if database == "" {
		testkit.Holds(t, fmt.Sprint(err), "another process has the workspace open")
		stop()
		testkit.Must(t, <-ended)
		return
	}
	testkit.Must(t, err)
	db := must(store.OpenPostgres(ctx, database))(t).SealedBy(vault.New(testKey, ""))
	defer func() { testkit.Must(t, db.Close()) }()
	err = db.Record(ctx, &store.Call{Team: api.DefaultTeam, OnlyReads: true, Call: api.Call{ID: "late"}}, nil)
	testkit.Equal(t, errors.Is(store.Outage(err), store.ErrKeyChanged), true)
	testkit.Equal(t, errors.Is(<-ended, store.ErrKeyChanged), true)
}

func TestRekeyLeavesNothingInTheFilesUnderTheOldKey(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	settings := workspace.Settings{Home: t.TempDir(), Key: testKey}
	owner, done, err := settings.Connect(ctx)
	testkit.Must(t, err)
	for _, name := range []string{"KEPT", "REMOVED"} {
		secret := api.NewSecret{Value: strings.Repeat("x", 9000), Bindings: []integration.Binding{{Host: "shop.example"}}}
		must(owner.SetSecret(ctx, name, secret))(t)
	}
	testkit.Must(t, done())
	db := must(store.Open(ctx, filepath.Join(settings.Home, "spotlight.db")))(t)
	secrets := must(db.EverySecret(ctx))(t)
	must(db.DropSecret(ctx, api.DefaultTeam, "REMOVED"))(t)
	testkit.Must(t, db.Close())
	traces := func() (found int) {
		for _, file := range must(filepath.Glob(filepath.Join(settings.Home, "*")))(t) {
			for _, secret := range secrets {
				found += bytes.Count(must(os.ReadFile(file))(t), secret.Sealed[len(secret.Sealed)-32:])
			}
		}
		return found
	}
	testkit.Equal(t, traces(), 2)
	must(settings.Rekey(ctx, "", nextKey))(t)
	testkit.Equal(t, traces(), 0)

	// The new key is kept until it is first given, since it may have come through a pipe and be nowhere else.
	_, _, err = settings.Connect(ctx)
	testkit.Holds(t, fmt.Sprint(err), "set SPOTLIGHT_KEY to the new one", "key.new")
	settings.Key = nextKey
	_, done, err = settings.Connect(ctx)
	testkit.Must(t, err)
	testkit.Must(t, done())
	testkit.Equal(t, len(must(filepath.Glob(filepath.Join(settings.Home, "key*")))(t)), 0)
}
