package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spotlight-tools/spotlight/harness"
)

const (
	lockFile = "lock"
	// maxRuns is how many runs with a profile can share a working directory at once.
	maxRuns = 1000
)

// A stateDir is a folder that one run has to itself. Anyone may have written the
// repository around it, so no link in it is followed and nothing found in it is kept.
type stateDir struct {
	root *os.Root
	// path is absolute.
	path string
	lock *os.File
}

// claimState takes the state folder of a working directory or, while another run holds that,
// the first free numbered folder within it. It removes whatever the harnesses' folders there held.
func claimState(dir string) (*stateDir, error) {
	work, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = work.Close() }() // A folder has nothing to flush.
	if err := ensureFolder(work, filepath.Dir(harness.StateFolder)); err != nil {
		return nil, err
	}
	for n := 1; n <= maxRuns; n++ {
		folder := harness.StateFolder
		if n > 1 {
			folder += "/" + strconv.Itoa(n)
		}
		state, err := tryClaim(work, folder)
		if state != nil || err != nil {
			return state, err
		}
	}
	return nil, fmt.Errorf("this directory is at its limit of %d runs at once", maxRuns)
}

// tryClaim locks and clears a folder. It returns nil if another run holds the folder.
func tryClaim(work *os.Root, folder string) (*stateDir, error) {
	if err := ensureFolder(work, folder); err != nil {
		return nil, err
	}
	root, err := work.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	s := &stateDir{root: root, path: filepath.Join(work.Name(), folder)}
	locked, err := s.takeLock()
	if err != nil || !locked {
		s.release()
		return nil, err
	}
	if err := s.reset(); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// ensureFolder makes a folder, and refuses anything else of that name. Even a link that
// stays inside the working directory would have a run replace the user's files.
func ensureFolder(work *os.Root, name string) error {
	if err := work.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := work.Lstat(name)
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeDir {
		return fmt.Errorf("%s is a link or a file, where a run needs a folder; remove it", filepath.FromSlash(name))
	}
	return nil
}

// takeLock takes the folder's lock, which the system lets go however this process ends.
func (s *stateDir) takeLock() (locked bool, err error) {
	info, err := s.root.Lstat(lockFile)
	if err == nil && !info.Mode().IsRegular() {
		if err := s.root.RemoveAll(lockFile); err != nil {
			return false, err
		}
	}
	s.lock, err = s.root.OpenFile(lockFile, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	return tryLock(s.lock)
}

// reset keeps the folder out of git, and removes the harnesses' folders.
func (s *stateDir) reset() error {
	if err := s.write(".gitignore", []byte("*\n")); err != nil {
		return err
	}
	for _, setup := range harnessSetups() {
		if err := s.root.RemoveAll(setup.folder); err != nil {
			return err
		}
	}
	return nil
}

// pathOf returns the absolute path of a file, given its slash-separated name in the folder.
func (s *stateDir) pathOf(name string) string { return filepath.Join(s.path, filepath.FromSlash(name)) }

// write always makes a new file, so it never writes through a symbolic or a hard link.
func (s *stateDir) write(name string, data []byte) error {
	if err := s.root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := s.root.RemoveAll(name); err != nil {
		return err
	}
	return s.root.WriteFile(name, data, 0o600)
}

// release lets another run claim the folder. Neither the lock nor the folder has anything to flush.
func (s *stateDir) release() {
	_ = s.lock.Close()
	_ = s.root.Close()
}
