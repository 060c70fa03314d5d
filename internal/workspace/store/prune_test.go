package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// endedAgo returns a call that needed no approval, and ended some hours before noon.
func endedAgo(id string, hours time.Duration) *store.Call {
	at := noon.Add(-hours * time.Hour)
	return &store.Call{Team: team, Digest: id, Call: api.Call{
		ID: id, State: api.Done, Decision: api.Allowed, CreatedAt: at, EndedAt: at,
	}}
}

// untilAnHourAgo prunes what ended over an hour before noon.
func untilAnHourAgo() store.Pruning {
	return store.Pruning{Team: team, Before: noon.Add(-time.Hour), DecidedBefore: noon.Add(-24 * time.Hour), Now: noon}
}

func TestPruningSparesWhatIsStillNeeded(t *testing.T) {
	db, ctx := open(t), t.Context()
	testkit.Must(t, db.PutTeam(ctx, api.Team{Key: "other"}))
	for id, change := range map[string]func(*store.Call){
		"gone: a read":          func(*store.Call) {},
		"gone: approved":        func(c *store.Call) { c.Decision, c.DecidedAt = api.Approved, c.CreatedAt },
		"gone: of an ended run": func(c *store.Call) { c.Run = "ended" },
		"gone: refused today":   func(c *store.Call) { c.Decision, c.EndedAt = api.Refused, noon.Add(-2*time.Hour) },
		"waits":                 func(c *store.Call) { c.State, c.EndedAt, c.Run = api.Waiting, time.Time{}, "held" },
		"of a run that waits":   func(c *store.Call) { c.Run = "held" },
		"being sent":            func(c *store.Call) { c.State, c.EndedAt = api.Sending, time.Time{} },
		"ended since":           func(c *store.Call) { c.EndedAt = noon },
		"approved today":        func(c *store.Call) { c.Decision, c.DecidedAt = api.Approved, noon.Add(-2*time.Hour) },
		"unknown today":         func(c *store.Call) { c.State, c.EndedAt = api.Unknown, noon.Add(-2*time.Hour) },
		"of another team":       func(c *store.Call) { c.Team = "other" },
	} {
		call := endedAgo(id, 100)
		change(call)
		testkit.Must(t, db.AddCall(ctx, call))
	}

	pruning, announced := untilAnHourAgo(), 0
	pruning.Announce = func(*store.Store) error { announced++; return nil }
	for _, want := range []int{4, 0} {
		removed, _, err := db.Prune(ctx, pruning)
		testkit.Must(t, err)
		testkit.Equal(t, removed, want)
	}
	testkit.Equal(t, announced, 1)
	left := slices.Concat(must(db.Calls(ctx, team, api.Filter{}))(t), must(db.Calls(ctx, "other", api.Filter{}))(t))
	testkit.Equal(t, len(left), 7)
	for _, call := range left {
		testkit.Lacks(t, call.ID, "gone")
	}
	testkit.Must(t, db.Shrink(ctx, 400))
}

func TestPruningGivesTheSpaceBack(t *testing.T) {
	for name, statement := range map[string]string{
		"a new database":               `SELECT 1`,
		"one that an old release made": `PRAGMA auto_vacuum = NONE; VACUUM`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, file := t.Context(), filepath.Join(t.TempDir(), "spotlight.db")
			db := must(store.Open(ctx, file))(t).SealedBy(vault.New("a key for tests alone", ""))
			defer func() { testkit.Must(t, db.Close()) }()
			testkit.Equal(t, inSQLite(t, file, `PRAGMA auto_vacuum`), "2")
			inSQLite(t, file, statement)
			answer := store.Detail{Inputs: fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), 40_000))}
			testkit.Must(t, db.Atomically(ctx, team, func(tx *store.Store) error {
				for i := range 150 {
					call := endedAgo(fmt.Sprint(i), time.Duration(i))
					testkit.Must(t, tx.AddCall(ctx, call))
					testkit.Must(t, tx.PutDetail(ctx, call, answer))
				}
				return nil
			}))

			removed, _, err := db.Prune(ctx, untilAnHourAgo())
			testkit.Must(t, err)
			testkit.Equal(t, removed, 148)
			testkit.Must(t, db.Shrink(ctx, removed))
			if size := must(os.Stat(file))(t).Size() + must(os.Stat(file+"-wal"))(t).Size(); size > 600_000 {
				t.Errorf("6 MB of calls left %d bytes", size)
			}
			testkit.Equal(t, inSQLite(t, file, `PRAGMA auto_vacuum`), "2")
			kept := must(db.Detail(ctx, endedAgo("1", 1)))(t)
			testkit.Equal(t, strings.Count(string(kept.Inputs), "x"), 40_000)
		})
	}
}

// inSQLite runs statements as another program would, and returns the first value that they give, if any.
func inSQLite(t *testing.T, file, statements string) (value string) {
	db := must(sql.Open("sqlite", file))(t)
	defer func() { testkit.Must(t, db.Close()) }()
	if err := db.QueryRowContext(t.Context(), statements).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		testkit.Must(t, err)
	}
	return value
}
