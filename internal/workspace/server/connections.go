package server

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/mcp"
)

const clientDocumentPath = "/v1/oauth/client.json"

// clientDocumentURL is empty unless the server is reached over HTTPS, which such a document must be.
func (c Config) clientDocumentURL() string {
	if !strings.HasPrefix(c.URL, "https://") {
		return ""
	}
	return c.URL + clientDocumentPath
}

func (s *server) clientDocument(context.Context, request) (none oauth.ClientDocument, err error) {
	if s.clientDocumentURL() == "" {
		return none, api.Errorf(api.NotFound, "only a server with an https URL has a client ID document")
	}
	return oauth.NewClientDocument(s.clientDocumentURL(), s.URL), nil
}

func (s *server) connections(ctx context.Context, r request) ([]api.Connection, error) {
	rows, err := s.Store.Integrations(ctx, r.Team)
	listed := []api.Connection{}
	for i := 0; i < len(rows) && err == nil; i++ {
		if err = s.findAudience(ctx, r.Team, &rows[i]); err == nil && rows[i].Target() != "" {
			var c api.Connection
			c, err = s.gate.Accounts.Describe(ctx, oauth.AccountOf(r.Team, &rows[i], r.Person))
			listed = append(listed, c)
		}
	}
	return listed, err
}

// findAudience completes an integration that a release without connections stored, so that it can be connected.
func (s *server) findAudience(ctx context.Context, team string, row *store.Integration) error {
	if row.Audience != "" || row.Connection == nil || row.Connection.OAuth2 == nil {
		return nil
	}
	return s.Store.Atomically(ctx, func(tx *store.Store) error {
		current, err := findIntegration(ctx, tx, team, row.ID)
		if err != nil {
			return err
		}
		*row = *current
		set, err := tx.WholeSet(ctx, team, row)
		if err != nil {
			return err
		}
		row.Audience = audienceOf(set)
		return tx.PutHead(ctx, team, row)
	})
}

// mayConnect refuses a caller who may not connect or disconnect an account.
func mayConnect(c api.Caller, a store.Account) error {
	if needs := (api.Connection{Personal: a.Holder != ""}).Needs(); !c.Can(needs) {
		return api.Errorf(api.Forbidden, "connecting or disconnecting this account of %s needs the scope %s, and %s", a.Integration, needs, holds(c))
	}
	return nil
}

// connectable returns the integration that the path names, if the caller may connect it.
func (s *server) connectable(ctx context.Context, r request) (*store.Integration, vault.Secrets, error) {
	row, err := findIntegration(ctx, s.Store, r.Team, r.PathValue("id"))
	if err == nil {
		err = s.findAudience(ctx, r.Team, row)
	}
	if err != nil {
		return nil, nil, err
	}
	if row.Target() == "" {
		return nil, nil, api.Errorf(api.Unusable, "%s has no account to connect. Apply it with connection.oauth2, "+
			"and with auth.oauth2 beside the url or baseUrl that the token goes to", row.ID)
	}
	if err := mayConnect(r.Caller, oauth.AccountOf(r.Team, row, r.Person)); err != nil {
		return nil, nil, err
	}
	ring, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	return row, ring, err
}

// storedDefinition returns an integration's definition with its text, or nil for a saved set.
func (s *server) storedDefinition(ctx context.Context, team, id string) (*integration.Definition, []byte, error) {
	sealed, err := s.Store.Definition(ctx, team, id)
	if err != nil || len(sealed) == 0 {
		return nil, nil, err
	}
	plain, err := s.Vault.Open(sealed, "definition", team, id)
	if err != nil {
		return nil, nil, api.Errorf(api.Unusable, "the definition of %s: %s", id, err)
	}
	def, err := integration.Import(plain, "")
	if err != nil {
		return nil, nil, api.Wrap(err)
	}
	return def, plain, nil
}

func (s *server) beginConnection(ctx context.Context, r request, asked api.NewAttempt) (*api.Attempt, error) {
	row, ring, err := s.connectable(ctx, r)
	if err != nil {
		return nil, err
	}
	def, _, err := s.storedDefinition(ctx, r.Team, row.ID)
	if err != nil {
		return nil, err
	}
	var server *mcp.Settings
	if def != nil {
		server = def.MCP
	}
	return s.gate.Accounts.Begin(ctx, r.Caller, row, server, ring, asked)
}

