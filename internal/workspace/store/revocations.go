package store

import (
	"context"
	"time"
)

// revocationLease is how long one process has to revoke a grant before another may try. The request
// that drops a grant has it from the start, so that it is the one to learn and report the outcome.
const revocationLease = time.Minute

// Revocation is the grant of a dropped connection, which its authorization server has yet to revoke.
type Revocation struct {
	ID string
	Account
	Target string
	// Tries counts the times that a process has claimed it.
	Tries int
	// Reported says that the team's changes tell that it was not revoked.
	Reported bool
	// Sealed is the grant, sealed as it was in its connection.
	Sealed []byte
}

const revocationColumns = `id, team, integration, holder, target, tries, reported, sealed`

func (r *Revocation) fields() []any {
	return []any{&r.ID, &r.Team, &r.Integration, &r.Holder, &r.Target, &r.Tries, &r.Reported, &r.Sealed}
}

// AddRevocation queues a grant that is in no connection.
func (s *Store) AddRevocation(ctx context.Context, r *Revocation, now time.Time) error {
	due := now.Add(revocationLease)
	return s.exec(ctx, `INSERT INTO revocations (`+revocationColumns+`, due_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, append(r.fields(), micros{&due})...)
}

// dropConnections removes the connections that meet a condition, and queues their grants. Every
// removal of a connection goes through it. It returns the accounts that were connected.
func (s *Store) dropConnections(ctx context.Context, now time.Time, which string, args ...any) ([]Account, error) {
	var accounts []Account
	err := s.Atomically(ctx, noTeam, func(tx *Store) error {
		dropped, err := queryAll(ctx, tx, (*Revocation).fields, `DELETE FROM connections WHERE `+which+`
			RETURNING id, team, integration, holder, target, 0, FALSE, sealed`, args...)
		if err != nil {
			return err
		}
		for _, r := range dropped {
			accounts = append(accounts, r.Account)
			if err := tx.resumeRevocations(ctx, r.Account, now); err != nil {
				return err
			}
			if err := tx.AddRevocation(ctx, &r, now); err != nil {
				return err
			}
		}
		return nil
	})
	return accounts, err
}

// resumeRevocations queues afresh the older grants that were put off for the sake of an account's connection.
func (s *Store) resumeRevocations(ctx context.Context, a Account, now time.Time) error {
	due := now.Add(revocationLease)
	return s.exec(ctx, `UPDATE revocations SET tries = 0, due_at = $4`+isAccount+` AND due_at = 0`,
		a.Team, a.Integration, a.Holder, micros{&due})
}

// UntriedRevocations lists the revocations of an account that no process has claimed. A field of the account
// that is empty matches any.
func (s *Store) UntriedRevocations(ctx context.Context, of Account) ([]Revocation, error) {
	return queryAll(ctx, s, (*Revocation).fields, `SELECT `+revocationColumns+` FROM revocations
		WHERE tries = 0 AND $1 IN ('', team) AND $2 IN ('', integration) AND $3 IN ('', holder)
		ORDER BY team, integration, holder, id`, of.Team, of.Integration, of.Holder)
}

// DueRevocations lists some of the revocations, in any team, whose time has come.
func (s *Store) DueRevocations(ctx context.Context, now time.Time) ([]Revocation, error) {
	return queryAll(ctx, s, (*Revocation).fields, `SELECT `+revocationColumns+` FROM revocations
		WHERE due_at BETWEEN 1 AND $1 ORDER BY due_at LIMIT 64`, micros{&now})
}

// ClaimRevocation takes the lease on r and counts a try. It reports false if another process has done so first.
func (s *Store) ClaimRevocation(ctx context.Context, r *Revocation, now time.Time) (bool, error) {
	until := now.Add(revocationLease)
	claimed, err := s.changedInTeam(ctx, r.Team,
		`UPDATE revocations SET tries = tries + 1, due_at = $3 WHERE id = $1 AND tries = $2`,
		r.ID, r.Tries, micros{&until})
	if claimed {
		r.Tries++
	}
	return claimed, err
}

// RetryRevocation sets when to try again, after a failure that the caller reports.
func (s *Store) RetryRevocation(ctx context.Context, id string, at time.Time) error {
	return s.exec(ctx, `UPDATE revocations SET due_at = $2, reported = TRUE WHERE id = $1`, id, micros{&at})
}

// DeferRevocation has r wait until its account's connection is dropped. If that has happened already, r stays due.
func (s *Store) DeferRevocation(ctx context.Context, r *Revocation) error {
	return s.exec(ctx, `UPDATE revocations SET due_at = 0, reported = TRUE WHERE id = $4
		AND EXISTS (SELECT 1 FROM connections`+isAccount+`)`, r.Team, r.Integration, r.Holder, r.ID)
}

// RemoveRevocation forgets a grant for good.
func (s *Store) RemoveRevocation(ctx context.Context, id string) error {
	return s.exec(ctx, `DELETE FROM revocations WHERE id = $1`, id)
}
