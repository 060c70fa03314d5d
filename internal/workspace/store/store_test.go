package store_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const team = api.DefaultTeam

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

// open returns an empty database, which is on PostgreSQL if the tests were given one.
func open(t *testing.T) *store.Store {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	var db *store.Store
	if url := testkit.Postgres(t, dir); url != "" {
		db = must(store.OpenPostgres(t.Context(), url))(t)
	} else {
		db = must(store.Open(t.Context(), filepath.Join(dir, "spotlight.db")))(t)
	}
	t.Cleanup(func() { testkit.Must(t, db.Close()) })
	return db.SealedBy(vault.New("a key for tests alone", ""))
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		testkit.Must(t, err)
		return value
	}
}

func addIntegration(t *testing.T, db *store.Store, id string) {
	t.Helper()
	testkit.Must(t, db.PutIntegration(t.Context(), team, &store.Integration{ID: id, AppliedAt: noon}, "", nil))
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	db := open(t)
	errStop := errors.New("stop")
	err := db.Atomically(t.Context(), team, func(tx *store.Store) error {
		addIntegration(t, tx, "bank") // This begins a transaction of its own, which joins the outer one.
		return errStop
	})
	testkit.Equal(t, errors.Is(err, errStop), true)
	_, err = db.Integration(t.Context(), team, "bank")
	testkit.Equal(t, errors.Is(err, store.ErrNotFound), true)
}

func TestOneWritesFaultSparesThoseThatShareItsCommit(t *testing.T) {
	db := open(t)
	errStop := errors.New("stop")
	var writes sync.WaitGroup
	for i := range 20 {
		writes.Go(func() {
			var want error
			if i%2 == 1 {
				want = errStop
			}
			call := &store.Call{Team: team, Call: api.Call{ID: fmt.Sprint(i), State: api.Done, CreatedAt: noon}}
			err := db.Record(t.Context(), call, func(ctx context.Context, tx *store.Store) error {
				return cmp.Or(tx.PutLine(ctx, team, &api.Line{Key: fmt.Sprint("line", i)}), want)
			})
			if !errors.Is(err, want) {
				t.Errorf("write %d: got %v, want %v", i, err, want)
			}
		})
	}
	writes.Wait()
	testkit.Equal(t, len(must(db.Lines(t.Context(), team))(t)), 10)
	testkit.Equal(t, len(must(db.Calls(t.Context(), team, api.Filter{}))(t)), 10)
}

func TestTextThatPostgresRefusesIsMerelyNotFound(t *testing.T) {
	_, err := open(t).Integration(t.Context(), team, "a\x00\xff")
	testkit.Equal(t, errors.Is(err, store.ErrNotFound), true)
}

func TestADamagedDatabaseIsNamedAsSuch(t *testing.T) {
	file := filepath.Join(t.TempDir(), "spotlight.db")
	testkit.Must(t, os.WriteFile(file, bytes.Repeat([]byte("noise"), 2000), 0o600))
	_, err := store.Open(t.Context(), file)
	testkit.Holds(t, fmt.Sprint(err), file, "damaged")
}

func TestAPlanWritesOnlyTheToolsThatDiffer(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	addIntegration(t, db, "bank")
	put := func(tools []toolspec.Tool) *store.ToolPlan {
		plan := must(db.PlanTools(ctx, team, "bank", must(store.ToolRows(tools))(t)))(t)
		testkit.Must(t, db.Atomically(ctx, team, func(tx *store.Store) error { return tx.PutTools(ctx, plan) }))
		return plan
	}
	// There are more of these than one query asks for.
	tools := make([]toolspec.Tool, 40)
	var names []string
	for i := range tools {
		name := fmt.Sprintf("tool-%02d", i)
		names = append(names, name)
		tools[i] = toolspec.Tool{Name: name, InputSchema: []byte("{}"), Approval: &toolspec.Approval{Because: "it writes"}}
	}
	testkit.Equal(t, put(tools).Added, 40)
	testkit.Equal(t, len(must(db.SomeOutlines(ctx, team, "bank", append(names, names[0], "absent")))(t)), 40)

	version := must(db.ToolsVersion(ctx, team))(t)
	testkit.Equal(t, put(tools).ChangesTools(), false)
	testkit.Equal(t, must(db.ToolsVersion(ctx, team))(t), version)

	tools[0].Approval = nil
	plan := put(tools[:3])
	testkit.Equal(t, fmt.Sprint(plan.ChangedNames, plan.Freed, plan.Removed), "[tool-00] [tool-00] 37")
	testkit.Equal(t, len(must(db.ToolNames(ctx, team, "bank"))(t)), 3)
	testkit.Equal(t, must(db.ToolsVersion(ctx, team))(t) == version, false)
}

func TestACallMovesOnlyFromTheStateThatWasSeen(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	call := &store.Call{Team: team, Call: api.Call{ID: "a", State: api.Waiting, Intent: "to pay", CreatedAt: noon}}
	testkit.Must(t, db.AddCall(ctx, call))
	call.State = api.Sending
	call.LeaseUntil = noon
	testkit.Equal(t, must(db.MoveCall(ctx, call, api.Waiting))(t), true)
	testkit.Equal(t, must(db.MoveCall(ctx, call, api.Waiting))(t), false)

	later := noon.Add(time.Second)
	testkit.Equal(t, len(must(db.Lapsed(ctx, team, later))(t)), 1)
	testkit.Must(t, db.RenewLease(ctx, team, "a", later))
	testkit.Equal(t, len(must(db.Lapsed(ctx, team, later))(t)), 0)

	testkit.Equal(t, must(db.Call(ctx, team, "a"))(t).Intent, "to pay")
	rekeyed := must(db.SealedBy(vault.New("another key for tests", "")).Call(ctx, team, "a"))(t)
	testkit.Equal(t, rekeyed.Intent, "")
	testkit.Holds(t, rekeyed.Problem, "another key")
	_, err := db.Call(ctx, "other", "a")
	testkit.Equal(t, errors.Is(err, store.ErrNotFound), true)
}

