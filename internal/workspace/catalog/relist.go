package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A listing may take backgroundTimeout when nothing waits for it, and onUseTimeout when a command does.
const (
	backgroundTimeout = time.Minute
	onUseTimeout      = 3 * time.Second
)

// follow has the tools that are being applied listed again from now on, if they can be.
func (c *Catalog) follow(ctx context.Context, tx *store.Store, a *applyRequest, set *toolspec.Set) error {
	l := store.Listing{Team: a.by.Team, Integration: set.Integration}
	// A header is never stored, and without it a server may offer less.
	if !a.def.SourceInfo().Relists || len(a.Header) > 0 {
		return tx.Unfollow(ctx, l)
	}
	history := &store.ListingHistory{Include: a.Include}
	before, err := tx.ListingHistory(ctx, l)
	if err == nil {
		history.Waited = withoutFree(before.Waited, set.Tools)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	history.Waited = withWaiting(history.Waited, set)
	return tx.Follow(ctx, l, history, c.Now())
}

// Refresh brings one of a team's integrations up to date before it is used, or all of them for "".
// It does nothing without RelistOnUse.
func (c *Catalog) Refresh(ctx context.Context, team, id string) {
	if !c.RelistOnUse {
		return
	}
	var jobs sync.WaitGroup
	c.startDue(ctx, store.Listing{Team: team, Integration: id}, onUseTimeout, &jobs)
	jobs.Wait()
}

// RelistDue starts each listing that is due, in any team, and adds it to jobs.
func (c *Catalog) RelistDue(ctx context.Context, jobs *sync.WaitGroup) {
	c.startDue(ctx, store.Listing{}, backgroundTimeout, jobs)
}

// StartDeferredListings starts each listing that was too slow for [Catalog.Refresh], and adds it to jobs.
func (c *Catalog) StartDeferredListings(ctx context.Context, jobs *sync.WaitGroup) error {
	slow, err := c.Store.DeferredListings(ctx)
	c.startEach(ctx, slow, c.Now(), backgroundTimeout, jobs)
	return err
}

func (c *Catalog) startDue(ctx context.Context, among store.Listing, timeout time.Duration, jobs *sync.WaitGroup) {
	if c.RelistAfter == 0 {
		return
	}
	since := c.Now().Add(-c.RelistAfter)
	due, err := c.Store.DueListings(ctx, among, since, c.Now())
	c.Warn(ctx, "cannot find what to list", err)
	c.startEach(ctx, due, since, timeout, jobs)
}

// startEach gives each listing a goroutine, so that none waits for another.
func (c *Catalog) startEach(
	ctx context.Context, listings []store.Listing, since time.Time, timeout time.Duration, jobs *sync.WaitGroup,
) {
	for _, l := range listings {
		jobs.Go(func() {
			err := c.relist(ctx, l, since, timeout)
			c.Warn(ctx, "cannot list the tools again", err, "team", l.Team, "integration", l.Integration)
		})
	}
}

// relist lists an integration's tools, unless someone has tried to after the time since.
// Taking the lease counts as a try, so a server that is down costs one wait each period.
func (c *Catalog) relist(ctx context.Context, l store.Listing, since time.Time, timeout time.Duration) error {
	holder := rand.Text()
	leased, err := c.Store.LeaseListing(ctx, l, holder, since, c.Now(), c.Now().Add(lease.Term))
	if !leased {
		return err
	}
	// Any apply or removal from here on takes the lease away, so what is read is never stored over it.
	held, stopRenewing := lease.Keep(ctx, lease.Term, func(ctx context.Context) (bool, error) {
		return c.Store.RenewListingLease(ctx, l, holder, c.Now().Add(lease.Term))
	})
	defer stopRenewing()

	timed, cancel := context.WithTimeout(held, timeout)
	defer cancel()
	found, failure := c.list(timed, l)
	interrupted := held.Err() != nil
	tooSlow := failure != nil && timed.Err() != nil
	if tooSlow {
		failure = api.Errorf(api.OverLimit, "the server did not list its tools within %s", timeout)
	}

	ctx = context.WithoutCancel(ctx)
	err = c.Store.Atomically(ctx, l.Team, func(tx *store.Store) error {
		stillHeld, err := tx.ReleaseListing(ctx, l, holder)
		switch {
		case !stillHeld || interrupted:
			failure = nil
			return err
		case failure != nil:
			putOff := tooSlow && timeout < backgroundTimeout
			return noteFailure(ctx, tx, l, failure, putOff)
		case found == nil:
			return tx.Unfollow(ctx, l)
		}
		return c.saveListing(ctx, tx, l, found)
	})
	return errors.Join(failure, err)
}

// noteFailure keeps an integration's tools, and stores why they could not be listed if that is fit to be shown.
// putOff leaves the listing for a process that can wait longer.
func noteFailure(ctx context.Context, tx *store.Store, l store.Listing, failure error, putOff bool) error {
	if putOff {
		if err := tx.DeferListing(ctx, l); err != nil {
			return err
		}
	}
	problem, isProblem := errors.AsType[*api.Problem](failure)
	if !isProblem {
		return nil
	}
	row, err := tx.Integration(ctx, l.Team, l.Integration)
	if err != nil {
		return err
	}
	row.Described.Problem = problem.Detail
	return tx.PutHead(ctx, l.Team, row)
}
