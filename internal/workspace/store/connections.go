package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"
)

// Target stands for where an integration's OAuth tokens come from and go, and whose they are.
// A connection lasts only while this stays the same. It is empty for one that has no account to connect.
func (h *Head) Target() string {
	if h.Audience == "" || h.Connection == nil || h.Connection.OAuth2 == nil || h.Connection.Unattended() {
		return ""
	}
	settings := h.Connection.OAuth2
	text := fmt.Appendf(nil, "%q %q %q %t", h.Audience, settings.Token, settings.Resource, h.Connection.Personal())
	if settings.Audience != "" { // Stored connections have a target without it.
		text = fmt.Appendf(text, " %q", settings.Audience)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Account names a connection. Holder is a person, or empty for the team.
type Account struct{ Team, Integration, Holder string }

// Connection is an account that has been connected, with its sealed grant.
type Connection struct {
	Account
	Target      string
	ConnectedBy string
	ConnectedAt time.Time
	// ID and Renewals tell this grant from any that takes its place.
	ID       string
	Renewals int
	// RenewingUntil ends the lease of the process that is renewing it.
	RenewingUntil time.Time
	// Ended says why it must be connected again.
	Ended string
	// Wants holds the scopes that the API has asked for, separated by spaces.
	Wants  string
	Sealed []byte
}

const (
	connectionColumns = `team, integration, holder, target, connected_by, connected_at,
		id, renewals, renewing_until, ended, wants, sealed`
	isAccount = ` WHERE team = $1 AND integration = $2 AND holder = $3`
)

func (c *Connection) fields() []any {
	return []any{
		&c.Team, &c.Integration, &c.Holder, &c.Target, &c.ConnectedBy, micros{&c.ConnectedAt},
		&c.ID, &c.Renewals, micros{&c.RenewingUntil}, validText{&c.Ended}, validText{&c.Wants}, &c.Sealed,
	}
}

// Connection returns an account's connection.
func (s *Store) Connection(ctx context.Context, a Account) (*Connection, error) {
	const query = `SELECT ` + connectionColumns + ` FROM connections` + isAccount
	return queryOne(ctx, s, (*Connection).fields, query, a.Team, a.Integration, a.Holder)
}

// Connections lists the team's own connections, those of one person in it, and everyone's to one integration.
func (s *Store) Connections(ctx context.Context, team, person, integration string) ([]Connection, error) {
	return queryAll(ctx, s, (*Connection).fields, `
		SELECT `+connectionColumns+` FROM connections WHERE team = $1 AND (holder IN ('', $2) OR integration = $3)`,
		team, person, integration)
}

// AllConnections lists everyone's connections in a team.
func (s *Store) AllConnections(ctx context.Context, team string) ([]Connection, error) {
	return queryAll(ctx, s, (*Connection).fields, `SELECT `+connectionColumns+` FROM connections WHERE team = $1`, team)
}

// Holders lists who has a connection to an integration that has not ended, the longest connected first.
func (s *Store) Holders(ctx context.Context, team, integration string) ([]string, error) {
	return s.queryStrings(ctx, `
		SELECT holder FROM connections WHERE team = $1 AND integration = $2 AND ended = ''
		ORDER BY connected_at, holder`, team, integration)
}

// PutConnection stores a connection, and drops any that the account had.
func (s *Store) PutConnection(ctx context.Context, c *Connection) error {
	return s.Atomically(ctx, c.Team, func(tx *Store) error {
		if _, err := tx.DropConnection(ctx, c.Account, c.ConnectedAt); err != nil {
			return err
		}
		return tx.putSettings(ctx, c.Team, `INSERT INTO connections (`+connectionColumns+`, person)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, NULLIF($3, ''))`, c.fields()...)
	})
}

// DropConnection removes an account's connection and queues its grant to be revoked. It reports whether there was one.
func (s *Store) DropConnection(ctx context.Context, a Account, now time.Time) (bool, error) {
	dropped, err := s.dropConnections(ctx, now, `team = $1 AND integration = $2 AND holder = $3`,
		a.Team, a.Integration, a.Holder)
	return len(dropped) > 0, err
}

// DropConnectionsOf drops a person's own connections in every team, and returns their accounts.
func (s *Store) DropConnectionsOf(ctx context.Context, person string, now time.Time) ([]Account, error) {
	return s.dropConnections(ctx, now, `person = $1`, person)
}

// DropConnectionsTo drops everyone's connections to an integration.
func (s *Store) DropConnectionsTo(ctx context.Context, team, integration string, now time.Time) error {
	_, err := s.dropConnections(ctx, now, `team = $1 AND integration = $2`, team, integration)
	return err
}

// dropStrayConnections drops the connections that were made for somewhere that an integration no longer points.
func (s *Store) dropStrayConnections(ctx context.Context, team string, i *Integration) error {
	_, err := s.dropConnections(ctx, i.AppliedAt, `team = $1 AND integration = $2 AND target <> $3`,
		team, i.ID, i.Target())
	return err
}

// changeConnection updates the grant that c was read with, if it meets a further condition, which may be empty.
// The arguments of set and condition start at $5.
func (s *Store) changeConnection(ctx context.Context, c *Connection, set, condition string, args ...any) (bool, error) {
	args = append([]any{c.Team, c.Integration, c.Holder, c.ID}, args...)
	return s.changedInTeam(ctx, c.Team, `UPDATE connections SET `+set+isAccount+` AND id = $4 `+condition, args...)
}

// ClaimRenewal takes the lease on renewing c, and reports whether it did. It does not if
// another process has the lease, or has renewed or ended the grant since c was read.
func (s *Store) ClaimRenewal(ctx context.Context, c *Connection, now, until time.Time) (bool, error) {
	const isFree = `AND renewals = $6 AND renewing_until <= $7 AND ended = ''`
	return s.changeConnection(ctx, c, `renewing_until = $5`, isFree, micros{&until}, c.Renewals, micros{&now})
}

// ExtendRenewal moves the end of the lease on renewing c. It reports false if that renewal is over.
func (s *Store) ExtendRenewal(ctx context.Context, c *Connection, until time.Time) (bool, error) {
	const isUnderWay = `AND renewals = $6 AND renewing_until > 0`
	return s.changeConnection(ctx, c, `renewing_until = $5`, isUnderWay, micros{&until}, c.Renewals)
}

// Renewed stores c's new grant, and gives up the lease. It reports false if c has been dropped or revoked.
func (s *Store) Renewed(ctx context.Context, c *Connection) (stored bool, err error) {
	const set = `sealed = $5, renewals = renewals + 1, renewing_until = 0, ended = ''`
	// The old grant may no longer work, so the new one must be kept.
	err = s.AtAnyVersion(ctx, c.Team, func(tx *Store) error {
		stored, err = tx.changeConnection(ctx, c, set, ``, c.Sealed)
		return err
	})
	return stored && err == nil, err
}

// Revoked stores c.Ended and c.Sealed, for a connection whose grant has been revoked. It changes nothing if
// the grant has been renewed since c was read. The connection gets a new ID, so that a renewal that is
// under way cannot bring it back.
func (s *Store) Revoked(ctx context.Context, c *Connection, now time.Time) error {
	return s.Atomically(ctx, c.Team, func(tx *Store) error {
		changed, err := tx.changeConnection(ctx, c, `id = $5, ended = $6, sealed = $7`, `AND renewals = $8`,
			rand.Text(), c.Ended, c.Sealed, c.Renewals)
		if !changed {
			return err
		}
		return tx.resumeRevocations(ctx, c.Account, now)
	})
}

// NotRenewed gives up the lease, and stores c.Ended.
func (s *Store) NotRenewed(ctx context.Context, c *Connection) error {
	_, err := s.changeConnection(ctx, c, `renewing_until = 0, ended = $5`, `AND renewals = $6`, c.Ended, c.Renewals)
	return err
}

// PutWants stores the scopes that the API has asked of a connection.
func (s *Store) PutWants(ctx context.Context, c *Connection) error {
	_, err := s.changeConnection(ctx, c, `wants = $5`, ``, c.Wants)
	return err
}

// Attempt is a connection that has been begun, by one person with one token.
type Attempt struct {
	State, Team, Person, Token string
	Integration                string
	ExpiresAt                  time.Time
	Sealed                     []byte
}

// AddAttempt stores an attempt, and clears away those that have expired.
func (s *Store) AddAttempt(ctx context.Context, a *Attempt, now time.Time) error {
	return s.Atomically(ctx, a.Team, func(tx *Store) error {
		err := tx.exec(ctx, `DELETE FROM connection_attempts WHERE team = $1 AND expires_at <= $2`,
			a.Team, micros{&now})
		if err != nil {
			return err
		}
		return tx.exec(ctx, `
			INSERT INTO connection_attempts (state, team, person, token, integration, expires_at, sealed)
			VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			a.State, a.Team, a.Person, a.Token, a.Integration, micros{&a.ExpiresAt}, a.Sealed)
	})
}

// TakeAttempt removes the unexpired attempt with a's State, Team, Person and Token, and fills in a's Integration
// and Sealed from it.
func (s *Store) TakeAttempt(ctx context.Context, a *Attempt, now time.Time) error {
	fields := func(*struct{}) []any { return []any{&a.Integration, &a.Sealed} }
	return s.Atomically(ctx, a.Team, func(tx *Store) error {
		_, err := queryOne(ctx, tx, fields, `
			DELETE FROM connection_attempts
			WHERE state = $1 AND team = $2 AND person = $3 AND token = $4 AND expires_at > $5
			RETURNING integration, sealed`, a.State, a.Team, a.Person, a.Token, micros{&now})
		return err
	})
}

// OAuthClient returns a registered client, sealed.
func (s *Store) OAuthClient(ctx context.Context, team, id string) (*[]byte, error) {
	return queryOne(ctx, s, oneColumn[[]byte], `SELECT sealed FROM oauth_clients WHERE team = $1 AND id = $2`, team, id)
}

// PutOAuthClient stores a registered client, in place of any with that id.
func (s *Store) PutOAuthClient(ctx context.Context, team, id string, sealed []byte) error {
	return s.exec(ctx, `
		INSERT INTO oauth_clients (team, id, sealed) VALUES ($1, $2, $3)
		ON CONFLICT (team, id) DO UPDATE SET sealed = excluded.sealed`, team, id, sealed)
}

// RemoveOAuthClient forgets a registered client.
func (s *Store) RemoveOAuthClient(ctx context.Context, team, id string) error {
	return s.exec(ctx, `DELETE FROM oauth_clients WHERE team = $1 AND id = $2`, team, id)
}
