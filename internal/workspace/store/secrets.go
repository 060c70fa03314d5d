package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Secret is a secret with its sealed value.
type Secret struct {
	api.Secret
	Sealed []byte
	// keptRevision is the revision that it had before it was sealed under a new key, or is empty.
	keptRevision string
}

// Described returns what the API says of the secret. Sealing takes a random nonce and the
// workspace's key, so no guess at the value can be tried against the revision.
func (s *Secret) Described() api.Secret {
	described := s.Secret
	sum := sha256.Sum256(s.Sealed)
	described.Revision = cmp.Or(s.keptRevision, hex.EncodeToString(sum[:16]))
	return described
}

func (s *Secret) fields() []any {
	return []any{&s.Name, &s.SetBy, micros{&s.SetAt}, inJSON(&s.Bindings), &s.Sealed, &s.keptRevision}
}

// Secrets lists a team's secrets by name, without UsedBy. They include the shared ones whose names it has not taken.
func (s *Store) Secrets(ctx context.Context, team string) ([]Secret, error) {
	found, err := queryAll(ctx, s, func(s *Secret) []any { return append(s.fields(), &s.Shared) }, `
		SELECT name, set_by, set_at, bindings, sealed, kept_revision, team = $2 FROM secrets
		WHERE team = $1 OR team = $2 AND name NOT IN (SELECT name FROM secrets WHERE team = $1)`, team, api.AllTeams)
	slices.SortFunc(found, func(a, b Secret) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

// SecretUsers lists the integrations whose calls need a secret.
func (s *Store) SecretUsers(ctx context.Context, team, name string) ([]string, error) {
	const query = `SELECT integration FROM secret_uses WHERE team = $1 AND secret = $2 ORDER BY integration`
	return s.queryStrings(ctx, query, team, name)
}

// PutSecret stores a secret, in place of any of that name.
func (s *Store) PutSecret(ctx context.Context, team string, secret *Secret) error {
	_, err := s.changeSecrets(ctx, team, `
		INSERT INTO secrets (name, set_by, set_at, bindings, sealed, kept_revision, team)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (team, name) DO UPDATE SET set_by = excluded.set_by, set_at = excluded.set_at,
			bindings = excluded.bindings, sealed = excluded.sealed, kept_revision = excluded.kept_revision`,
		append(secret.fields(), team)...)
	return err
}

// DropSecret removes a secret, even one that is in use, and reports whether it was there.
func (s *Store) DropSecret(ctx context.Context, team, name string) (bool, error) {
	return s.changeSecrets(ctx, team, `DELETE FROM secrets WHERE team = $1 AND name = $2`, team, name)
}

// RemoveSecret removes a secret unless it is in use, and reports whether it did.
func (s *Store) RemoveSecret(ctx context.Context, team, name string) (bool, error) {
	return s.changeSecrets(ctx, team, `
		DELETE FROM secrets WHERE team = $1 AND name = $2
		AND NOT EXISTS (SELECT 1 FROM secret_uses WHERE team = $1 AND secret = $2)`, team, name)
}
