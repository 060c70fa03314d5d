package store

import (
	"context"
	"embed"
	"fmt"
)

// A migration that has been released is never edited. Each is named for its version.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) version(ctx context.Context) (int, error) {
	version, err := one(ctx, s, itself[int], `SELECT COALESCE(MAX(version), 0) FROM migrations`)
	if err != nil {
		return 0, err
	}
	return *version, nil
}

// migrate costs one query when there is nothing to do, which is on nearly every command.
func (s *Store) migrate(ctx context.Context) error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if version, err := s.version(ctx); err == nil && version == len(files) {
		return nil
	}
	return s.Atomically(ctx, func(tx *Store) error {
		if err := tx.exec(ctx, `CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)`); err != nil {
			return err
		}
		version, err := tx.version(ctx)
		if err != nil {
			return err
		}
		if version > len(files) {
			return fmt.Errorf("a newer release wrote this database: it has version %d, and this release reads up to %d; upgrade Spotlight", version, len(files))
		}
		for next := version + 1; next <= len(files); next++ {
			script, err := migrations.ReadFile(fmt.Sprintf("migrations/%04d.sql", next))
			if err == nil {
				err = tx.exec(ctx, string(script))
			}
			if err == nil {
				err = tx.exec(ctx, `INSERT INTO migrations (version) VALUES ($1)`, next)
			}
			if err != nil {
				return fmt.Errorf("migration %d: %w", next, err)
			}
		}
		return tx.name(ctx)
	})
}
