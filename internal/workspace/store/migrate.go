package store

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A migration that has been released is never edited. Each is named for its version, and may have a second
// file for PostgreSQL alone.
//
//go:embed migrations/*.sql
var migrations embed.FS

func latestMigration() int {
	files, _ := fs.Glob(migrations, "migrations/????.sql") // It is embedded.
	return len(files)
}

// ErrNewer says that the database has a migration which this release does not know.
var ErrNewer = errors.New("a newer release wrote this database")

// versionQuery gives the last migration that the database has had.
const versionQuery = `SELECT COALESCE(MAX(version), 0) FROM migrations`

func (s *Store) version(ctx context.Context) (int, error) {
	version, err := queryOne(ctx, s, oneColumn[int], versionQuery)
	if err != nil {
		return 0, err
	}
	return *version, nil
}

// CheckVersion returns [ErrNewer] once a newer release has migrated the database, [ErrReplaced] once its file has
// gone, or else why it does not answer.
func (s *Store) CheckVersion(ctx context.Context) error {
	if err := s.refuseReplaced(); err != nil {
		return err
	}
	version, err := s.version(ctx)
	if err != nil {
		return err
	}
	return s.refuseNewer(version)
}

func (d *database) refuseNewer(version int) error {
	if version <= d.latest {
		return nil
	}
	return fmt.Errorf("%w: it has version %d, and this release reads up to %d; upgrade Spotlight",
		ErrNewer, version, d.latest)
}

// migrate brings the database up to date. When there is nothing to do, as on nearly every command, it costs one query.
func (s *Store) migrate(ctx context.Context) error {
	if version, err := s.version(ctx); err == nil && version == s.latest {
		return nil
	}
	return s.AtAnyVersion(ctx, api.AllTeams, func(tx *Store) error {
		if err := tx.exec(ctx, `CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)`); err != nil {
			return err
		}
		version, err := tx.version(ctx)
		if err != nil {
			return err
		}
		if err := s.refuseNewer(version); err != nil {
			return err
		}
		if version > 0 {
			// A migration and another server's transaction could each hold a table that the other needs.
			if err := tx.lockEach(ctx, `SELECT id FROM teams`); err != nil {
				return err
			}
		}
		for next := version + 1; next <= s.latest; next++ {
			if err := tx.runMigration(ctx, next); err != nil {
				return fmt.Errorf("migration %d: %w", next, err)
			}
		}
		return tx.ensureIdentity(ctx)
	})
}

func (s *Store) runMigration(ctx context.Context, version int) error {
	script, err := migrations.ReadFile(fmt.Sprintf("migrations/%04d.sql", version))
	if err != nil {
		return err
	}
	more, _ := migrations.ReadFile(fmt.Sprintf("migrations/%04d.postgres.sql", version)) // Most have none.
	if err := s.exec(ctx, string(script)+s.onPostgres(string(more))); err != nil {
		return err
	}
	return s.exec(ctx, `INSERT INTO migrations (version) VALUES ($1)`, version)
}

// ensureIdentity gives the workspace its ID, unless it has one.
func (s *Store) ensureIdentity(ctx context.Context) error {
	id := "ws" + strings.ToLower(rand.Text()[:14])
	return s.exec(ctx, `INSERT INTO workspace (id) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM workspace)`, id)
}
