// Package wholefile makes files that are either whole or absent, wherever a kill or a power cut comes.
// Only their owner can read them.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create has fill write an empty draft, and then gives that the name file. If the name is taken, the error is
// [fs.ErrExist]. Of two processes, one wins.
func Create(file string, fill func(draft string) error) error {
	if _, err := os.Lstat(file); err == nil {
		return fs.ErrExist
	}
	return write(file, fill, placeNew)
}

func placeNew(draft, file string) error {
	err := os.Link(draft, file)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Backups often go to a network share or a removable disk, which may have no links.
	if _, err := os.Lstat(file); err == nil {
		return fs.ErrExist
	}
	return os.Rename(draft, file)
}

// Replace is [Create] in place of any file that has the name.
func Replace(file string, fill func(draft string) error) error { return write(file, fill, os.Rename) }

// Text returns what fills a draft with text.
func Text(text string) func(draft string) error {
	return func(draft string) error { return os.WriteFile(draft, []byte(text), 0o600) }
}

func write(file string, fill func(draft string) error, place func(draft, file string) error) error {
	// The draft has a folder of its own, so that whatever fill leaves beside it goes too.
	folder, err := os.MkdirTemp(filepath.Dir(file), "."+filepath.Base(file)+".draft-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(folder) }() // The file is in place, or there is a better error.
	draft := filepath.Join(folder, filepath.Base(file))
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	if err := flush(draft, os.O_WRONLY); err != nil {
		return err
	}
	if err := place(draft, file); err != nil {
		return err
	}
	_ = flush(filepath.Dir(file), os.O_RDONLY) // Windows and some file systems cannot do this to a folder.
	return nil
}

func flush(name string, access int) error {
	f, err := os.OpenFile(name, access, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
