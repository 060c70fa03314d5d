package store

import "context"

// Sealing is the state of the workspace's encryption.
type Sealing struct {
	// KeyCheck opens under the right key alone. It is nil until a process has recorded one.
	KeyCheck []byte
	// FingerprintKeys holds, sealed, the keys that made fingerprints before each change of key. It may be nil.
	FingerprintKeys []byte
	// JournalSealed says that no call and no tool is left in the clear.
	JournalSealed bool
}

// Sealing returns the state of the workspace's encryption.
func (s *Store) Sealing(ctx context.Context) (*Sealing, error) {
	fields := func(state *Sealing) []any {
		return []any{&state.KeyCheck, &state.FingerprintKeys, &state.JournalSealed}
	}
	return queryOne(ctx, s, fields, `SELECT key_check, fingerprint_keys, journal_sealed FROM workspace`)
}

// PutFingerprintKeys replaces [Sealing.FingerprintKeys].
func (s *Store) PutFingerprintKeys(ctx context.Context, sealed []byte) error {
	return s.exec(ctx, `UPDATE workspace SET fingerprint_keys = $1`, sealed)
}

// PutKeyCheck records the workspace's key.
func (s *Store) PutKeyCheck(ctx context.Context, check []byte) error {
	return s.exec(ctx, `UPDATE workspace SET key_check = $1`, check)
}

// NeedsNoKey reports whether nothing depends on the workspace's key. That is never
// so once it has been served, or on PostgreSQL, since a server may be about to use the key.
func (s *Store) NeedsNoKey(ctx context.Context) (bool, error) {
	if s.postgres {
		return false, nil
	}
	used, err := queryOne(ctx, s, oneColumn[bool], `SELECT EXISTS (SELECT 1 FROM workspace WHERE welcomed) OR
		EXISTS (SELECT 1 FROM secrets) OR EXISTS (SELECT 1 FROM integrations) OR EXISTS (SELECT 1 FROM calls) OR
		EXISTS (SELECT 1 FROM hooks) OR EXISTS (SELECT 1 FROM oauth_clients) OR EXISTS (SELECT 1 FROM revocations)`)
	if err != nil {
		return false, err
	}
	return !*used, nil
}

// TeamSecret is a secret with the team that holds it.
type TeamSecret struct {
	Team string
	Secret
}

// EverySecret lists the secrets of all teams, by which a key can be tried.
func (s *Store) EverySecret(ctx context.Context) ([]TeamSecret, error) {
	return queryAll(ctx, s, func(t *TeamSecret) []any { return append(t.fields(), &t.Team) },
		`SELECT name, set_by, set_at, bindings, sealed, kept_revision, team FROM secrets ORDER BY team, name`)
}

// SealedSetting is a hook or a definition, as it is stored.
type SealedSetting struct {
	// Kind is "hook" or "definition". With Team and ID, it is the label.
	Kind, Team, ID string
	Sealed         []byte
}

// SomeSealedSettings returns a few, by which a key can be tried in a workspace that has no secret.
func (s *Store) SomeSealedSettings(ctx context.Context) ([]SealedSetting, error) {
	return queryAll(ctx, s, func(v *SealedSetting) []any { return []any{&v.Kind, &v.Team, &v.ID, &v.Sealed} }, `
		SELECT 'hook', team, id, sealed FROM hooks
		UNION ALL SELECT 'definition', team, id, definition FROM integrations WHERE definition IS NOT NULL
		LIMIT 10`)
}
