package server_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

const nextKey = "the key that comes next"

// rekey changes the tests' key, at a time when every lease has run out.
func rekey(ctx context.Context, db *store.Store, folder string) (*vault.Rekeyed, error) {
	old := vault.New("a key for tests alone", filepath.Join(folder, "key"))
	return old.Rekey(ctx, db, nextKey, time.Now().AddDate(10, 0, 0))
}

// checkRekey changes the key of whatever a test has left in its workspace, and undoes that. So the first
// test that seals something in a new column fails until a change of key knows of it.
func checkRekey(t testing.TB, db *store.Store) {
	ctx := context.Background()
	_, isTest := t.(*testing.T)
	onPostgres := os.Getenv("SPOTLIGHT_TEST_POSTGRES") != "" // It has the same columns, and would take far longer.
	if !isTest || onPostgres || t.Failed() || db.CheckVersion(ctx) != nil {
		return
	}
	folder := must(os.MkdirTemp("", "spotlight-test-"))(t)
	defer func() { _ = os.RemoveAll(folder) }()
	undo := errors.New("undo")
	err := db.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		if _, err := rekey(ctx, tx, folder); err != nil {
			return err
		}
		return undo
	})
	if !errors.Is(err, undo) && !errors.Is(err, store.ErrKeyChanged) {
		t.Errorf("see sealedColumns in the store: %v", err)
	}
}

func TestEveryReleasedDatabaseTakesANewKey(t *testing.T) {
	t.Parallel()
	for _, file := range must(filepath.Glob("testdata/*.db"))(t) {
		ctx, home, sent := t.Context(), t.TempDir(), ""
		testkit.Must(t, os.WriteFile(filepath.Join(home, "spotlight.db"), must(os.ReadFile(file))(t), 0o600))
		_, c := openOffline(t, home, func(request string) { sent += request })
		testkit.Equal(t, must(rekey(ctx, c.Store, home))(t).Unreadable, 0)

		c.Vault = vault.New(nextKey, "")
		testkit.Must(t, server.Unlock(ctx, c))
		client := apiclient.InProcess(server.New(c))
		must(client.Approve(ctx, must(client.Calls(ctx, api.Filter{}))(t)[0].ID, api.Approval{}))(t)
		testkit.Equal(t, sent, "POST https://bank.example/payments/2 Bearer s3cr3t")
		if name := filepath.Base(file); name != "v1.db" && name != "v3.db" {
			useWhatVersion8Added(t, client, c, &sent)
		}
	}
}

func TestRekeyRefusesASealedColumnThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	ctx, home := t.Context(), t.TempDir()
	client, c := openOffline(t, home, func(string) {})
	must(client.Apply(ctx, applyBank("https://bank.example", "")))(t)
	testkit.Must(t, c.Store.PutUncut(ctx, api.DefaultTeam, "bank", must(c.Vault.Seal([]byte("new"), "uncut"))(t)))
	_, err := rekey(ctx, c.Store, home)
	testkit.Holds(t, fmt.Sprint(err), "integrations.uncut holds a sealed value")
	testkit.Must(t, c.Vault.CheckCurrent(ctx, c.Store))
	testkit.Must(t, c.Store.PutUncut(ctx, api.DefaultTeam, "bank", nil))
}
