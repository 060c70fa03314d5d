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
	stateFolder = harness.StateFolder
	lockFile    = "lock"
	// mostAtOnce is how many runs with a profile can share a working directory.
	mostAtOnce = 1000
)

// A state is a folder that one run has to itself. The repository around it is
// anyone's, so no link in it is followed and nothing found in it is kept.
type state struct {
	*os.Root
	// path is absolute.
	path string
	lock *os.File
}

// claimState takes stateFolder or, while other runs hold that, its first free numbered
// folder. It removes whatever the harnesses' folders there held.
func claimState(dir string) (*state, error) {
	work, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = work.Close() }() // a folder has nothing to flush
	if err := ownFolder(work, filepath.Dir(stateFolder)); err != nil {
		return nil, err
	}
	for n := 1; n <= mostAtOnce; n++ {
		folder := stateFolder
		if n > 1 {
			folder += "/" + strconv.Itoa(n)
		}
		if s, err := claim(work, folder); s != nil || err != nil {
			return s, err
		}
	}
	return nil, fmt.Errorf("this directory is at its limit of %d runs at once", mostAtOnce)
}

// claim returns nil if another run holds the folder.
func claim(work *os.Root, folder string) (_ *state, err error) {
	if err := ownFolder(work, folder); err != nil {
		return nil, err
	}
	s := &state{path: filepath.Join(work.Name(), folder)}
	if s.Root, err = work.OpenRoot(folder); err != nil {
		return nil, err
	}
	held, err := s.hold()
	if err == nil && held {
		err = s.put(".gitignore", []byte("*\n"))
	}
	for _, h := range harnesses() {
		if err == nil && held {
			err = s.RemoveAll(h.folder)
		}
	}
	if err != nil || !held {
		s.release()
		return nil, err
	}
	return s, nil
}

// ownFolder makes a folder, and refuses anything else of that name. Even a link that
// stays inside the working directory would have a run replace the user's files.
func ownFolder(work *os.Root, name string) error {
	if err := work.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := work.Lstat(name)
	if err == nil && info.Mode().Type() != fs.ModeDir {
		return fmt.Errorf("%s is a link or a file, where a run needs a folder; remove it", filepath.FromSlash(name))
	}
	return err
}

// hold takes the folder's lock, which the system lets go however this process ends.
func (s *state) hold() (held bool, err error) {
	if info, err := s.Lstat(lockFile); err == nil && !info.Mode().IsRegular() {
		if err := s.RemoveAll(lockFile); err != nil {
			return false, err
		}
	}
	if s.lock, err = s.OpenFile(lockFile, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return false, err
	}
	return tryLock(s.lock)
}

// put writes a new file, so never through a link of either kind.
func (s *state) put(name string, data []byte) error {
	if err := errors.Join(s.MkdirAll(filepath.Dir(name), 0o700), s.RemoveAll(name)); err != nil {
		return err
	}
	return s.WriteFile(name, data, 0o600)
}

func (s *state) release() {
	_, _ = s.lock.Close(), s.Close() // neither has anything to flush
}