func (s *server) finishConnection(ctx context.Context, r request, callback api.Callback) (*api.Finished, error) {
	ring, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	// A code works once, so a browser that moves on must not lose what it was traded for.
	account, unrevoked, err := s.gate.Accounts.Finish(context.WithoutCancel(ctx), oauth.Finishing{
		Caller:   r.Caller,
		Secrets:  ring,
		Callback: callback,
		Allow:    func(a store.Account) error { return mayConnect(r.Caller, a) },
		Commit: func(ctx context.Context, tx *store.Store, a store.Account) error {
			if err := s.stillSignedIn(ctx, tx, r); err != nil {
				return err
			}
			return s.recordConnection(ctx, tx, r, api.Set, a)
		},
	})
	if err != nil {
		return nil, err
	}
	finished := &api.Finished{}
	if problem, ok := errors.AsType[*api.Problem](s.fit(r.Request, s.listConnected(ctx, r, account.Integration, ring))); ok {
		finished.Unlisted = problem.Detail
	}
	row, err := findIntegration(ctx, s.Store, r.Team, account.Integration)
	if err == nil {
		finished.Tools, finished.Waiting = row.Tools, row.Waiting
		finished.Connection, err = s.gate.Accounts.Describe(ctx, account)
		finished.Unrevoked = unrevoked
	}
	return finished, err
}

func (s *server) recordConnection(ctx context.Context, tx *store.Store, r request, action api.Action, a store.Account) error {
	note := "the team's account"
	if a.Holder != "" {
		note = "their own account"
	}
	return s.record(ctx, tx, r.Caller, action, "connection", a.Integration, note)
}

// listConnected lists an MCP server's tools now, and any other source's that were waiting for a connection.
func (s *server) listConnected(ctx context.Context, r request, id string, ring vault.Secrets) error {
	l := store.Listing{Team: r.Team, Integration: id}
	err := s.Store.Atomically(ctx, func(tx *store.Store) error {
		memory, err := tx.Memory(ctx, l)
		if err != nil {
			return err
		}
		return tx.Follow(ctx, l, memory, s.Now()) // this drops a listing that began without the account, and leaves the next to no one else
	})
	if err == nil {
		return s.relist(ctx, l, s.Now(), listingTimeout)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	row, err := findIntegration(ctx, s.Store, r.Team, id)
	if err != nil || row.Tools > 0 || row.Described == nil || row.Described.Problem == "" {
		return err
	}
	def, text, err := s.storedDefinition(ctx, r.Team, id)
	if def == nil {
		return err
	}
	if rules, err := rulesDigest(*def, nil); err != nil || rules != row.Rules {
		return api.Errorf(api.Unusable, "it was applied with a filter that is not kept; apply it again")
	}
	a := &api.Apply{Definition: text, Source: row.Source, Hosts: row.Hosts, Limits: row.Limits}
	set, err := integration.Generate(ctx, def, s.listOptions(r.Team, r.Person, def, a, ring))
	if err != nil {
		return api.Wrap(err)
	}
	return s.Store.Atomically(ctx, func(tx *store.Store) error {
		within := &server{Config: s.Config, gate: s.gate}
		within.Store = tx
		if _, current, err := within.storedDefinition(ctx, r.Team, id); err != nil || !bytes.Equal(current, text) {
			return err // an apply has had the last word
		}
		_, err := within.keep(ctx, r, a, ring, set, row.Rules)
		return err
	})
}

func (s *server) disconnect(ctx context.Context, r request) (none api.Connection, err error) {
	row, _, err := s.connectable(ctx, r)
	if err != nil {
		return none, err
	}
	account := oauth.AccountOf(r.Team, row, r.Person)
	record := func(ctx context.Context, tx *store.Store, a store.Account) error {
		return s.recordConnection(ctx, tx, r, api.Removed, a)
	}
	unrevoked, err := s.gate.Accounts.Disconnect(ctx, account, record)
	if err != nil {
		return none, err
	}
	described, err := s.gate.Accounts.Describe(ctx, account)
	described.Unrevoked = unrevoked
	return described, err
}

// keepUnread deals with a source that could not be read: it waits for a connection, or keeps its last good tools.
func (s *server) keepUnread(ctx context.Context, r request, a *api.Apply, ring vault.Secrets, def *integration.Definition, rules string, problem *api.Problem) (*api.Applied, error) {
	stored, err := s.Store.Integration(ctx, r.Team, def.Integration)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	set := awaitingConnection(def, problem, stored)
	if set == nil || a.Strict {
		return s.keepLastGood(ctx, r, a, def.Integration, rules, problem)
	}
	applied, err := s.keep(ctx, r, a, ring, set, rules)
	if err == nil {
		applied.AwaitsConnection = true
	}
	return applied, err
}

// unconnected reports whether the caller's calls to an integration, as row has it, would lack an account.
func (s *server) unconnected(ctx context.Context, r request, row *store.Integration) (bool, error) {
	if row.Target() == "" {
		return false, nil
	}
	c, err := s.Store.Connection(ctx, oauth.AccountOf(r.Team, row, r.Person))
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return err == nil && (c.Ended != "" || c.Target != row.Target()), err
}
