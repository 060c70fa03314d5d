package store

import (
	"context"
	"time"
)

// Listing names an integration whose tools are listed again from time to time.
type Listing struct{ Team, Integration string }

func (l *Listing) fields() []any { return []any{&l.Team, &l.Integration} }

// ListingHistory is what one apply or listing leaves for the next.
type ListingHistory struct {
	// Include is how the apply narrowed the tools.
	Include []string `json:"include,omitempty"`
	// Waited holds, sorted, each name of each tool that has waited and that no apply has freed since.
	Waited []string `json:"waited,omitempty"`
	// Held holds the IDs of the tools that the last listing would have freed.
	Held []string `json:"held,omitempty"`
}

// ListingHistory returns what the last apply or listing left. It is not found for an integration that is not followed.
func (s *Store) ListingHistory(ctx context.Context, l Listing) (*ListingHistory, error) {
	const query = `SELECT memory FROM listings WHERE team = $1 AND integration = $2`
	return queryOne(ctx, s, jsonColumn[ListingHistory], query, l.Team, l.Integration)
}

// Follow has an integration listed again, counting from a time. Any listing that is under way loses its lease.
func (s *Store) Follow(ctx context.Context, l Listing, history *ListingHistory, from time.Time) error {
	return s.putSettings(ctx, l.Team, `
		INSERT INTO listings (team, integration, tried_at, memory, lease, lease_until) VALUES ($1, $2, $3, $4, '', 0)
		ON CONFLICT (team, integration) DO UPDATE SET
			tried_at = excluded.tried_at, memory = excluded.memory, lease = '', lease_until = 0`,
		l.Team, l.Integration, micros{&from}, inJSON(history))
}

// Unfollow undoes [Store.Follow].
func (s *Store) Unfollow(ctx context.Context, l Listing) error {
	return s.putSettings(ctx, l.Team, `DELETE FROM listings WHERE team = $1 AND integration = $2`, l.Team, l.Integration)
}

// DueListings returns some of the listings that have not been tried after the time since and are not under way,
// the longest due first. An empty field of among stands for any.
func (s *Store) DueListings(ctx context.Context, among Listing, since, now time.Time) ([]Listing, error) {
	return queryAll(ctx, s, (*Listing).fields, `
		SELECT team, integration FROM listings
		WHERE $1 IN ('', team) AND $2 IN ('', integration) AND tried_at <= $3 AND lease_until < $4
		ORDER BY tried_at LIMIT 32`, among.Team, among.Integration, micros{&since}, micros{&now})
}

// LeaseListing takes the lease on a listing that is due, and counts it as tried. Of all who ask, one gets it.
func (s *Store) LeaseListing(ctx context.Context, l Listing, holder string, since, now, until time.Time) (bool, error) {
	return s.changedInTeam(ctx, l.Team, `
		UPDATE listings SET lease = $3, tried_at = $5, lease_until = $6
		WHERE team = $1 AND integration = $2 AND tried_at <= $4 AND lease_until < $5`,
		l.Team, l.Integration, holder, micros{&since}, micros{&now}, micros{&until})
}

// RenewListingLease moves the end of a listing's lease, and reports whether holder still had it.
func (s *Store) RenewListingLease(ctx context.Context, l Listing, holder string, until time.Time) (bool, error) {
	return s.changed(ctx, `UPDATE listings SET lease_until = $4 WHERE team = $1 AND integration = $2 AND lease = $3`,
		l.Team, l.Integration, holder, micros{&until})
}

// ReleaseListing gives up a listing's lease, and reports whether holder still had it.
func (s *Store) ReleaseListing(ctx context.Context, l Listing, holder string) (bool, error) {
	return s.changed(ctx, `
		UPDATE listings SET lease = '', lease_until = 0 WHERE team = $1 AND integration = $2 AND lease = $3`,
		l.Team, l.Integration, holder)
}

// DeferListing marks a released listing as left for a process that can wait longer. Any new lease clears the mark.
func (s *Store) DeferListing(ctx context.Context, l Listing) error {
	return s.exec(ctx, `UPDATE listings SET lease = 'put off' WHERE team = $1 AND integration = $2`, l.Team, l.Integration)
}

// DeferredListings returns the listings of every team that [Store.DeferListing] has marked.
func (s *Store) DeferredListings(ctx context.Context) ([]Listing, error) {
	return queryAll(ctx, s, (*Listing).fields, `SELECT team, integration FROM listings WHERE lease = 'put off'`)
}
