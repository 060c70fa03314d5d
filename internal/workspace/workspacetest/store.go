package workspacetest

import (
	"path/filepath"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// NewStore returns an empty database that closes with the test, and the vault that seals it.
func NewStore(t testing.TB) (*store.Store, *vault.Vault) {
	t.Helper()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spotlight.db"))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, db.Close()) })
	keys := vault.New("a key for tests alone", "")
	return db.SealedBy(keys), keys
}