func TestTheJournalsFilters(t *testing.T) {
	db := open(t)
	for i, call := range []api.Call{
		{ID: "a", Tool: "bank.pay", State: api.Done, Decision: api.Approved, Caller: "ann"},
		{ID: "b", Tool: "bank.get_all", State: api.Done, Decision: api.Allowed, Caller: "bob", Run: "run1"},
		{ID: "c", Tool: "bank.get-all", State: api.Failed, Decision: api.Allowed, Caller: "ann"},
		{ID: "d", Tool: "shop.pay", State: api.Waiting, Caller: "ann"},
	} {
		call.CreatedAt = noon.Add(time.Duration(i) * time.Minute)
		testkit.Must(t, db.AddCall(t.Context(), &store.Call{Team: team, Call: call}))
	}
	for want, filter := range map[string]api.Filter{
		"dcba": {},
		"cba":  {Tool: "bank", Limit: 5},
		"da":   {Tool: "PAY"},
		"b":    {Tool: "get_*"},
		"d":    {State: api.Waiting},
		"c":    {State: api.Failed, Caller: "ann"},
		"a":    {Decision: api.Approved},
		"cb":   {Before: "d", Limit: 2},
		"dc":   {Since: noon.Add(2 * time.Minute)},
		"":     {Run: "run1", Caller: "ann"},
	} {
		got := ""
		for _, call := range must(db.Calls(t.Context(), team, filter))(t) {
			got += call.ID
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}

func TestRevokingReachesThroughARetiredToken(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	madeWith := ""
	for _, name := range []string{"ann", "bob", "cy"} {
		testkit.Must(t, db.PutPerson(ctx, &api.Person{Name: name, Team: team}))
		token := &api.Token{ID: name, Kind: api.APIToken, Team: team, Person: name, MadeWith: madeWith, CreatedAt: noon}
		testkit.Must(t, db.AddToken(ctx, token, "hash of "+name))
		madeWith = name
	}
	testkit.Must(t, db.RetireTokensOf(ctx, "bob", noon))
	testkit.Equal(t, must(db.TokenIsLive(ctx, "bob", noon))(t), false)
	testkit.Equal(t, must(db.TokenIsLive(ctx, "cy", noon))(t), true)

	testkit.Equal(t, len(must(db.RevokeToken(ctx, "ann", noon))(t)), 2)
	testkit.Equal(t, must(db.TokenIsLive(ctx, "cy", noon))(t), false)
}

func TestAListingHasOneHolderUntilAnApply(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	addIntegration(t, db, "acme")
	l := store.Listing{Team: team, Integration: "acme"}
	take := func(holder string, now time.Time) bool {
		return must(db.LeaseListing(ctx, l, holder, now, now, now.Add(time.Second)))(t)
	}
	testkit.Must(t, db.Follow(ctx, l, &store.ListingHistory{}, noon))
	testkit.Equal(t, take("first", noon), true)
	testkit.Equal(t, take("second", noon), false)
	testkit.Equal(t, must(db.RenewListingLease(ctx, l, "first", noon.Add(time.Hour)))(t), true)
	testkit.Equal(t, take("second", noon.Add(time.Minute)), false)

	testkit.Must(t, db.Follow(ctx, l, &store.ListingHistory{}, noon))
	testkit.Equal(t, must(db.RenewListingLease(ctx, l, "first", noon.Add(time.Hour)))(t), false)
	testkit.Equal(t, must(db.ReleaseListing(ctx, l, "first"))(t), false)
	testkit.Equal(t, take("second", noon), true)
}

func TestAGrantIsRenewedByOneAndQueuedWhenDropped(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	addIntegration(t, db, "acme")
	c := &store.Connection{
		Account:     store.Account{Team: team, Integration: "acme"},
		ID:          "grant",
		ConnectedAt: noon,
		Sealed:      []byte("old"),
	}
	testkit.Must(t, db.PutConnection(ctx, c))
	claim := func(now time.Time) bool { return must(db.ClaimRenewal(ctx, c, now, now.Add(time.Second)))(t) }
	testkit.Equal(t, claim(noon), true)
	testkit.Equal(t, must(db.ExtendRenewal(ctx, c, noon.Add(time.Hour)))(t), true)
	testkit.Equal(t, claim(noon.Add(time.Minute)), false)

	c.Sealed = []byte("new")
	testkit.Equal(t, must(db.Renewed(ctx, c))(t), true)
	// c was read before that renewal, so its refresh token has been used.
	testkit.Equal(t, must(db.ExtendRenewal(ctx, c, noon.Add(time.Hour)))(t), false)
	testkit.Equal(t, claim(noon.Add(2*time.Hour)), false)

	testkit.Equal(t, must(db.DropConnection(ctx, c.Account, noon))(t), true)
	queued := must(db.UntriedRevocations(ctx, c.Account))(t)
	testkit.Equal(t, len(queued), 1)
	testkit.Equal(t, string(queued[0].Sealed), "new")
}
