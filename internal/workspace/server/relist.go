package server

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// DefaultRelist is how old an MCP server's list gets before it is asked for again.
const DefaultRelist = 10 * time.Minute

// How long a listing may take in the background, and when a command is waiting for it.
const (
	listingTimeout = time.Minute
	onUseTimeout   = 3 * time.Second
)

// isLive reports whether a definition's tools come from asking an MCP server.
func isLive(def *integration.Definition) bool {
	return def != nil && def.MCP != nil && def.MCP.File == "" && def.MCP.Document == ""
}

// follow has the tools that are being applied listed again from now on, if they can be.
func (s *server) follow(ctx context.Context, tx *store.Store, l store.Listing, a *api.Apply, set *toolspec.Set) error {
	var def *integration.Definition
	// A header is never stored, and without it a server may offer less.
	if set.Described != nil && set.Described.Kind == string(integration.MCP) && a.Definition != nil && len(a.Header) == 0 {
		def, _ = integration.Import(a.Definition, a.Location) // the set came from it
	}
	if !isLive(def) {
		return tx.Unfollow(ctx, l)
	}
	memory := &store.Memory{Include: a.Include}
	if before, err := tx.Memory(ctx, l); err == nil {
		memory.Waited = withoutFree(before.Waited, set.Tools)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	memory.Waited = withWaiting(memory.Waited, set.Tools, set.Warnings)
	return tx.Follow(ctx, l, memory, s.Now())
}

// relistOnUse brings one of a team's integrations up to date, or all for "", where no server is there to do it.
func (s *server) relistOnUse(ctx context.Context, team, id string) {
	if s.RelistOnUse {
		var listings sync.WaitGroup
		s.relistDue(ctx, store.Listing{Team: team, Integration: id}, onUseTimeout, &listings)
		listings.Wait()
	}
}

// relistDue starts each listing that is due, so that none waits for another.
func (s *server) relistDue(ctx context.Context, among store.Listing, patience time.Duration, listings *sync.WaitGroup) {
	if s.Relist == 0 {
		return
	}
	since := s.Now().Add(-s.Relist)
	due, err := s.Store.DueListings(ctx, among, since, s.Now())
	s.warn(ctx, "cannot find what to list", err)
	s.relistEach(ctx, due, since, patience, listings)
}

func (s *server) relistEach(ctx context.Context, due []store.Listing, since time.Time, patience time.Duration, listings *sync.WaitGroup) {
	for _, l := range due {
		listings.Go(func() {
			s.warn(ctx, "cannot list the tools again", s.relist(ctx, l, since, patience), "team", l.Team, "integration", l.Integration)
		})
	}
}

// relist lists an integration's tools, unless someone has tried to after the time since.
// Taking the lease counts as a try, so a server that is down costs one wait each period.
func (s *server) relist(ctx context.Context, l store.Listing, since time.Time, patience time.Duration) error {
	lease := rand.Text()
	if leased, err := s.Store.LeaseListing(ctx, l, lease, since, s.Now(), s.Now().Add(2*patience)); !leased {
		return err
	}
	// Any apply or removal from here on takes the lease away, so what is read is never stored over it.
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, failure := s.list(timed, l)
	stopped, slow := ctx.Err() != nil, failure != nil && timed.Err() != nil
	if slow {
		failure = api.Errorf(api.OverLimit, "the server did not list its tools within %s", patience)
	}
	ctx = context.WithoutCancel(ctx)
	err := s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch held, err := tx.ReleaseListing(ctx, l, lease); {
		case !held || stopped:
			failure = nil
			return err
		case failure == nil && found == nil:
			return tx.Unfollow(ctx, l)
		case slow && patience < listingTimeout:
			if err := tx.PutOffListing(ctx, l); err != nil {
				return err
			}
		}
		row, err := tx.Integration(ctx, l.Team, l.Integration)
		switch problem, shown := errors.AsType[*api.Problem](failure); {
		case err != nil:
		case failure == nil:
			return s.keepListing(ctx, tx, l, row, found)
		case shown:
			row.Described.Problem = problem.Detail
			return tx.PutHead(ctx, l.Team, row)
		}
		return err
	})
	return errors.Join(failure, err)
}

// A listing is what a server offers now.
type listing struct {
	set    *toolspec.Set
	memory *store.Memory
	// doubt says why the server may offer more than this.
	doubt string
}

