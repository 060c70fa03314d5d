package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// revocationsAtOnce bounds the requests in flight when many people's grants are dropped together.
	revocationsAtOnce = 8
	// The wait after a temporary failure starts at a minute and doubles, so the tries span about three days.
	mostRevocationTries   = 13
	longestRevocationWait = 48 * time.Hour
)

var (
	// errDatabase stands for a failure whose own words may name the database's host.
	errDatabase    = errors.New("the database failed")
	errSharedToken = errors.New("another connection was given the same token, and still uses it")
	errNewerGrant  = errors.New("the account has been connected again, and revoking it now could end the new grant too")
)

// RevokeDropped revokes the grants that a committed transaction has just dropped, and returns those
// that may still be valid. A field of the account that is empty matches any.
//
// It returns no error, since the drop stands whatever happens here. A grant that it cannot reach stays
// queued for [Keeper.RevokeDue].
func (k *Keeper) RevokeDropped(ctx context.Context, of store.Account) []api.Unrevoked {
	// A caller that hangs up has dropped the grants all the same.
	ctx = context.WithoutCancel(ctx)
	queued, err := k.Store.UntriedRevocations(ctx, of)
	if err != nil {
		return []api.Unrevoked{notTried(of)}
	}
	unrevoked, _ := k.revokeAll(ctx, queued) // Each failure of the database is among the unrevoked.
	return unrevoked
}

// RevokeDue tries again the revocations that failed for a time, or that a crash cut short.
func (k *Keeper) RevokeDue(ctx context.Context) error {
	due, err := k.Store.DueRevocations(ctx, k.Now())
	if err != nil {
		return err
	}
	_, err = k.revokeAll(ctx, due)
	return err
}

// discard revokes a grant that was issued for a connection, and could not be stored in it. A failure to
// revoke it goes to the team's changes, and the error is the database's.
func (k *Keeper) discard(ctx context.Context, c *store.Connection) error {
	r := store.Revocation{ID: rand.Text(), Account: c.Account, Target: c.Target, Sealed: c.Sealed}
	if err := k.Store.AddRevocation(ctx, &r, k.Now()); err != nil {
		return err
	}
	_, err := k.revokeAll(ctx, []store.Revocation{r})
	return err
}

func notTried(a store.Account) api.Unrevoked {
	return api.Unrevoked{
		Integration: a.Integration,
		Holder:      a.Holder,
		Problem:     errDatabase.Error(),
		Next:        api.RevokeRetry,
	}
}

// revokeAll gives the authorization servers requestTimeout in all, however many grants there are.
func (k *Keeper) revokeAll(ctx context.Context, queued []store.Revocation) ([]api.Unrevoked, error) {
	deadline := time.Now().Add(requestTimeout)
	live := map[string]*liveGrants{}
	outcomes := make([]*api.Unrevoked, len(queued))
	failures := make([]error, len(queued))
	slots := make(chan struct{}, revocationsAtOnce)
	var jobs sync.WaitGroup
	for i := range queued {
		r := &queued[i]
		if live[r.Team] == nil {
			live[r.Team] = k.liveGrants(ctx, r.Team)
		}
		inTeam := live[r.Team]
		slots <- struct{}{}
		jobs.Go(func() {
			defer func() { <-slots }()
			outcomes[i], failures[i] = k.tryRevocation(ctx, r, inTeam, deadline)
		})
	}
	jobs.Wait()

	var unrevoked []api.Unrevoked
	for i, outcome := range outcomes {
		if failures[i] != nil {
			unrevoked = append(unrevoked, notTried(queued[i].Account))
		} else if outcome != nil {
			unrevoked = append(unrevoked, *outcome)
		}
	}
	return unrevoked, errors.Join(failures...)
}

// liveGrants is what a team's connections hold. A revocation must not end any of it.
type liveGrants struct {
	byAccount map[store.Account]*grant
	tokens    map[string]bool
	// err says that the connections could not be read.
	err error
}

// share reports whether one of the connections holds a token of g's.
func (l *liveGrants) share(g *grant) bool {
	return slices.ContainsFunc(g.tokens(), func(token string) bool { return l.tokens[token] })
}

