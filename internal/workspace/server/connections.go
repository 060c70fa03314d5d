package server

import (
	"context"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	clientDocumentPath = "/v1/oauth/client.json"
	// maxCallback is the most bytes of what an authorization server sends back after a sign-in.
	maxCallback = 64 << 10
)

// clientDocumentURL is empty unless the server is reached over HTTPS, which such a document must be.
func (c Config) clientDocumentURL() string {
	if !strings.HasPrefix(c.URL, "https://") {
		return ""
	}
	return c.URL + clientDocumentPath
}

func (s *server) getClientDocument(context.Context, request) (*oauth.ClientDocument, error) {
	address := s.clientDocumentURL()
	if address == "" {
		return nil, api.Errorf(api.NotFound, "only a server with an https URL has a client ID document")
	}
	return oauth.NewClientDocument(address, s.URL), nil
}

func (s *server) listConnections(ctx context.Context, r request) ([]api.Connection, error) {
	return s.catalog.Connections(ctx, r.Caller)
}

// checkMayConnect refuses a caller who may not connect or disconnect an account.
func (r request) checkMayConnect(account store.Account) error {
	needs := api.Connection{Personal: account.Holder != ""}.Needs()
	if r.Can(needs) {
		return nil
	}
	return api.Errorf(api.Forbidden, "connecting or disconnecting this account of %s needs the scope %s, and %s",
		account.Integration, needs, people.DescribeCaller(r.Caller))
}

// connectable returns the integration that the path names, if the caller may connect it.
func (s *server) connectable(ctx context.Context, r request) (*store.Integration, error) {
	row, err := s.catalog.Connectable(ctx, r.Team, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return row, r.checkMayConnect(oauth.AccountOf(r.Team, row, r.Person))
}

func (s *server) beginConnection(ctx context.Context, r request, asked api.NewAttempt) (*api.Attempt, error) {
	row, err := s.connectable(ctx, r)
	if err != nil {
		return nil, err
	}
	def, err := s.catalog.Stored(ctx, r.Team, row)
	if err != nil {
		return nil, err
	}
	return s.accounts.Begin(ctx, oauth.Beginning{Caller: r.Caller, Integration: row, Definition: def, Asked: asked})
}

func (s *server) finishConnection(ctx context.Context, r request, callback api.Callback) (*api.Finished, error) {
	commit := func(ctx context.Context, tx *store.Store, account store.Account) error {
		if err := s.people.StillSignedIn(ctx, tx, r.Caller); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Set, "connection", account.Integration, accountNote(account))
	}
	// A code works once, so a browser that moves on must not lose what it was traded for.
	account, unrevoked, err := s.accounts.Finish(context.WithoutCancel(ctx), oauth.Finishing{
		Caller:   r.Caller,
		Callback: callback,
		Allow:    r.checkMayConnect,
		Commit:   commit,
	})
	if err != nil {
		return nil, err
	}
	// The account is connected even if its tools cannot be read.
	readErr := s.publicError(r.Request, s.catalog.ReadConnected(ctx, r.Caller, account.Integration))

	connected, err := s.catalog.Integration(ctx, r.Team, account.Integration)
	if err != nil {
		return nil, err
	}
	finished := &api.Finished{Tools: connected.Tools, Waiting: connected.Waiting}
	if problem, ok := errors.AsType[*api.Problem](readErr); ok {
		finished.Unlisted = problem.Detail
	}
	finished.Connection, err = s.accounts.Describe(ctx, account)
	finished.Unrevoked = unrevoked
	return finished, err
}

func (s *server) disconnect(ctx context.Context, r request) (*api.Connection, error) {
	row, err := s.connectable(ctx, r)
	if err != nil {
		return nil, err
	}
	account := oauth.AccountOf(r.Team, row, r.Person)
	commit := func(ctx context.Context, tx *store.Store, account store.Account) error {
		return s.record(ctx, tx, r.Caller, api.Removed, "connection", account.Integration, accountNote(account))
	}
	unrevoked, err := s.accounts.Disconnect(ctx, account, commit)
	if err != nil {
		return nil, err
	}
	described, err := s.accounts.Describe(ctx, account)
	described.Unrevoked = unrevoked
	return &described, err
}

// accountNote says in the record of changes whose account someone connected or disconnected.
func accountNote(account store.Account) string {
	if account.Holder != "" {
		return "their own account"
	}
	return "the team's account"
}
