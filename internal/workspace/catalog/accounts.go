package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// readOptions returns all that reading a request's source takes: its files, limits, secrets and account.
func (c *Catalog) readOptions(a *applyRequest) integration.Options {
	opts := c.Reach(a.Hosts)
	opts.Files = a.Readable()
	if a.overlays != nil {
		opts.Files = a.overlays.Files
	}
	opts.Header = a.Header
	opts.Limits = a.Limits.Library()
	opts.Tenant = a.by.Team
	opts.Secret = a.secrets.Secret
	opts.Answers = true
	opts.CheckID = reserved.CheckID
	opts.OverlapsIfFreed = func(overlaps map[string][]toolspec.Overlap) { a.overlapsIfFreed = overlaps }

	access := &oauth.Access{
		Keeper:  c.Accounts,
		Account: store.Account{Team: a.by.Team, Integration: a.def.Integration},
		Head:    tokenTarget(a.def),
		Secrets: a.secrets,
	}
	access.Head.TLS = a.tls
	opts.Token = access.Token
	opts.TokenRefused = access.Refused
	if !a.def.Connection.Personal() {
		return opts
	}
	if a.def.SourceInfo().Relists {
		shared := &oauth.Listing{Access: access}
		opts.Token = shared.Token
		opts.TokenRefused = shared.Refused
	} else {
		// Any other read could be aimed at any path, so it uses no other person's connection.
		access.Holder = a.by.Person
	}
	return opts
}

// tokenTarget returns as much of a definition's head as says where its tokens go.
func tokenTarget(def *integration.Definition) *store.Head {
	return &store.Head{Connection: def.Connection, Audience: def.Audience()}
}

// wantsConnection reports whether a source could not be read because it is behind OAuth.
func wantsConnection(def *integration.Definition, problem *api.Problem) bool {
	needsPerson := def.SourceInfo().Auth.UsesConnection() && !def.Connection.Unattended()
	return problem.SourceStatus == http.StatusUnauthorized && needsPerson
}

// awaitingConnection returns the empty set that lets a source behind OAuth be applied, and so connected. It returns
// nil for any other failure, and if stored, which may be nil, has tools from the same place that can stand in.
func awaitingConnection(a *applyRequest, problem *api.Problem, stored *store.Integration) *toolspec.Set {
	def := a.def
	if !wantsConnection(def, problem) {
		return nil
	}
	hasTools := stored != nil && stored.Described != nil && stored.Tools > 0
	if hasTools && stored.Target() == tokenTarget(def).Target() {
		return nil
	}
	// Even hand-written tools are held back: only the source says whether they replace ones that need approval.
	set := toolspec.NewSet(def.Integration, cmp.Or(strings.TrimSpace(def.Name), def.Integration))
	set.Connection = def.Connection
	set.TLS = a.tls
	set.Audience = def.Audience()
	set.Described = &toolspec.Described{
		Kind:    string(def.SourceInfo().Kind),
		Hash:    toolspec.Hash(nil),
		Problem: problem.Detail,
	}
	return set
}

// lacksAccount reports whether a caller's calls to an integration, as row has it, would find no account connected.
func lacksAccount(ctx context.Context, db *store.Store, caller api.Caller, row *store.Integration) (bool, error) {
	if row.Target() == "" {
		return false, nil
	}
	connection, err := db.Connection(ctx, oauth.AccountOf(caller.Team, row, caller.Person))
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return connection.Ended != "" || connection.Target != row.Target(), nil
}

// Connectable returns an integration that has an account to connect.
func (c *Catalog) Connectable(ctx context.Context, team, id string) (*store.Integration, error) {
	row, err := findIntegration(ctx, c.Store, team, id)
	if err != nil {
		return nil, err
	}
	if err := c.ensureAudience(ctx, team, row); err != nil {
		return nil, err
	}
	if row.Connection.Unattended() {
		return nil, api.Errorf(api.Unusable, "%s needs no connecting: its grant is %s, so a call fetches its own token "+
			"with the secret %s", row.ID, row.Connection.OAuth2.Grant, api.SecretName(row.Connection.OAuth2.ClientCredential()))
	}
	if row.Target() == "" {
		return nil, api.Errorf(api.Unusable, "%s has no account to connect. Apply it with connection.oauth2, "+
			"and with auth.oauth2 beside the url or baseUrl that the token goes to", row.ID)
	}
	return row, nil
}

// Connections describes the account that a caller's calls use, for each integration that has one to connect.
func (c *Catalog) Connections(ctx context.Context, caller api.Caller) ([]api.Connection, error) {
	rows, err := c.Store.Integrations(ctx, caller.Team)
	if err != nil {
		return nil, err
	}
	connections := []api.Connection{}
	for i := range rows {
		row := &rows[i]
		if err := c.ensureAudience(ctx, caller.Team, row); err != nil {
			return nil, err
		}
		if row.Target() == "" {
			continue
		}
		connection, err := c.Accounts.Describe(ctx, oauth.AccountOf(caller.Team, row, caller.Person))
		if err != nil {
			return nil, err
		}
		connections = append(connections, connection)
	}
	return connections, nil
}

// ensureAudience completes an integration that a release without connections stored, so that it can be connected.
func (c *Catalog) ensureAudience(ctx context.Context, team string, row *store.Integration) error {
	if row.Audience != "" || row.Connection == nil || row.Connection.OAuth2 == nil {
		return nil
	}
	return c.Store.Atomically(ctx, team, func(tx *store.Store) error {
		current, err := findIntegration(ctx, tx, team, row.ID)
		if err != nil {
			return err
		}
		*row = *current
		set, err := tx.WholeSet(ctx, team, row)
		if err != nil {
			return err
		}
		row.Audience = set.TokenAudience()
		return tx.PutHead(ctx, team, row)
	})
}

// ReadConnected reads an integration's source again, now that an account has been connected. It does so for a live
// server, and for any other source whose tools were waiting for a connection.
func (c *Catalog) ReadConnected(ctx context.Context, by api.Caller, id string) error {
	l := store.Listing{Team: by.Team, Integration: id}
	err := c.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		history, err := tx.ListingHistory(ctx, l)
		if err != nil {
			return err
		}
		// This drops any listing that began without the account, and leaves the next to no one else.
		return tx.Follow(ctx, l, history, c.Now())
	})
	if errors.Is(err, store.ErrNotFound) {
		return c.applyAwaiting(ctx, by, id)
	}
	if err != nil {
		return err
	}
	return c.relist(ctx, l, c.Now(), backgroundTimeout)
}

// applyAwaiting applies a stored definition again, if its integration has no tools because it could not be read.
func (c *Catalog) applyAwaiting(ctx context.Context, by api.Caller, id string) error {
	row, err := findIntegration(ctx, c.Store, by.Team, id)
	if err != nil {
		return err
	}
	if row.Tools > 0 || row.Described == nil || row.Described.Problem == "" {
		return nil
	}
	a, err := c.storedApplication(ctx, by, row, nil)
	if a == nil {
		return err
	}
	if a.rules != row.Rules {
		return api.Errorf(api.Unusable, "it was applied with a filter that is not kept; apply it again")
	}
	if err := c.restoreOverlays(ctx, a); err != nil {
		return err
	}
	set, err := integration.Generate(ctx, a.def, c.readOptions(a))
	if err != nil {
		return api.Wrap(err)
	}
	return c.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		current, err := c.definitionText(ctx, tx, by.Team, id)
		if err != nil {
			return err
		}
		if !bytes.Equal(current, a.Definition) {
			return nil // An apply has replaced it meanwhile.
		}
		_, err = c.save(ctx, tx, a, set)
		return err
	})
}
