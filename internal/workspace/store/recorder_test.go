package store

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// clearText stands in for the vault.
type clearText struct{}

func (clearText) AppendSealed(dst, plain []byte, _ ...string) ([]byte, error) {
	return append(dst, plain...), nil
}

func (clearText) AppendOpened(dst, sealed []byte, _ ...string) ([]byte, error) {
	return append(dst, sealed...), nil
}

func (clearText) Header() ([]byte, error) { return []byte("{"), nil }

func openIn(t *testing.T, dir string) (db *Store) {
	t.Helper()
	var err error
	if url := testkit.Postgres(t, dir); url != "" {
		db, err = OpenPostgres(t.Context(), url)
	} else {
		db, err = Open(t.Context(), filepath.Join(dir, "spotlight.db"))
	}
	testkit.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db.SealedBy(clearText{})
}

func beginRead(t *testing.T, db *Store, n int) *Call {
	t.Helper()
	read := &Call{Team: api.DefaultTeam, OnlyReads: true}
	read.Call = api.Call{ID: strconv.Itoa(n), State: api.Sending, CreatedAt: time.Now()}
	testkit.Must(t, db.Record(t.Context(), read, nil))
	return read
}

func TestNoOutcomeIsLostAtClosing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db := openIn(t, dir)
	var reads []*Call
	for n := range 2*stepsPerCommit + 1 {
		reads = append(reads, beginRead(t, db, n))
	}
	for _, read := range reads {
		read.State = api.Failed
		read.Status = 404
		read.Problem = "there is none"
		db.RecordSoon(read)
	}
	testkit.Must(t, db.Close())

	stored, err := openIn(t, dir).Calls(t.Context(), api.DefaultTeam, api.Filter{State: api.Failed})
	testkit.Must(t, err)
	testkit.Equal(t, len(stored), len(reads))
	testkit.Equal(t, stored[0].Status, 404)
	testkit.Equal(t, stored[0].Problem, "there is none")
}

// Reads and writes share connections, and only a read's commit may skip the disk.
func TestATransactionWaitsForTheDiskAfterReadsThatDidNot(t *testing.T) {
	t.Parallel()
	db := openIn(t, t.TempDir())
	query, want := `PRAGMA synchronous`, "2"
	if db.postgres {
		query, want = `SHOW synchronous_commit`, "on"
	}
	for n := range 2 * commitsBeforeOwnConn {
		beginRead(t, db, n)
		testkit.Must(t, db.Atomically(t.Context(), api.DefaultTeam, func(tx *Store) error {
			setting, err := tx.queryStrings(t.Context(), query)
			testkit.Equal(t, setting[0], want)
			return err
		}))
	}
}

func TestATeamsTransactionCannotLockAnotherTeam(t *testing.T) {
	t.Parallel()
	db := openIn(t, t.TempDir())
	lockNorth := func(tx *Store) error { return tx.Lock(t.Context(), "north") }
	testkit.Must(t, db.Atomically(t.Context(), api.AllTeams, lockNorth))
	testkit.Equal(t, db.Atomically(t.Context(), api.DefaultTeam, lockNorth) != nil, true)
}