// list asks the server. It returns nil for an integration that is not to be followed.
func (s *server) list(ctx context.Context, l store.Listing) (*listing, error) {
	found := &listing{}
	row, err := s.Store.Integration(ctx, l.Team, l.Integration)
	if err != nil || row.Described == nil || row.Described.Kind != string(integration.MCP) {
		return nil, err
	}
	if found.memory, err = s.Store.Memory(ctx, l); err != nil {
		return nil, err
	}
	def, _, err := s.storedDefinition(ctx, l.Team, l.Integration)
	if !isLive(def) {
		return nil, err
	}
	// The rules differ when an earlier release applied it with a filter, which it did not keep.
	if rules, err := rulesDigest(*def, found.memory.Include); err != nil || rules != row.Rules {
		return nil, err
	}
	ring, err := s.Vault.Secrets(ctx, s.Store, l.Team)
	if err != nil {
		return nil, err
	}
	opts := s.listOptions(l.Team, "", def, &api.Apply{Hosts: row.Hosts, Limits: row.Limits}, ring)
	found.watch(&opts, ring, def.MCP.URL)
	if found.set, err = integration.Generate(ctx, def, opts); err != nil {
		return nil, api.Wrap(err)
	}
	if i := slices.IndexFunc(found.set.Warnings, func(w toolspec.Warning) bool { return w.Code == toolspec.PartialList }); i >= 0 {
		found.doubt = found.set.Warnings[i].Message
	}
	if len(found.memory.Include) > 0 {
		found.set = found.set.Select(found.memory.Include, nil)
	}
	return found, nil
}

// watch notes a credential that the listing has to go without, since a stranger may be offered less.
func (l *listing) watch(opts *integration.Options, ring vault.Secrets, address string) {
	token := opts.Token
	opts.Secret = func(ctx context.Context, name string) (integration.Secret, error) {
		if _, err := ring.SecretFor(ctx, name, address); err != nil {
			l.doubt = "the server was asked without the secret " + name + ": " + err.Error()
		}
		return ring.Secret(ctx, name)
	}
	opts.Token = func(ctx context.Context) (string, error) {
		found, err := token(ctx)
		if err != nil {
			l.doubt = "the server was asked without an account, since none is connected"
		}
		return found, err
	}
}

// fill keeps the stored tools that a list in doubt lacks. Those that it has still count, since one may have begun to change data.
func (l *listing) fill(stored *toolspec.Set) {
	listed := map[string]bool{}
	for i := range l.set.Tools {
		listed[l.set.Tools[i].Name] = true
	}
	for _, t := range stored.Tools {
		if d := l.set.Described; l.doubt != "" && !listed[t.Name] {
			l.set.Tools = append(l.set.Tools, t)
			d.Operations, d.Tools, d.Problem = d.Operations+1, d.Tools+1, "the list lacks tools, and may not be whole: "+l.doubt
		}
	}
	slices.SortFunc(l.set.Tools, func(a, b toolspec.Tool) int { return strings.Compare(a.Name, b.Name) })
}

// keepListing stores what was found, and records it if that changes anything.
func (s *server) keepListing(ctx context.Context, tx *store.Store, l store.Listing, row *store.Integration, found *listing) error {
	set, memory := found.set, found.memory
	stored, err := tx.WholeSet(ctx, l.Team, row)
	if err != nil {
		return err
	}
	memory.Waited = withWaiting(memory.Waited, stored.Tools, stored.Warnings)
	found.fill(stored)
	held := hold(set, stored, memory.Waited)
	rows, err := store.ToolRows(set.Tools)
	if err != nil {
		return err
	}
	plan, err := tx.PlanTools(ctx, l.Team, row.ID, rows)
	if err != nil {
		return err
	}
	listed := *row
	listed.Warnings, listed.Head = set.Warnings, headOf(set, &api.Apply{Source: row.Source, Hosts: row.Hosts, Limits: row.Limits})
	listed.Rules = row.Rules
	definition, err := tx.Definition(ctx, l.Team, row.ID)
	if err == nil {
		err = tx.PutIntegration(ctx, l.Team, &listed, "", definition)
	}
	if err != nil {
		return err
	}
	details, err := s.putTools(ctx, tx, l.Team, row.ID, plan)
	if err != nil {
		return err
	}
	if plan.Changed > 0 {
		details.Diff, err = rewrites(stored, set)
		if err != nil {
			return err
		}
	}
	details.Held = slices.DeleteFunc(slices.Clone(held), func(id string) bool { return slices.Contains(memory.Held, id) })
	memory.Held, memory.Waited = held, withWaiting(memory.Waited, set.Tools, set.Warnings)
	if err := tx.Follow(ctx, l, memory, s.Now()); err != nil || plan.Added+plan.Changed+plan.Removed+len(details.Held) == 0 {
		return err
	}
	return s.recordTools(ctx, tx, api.Caller{Team: l.Team}, api.Listed, &listed, details)
}
