package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/internal/workspace/wholefile"
)

// Backup copies the SQLite database in Home to a new file, while others may be using it. It needs no key.
func (s Settings) Backup(ctx context.Context, file string) error {
	if err := s.checkExists(""); err != nil {
		return err
	}
	err := wholefile.Create(file, func(draft string) error {
		return store.WriteBackup(ctx, filepath.Join(s.Home, databaseFile), draft)
	})
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a backup replaces nothing; give a new name", file)
	}
	return err
}

// Restore says what to restore. It has either a File or a Database.
type Restore struct {
	// File is a backup of SQLite, which becomes the database in Home.
	File string
	// Database is the URL of a PostgreSQL database, into which a backup has been loaded.
	Database string
	// AcceptKey goes on under the present key, in place of one that is lost.
	AcceptKey bool
}

// Restore makes a workspace from a backup. See [server.Restore]. If it fails or is killed, it can be run again.
func (s Settings) Restore(ctx context.Context, asked Restore) (restored *server.Restored, err error) {
	if asked.Database != "" {
		config, err := s.openSealed(ctx, asked.Database)
		if err != nil {
			return nil, err
		}
		return restore(ctx, config, asked)
	}
	if _, err := os.Stat(asked.File); err != nil {
		return nil, err
	}
	if err := s.makeHome(); err != nil {
		return nil, err
	}
	target := filepath.Join(s.Home, databaseFile)
	// SQLite would play an earlier database's log into the new one.
	for _, file := range []string{target, target + "-wal"} {
		if _, err := os.Lstat(file); err == nil {
			return nil, fmt.Errorf("%s exists, and a restore overwrites no workspace; stop the server and move "+
				"%s* out of that folder, or set SPOTLIGHT_HOME to a new one", file, databaseFile)
		}
	}
	err = wholefile.Create(target, func(draft string) error {
		if err := store.ReadBackup(ctx, asked.File, draft); err != nil {
			return err
		}
		db, err := store.Open(ctx, draft)
		if err != nil {
			return err
		}
		restored, err = restore(ctx, server.Config{Store: db, Vault: s.vault()}, asked)
		if err != nil {
			return err
		}
		if _, err := os.Stat(draft + "-wal"); err == nil {
			return store.ErrFull // Closing could not move the log into the database, and does not say so.
		}
		return nil
	})
	return restored, err
}

// restore closes the store.
func restore(ctx context.Context, config server.Config, asked Restore) (_ *server.Restored, err error) {
	defer func() { err = errors.Join(err, config.Store.Close()) }()
	if asked.AcceptKey {
		if _, err := config.Vault.AcceptKey(ctx, config.Store); err != nil {
			return nil, err
		}
	}
	err = server.Unlock(ctx, config)
	if wrong, ok := errors.AsType[*vault.WrongKeyError](err); ok {
		return nil, fmt.Errorf("%s. Give it the key that it had when the backup was taken. "+
			"If that is lost, add --accept-key; the secrets must then be set again", wrong.Cause)
	}
	if err != nil {
		return nil, err
	}
	return server.Restore(ctx, config)
}
