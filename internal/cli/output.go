package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeTo sends a result to standard output, or to the named file.
func writeTo(name string, stdout io.Writer, write func(io.Writer) error) error {
	if name == "" || name == "-" {
		return write(stdout)
	}
	err := replaceFile(name, write)
	var withPath *fs.PathError
	if errors.As(err, &withPath) { // the temporary file's name would only confuse
		err = withPath.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// replaceFile replaces a file in one step, keeping its permissions and any
// symbolic link to it. If anything fails, the old file stays as it was.
func replaceFile(name string, write func(io.Writer) error) error {
	old, err := os.Stat(name)
	exists := err == nil
	if exists && !old.Mode().IsRegular() { // a device or a pipe is written, not replaced
		f, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	mode := fs.FileMode(0o666)
	if exists {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return err
		}
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(name), ".spotlight-"+rand.Text()[:10])
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if exists {
		err = f.Chmod(mode) // the umask may have narrowed it
	}
	if err = errors.Join(err, write(f), f.Close()); err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}