// liveGrants reads a team's connections, apart from those of some accounts.
func (k *Keeper) liveGrants(ctx context.Context, team string, except ...store.Account) *liveGrants {
	rows, err := k.Store.AllConnections(ctx, team)
	live := &liveGrants{byAccount: map[store.Account]*grant{}, tokens: map[string]bool{}, err: err}
	for i := range rows {
		g, whyNot := k.usable(&rows[i])
		if whyNot != "" || slices.Contains(except, rows[i].Account) {
			continue
		}
		live.byAccount[rows[i].Account] = g
		for _, token := range g.tokens() {
			live.tokens[token] = true
		}
	}
	return live
}

// tryRevocation returns nil if the grant is now revoked, or is another process's to revoke.
// Its error is the database's.
func (k *Keeper) tryRevocation(
	ctx context.Context, r *store.Revocation, live *liveGrants, deadline time.Time,
) (*api.Unrevoked, error) {
	if live.err != nil {
		return nil, live.err
	}
	claimed, err := k.Store.ClaimRevocation(ctx, r, k.Now())
	if !claimed {
		return nil, err
	}
	secrets, err := k.Vault.Secrets(ctx, k.Store, r.Team)
	if err != nil {
		return nil, err
	}
	g, failure := k.grantOf(&store.Connection{Account: r.Account, Target: r.Target, Sealed: r.Sealed})
	if failure != nil {
		// A server with the new key can still read the grant.
		if err := k.Vault.CheckCurrent(ctx, k.Store); err != nil {
			return nil, err
		}
	}
	switch {
	case failure != nil, g.isExhausted(k.Now()):
	case live.share(g):
		failure = errSharedToken
	case g.Revocation != "" && g.sameClient(live.byAccount[r.Account]):
		failure = errNewerGrant
	default:
		limited, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		failure = k.revoke(limited, g, secrets)
	}
	return k.saveOutcome(ctx, r, failure)
}

// saveOutcome stores what came of a try, and records in the team's changes whatever is news.
func (k *Keeper) saveOutcome(ctx context.Context, r *store.Revocation, failure error) (*api.Unrevoked, error) {
	if failure == nil {
		return nil, k.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
			if err := tx.RemoveRevocation(ctx, r.ID); err != nil || !r.Reported {
				return err
			}
			note := "the old grant of " + holderName(r.Account) + ", on a later try"
			return k.record(ctx, tx, r.Account, api.Revoked, note)
		})
	}

	unrevoked := &api.Unrevoked{Integration: r.Integration, Holder: r.Holder, Problem: failure.Error()}
	temporary, mayPass := errors.AsType[*temporaryError](failure)
	err := k.Store.Atomically(ctx, r.Team, func(tx *store.Store) (err error) {
		switch {
		case mayPass && r.Tries < mostRevocationTries:
			unrevoked.Next = api.RevokeRetry
			wait := min(max(time.Minute<<(r.Tries-1), temporary.retryAfter), longestRevocationWait)
			err = tx.RetryRevocation(ctx, r.ID, k.Now().Add(wait))
			if r.Reported {
				return err // The first failure is on record already.
			}
		case errors.Is(failure, errNewerGrant):
			unrevoked.Next = api.RevokeWithConnection
			err = tx.DeferRevocation(ctx, r)
		case errors.Is(failure, errSharedToken):
			unrevoked.Next = api.RevokeWithConnection
			err = tx.RemoveRevocation(ctx, r.ID)
		case errors.Is(failure, errNoRevocationEndpoint):
			unrevoked.Next = api.RevokeUnsupported
			err = tx.RemoveRevocation(ctx, r.ID)
		default:
			unrevoked.Next = api.RevokeRefused
			err = tx.RemoveRevocation(ctx, r.ID)
		}
		if err != nil {
			return err
		}
		return k.record(ctx, tx, r.Account, api.NotRevoked, unrevoked.String())
	})
	return unrevoked, err
}

func (k *Keeper) record(ctx context.Context, tx *store.Store, a store.Account, action api.Action, note string) error {
	return tx.RecordChange(ctx, api.Caller{Team: a.Team}, k.Now(), api.Change{
		Kind:    "grant",
		Key:     a.Integration,
		Action:  action,
		Details: api.ChangeDetails{Note: note},
	})
}
