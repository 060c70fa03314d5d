package store

import (
	"errors"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// To void such a call takes its team's lock. If that came after the person's tokens, it would deadlock with a new run.
func TestAPersonsTeamsIncludeThoseWhereACallWaitsForTheirAccount(t *testing.T) {
	t.Parallel()
	db, ctx := openIn(t, t.TempDir()), t.Context()
	held := &Call{Team: api.DefaultTeam, Connection: "bea", Call: api.Call{ID: "1", State: api.Waiting}}
	testkit.Must(t, db.AddCall(ctx, held))
	testkit.Must(t, db.Atomically(ctx, api.AllTeams, func(tx *Store) error {
		err := tx.LockTeamsOf(ctx, "bea")
		testkit.Equal(t, tx.tx.locked[len(tx.tx.locked)-1], api.DefaultTeam)
		return err
	}))
}

// All of a team's reads wait for the commit that is under way, and none of their callers can interrupt it.
func TestACommitOfReadsGivesUpOnADatabaseThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	db, ctx := openIn(t, t.TempDir()), t.Context()
	if !db.postgres {
		t.Skip("SQLite gives up by itself")
	}
	read := &Call{Team: api.DefaultTeam, OnlyReads: true, Call: api.Call{ID: "stuck", State: api.Sending}}
	testkit.Must(t, db.Atomically(ctx, noTeam, func(tx *Store) error {
		testkit.Must(t, tx.exec(ctx, `LOCK TABLE calls`))
		recorded := make(chan error, 1)
		go func() { recorded <- db.Record(ctx, read, nil) }()
		select {
		case err := <-recorded:
			testkit.Equal(t, Outage(err), errUnreachable)
			return nil
		case <-time.After(2 * answerTimeout):
			return errors.New("the read still waits")
		}
	}))
	beginRead(t, db, 1)
}
