package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	err = errors.Join(err, write(f), f.Close())
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}

// makeDir makes a folder, and returns its absolute path with symbolic links resolved.
func makeDir(name string) (string, error) {
	if err := os.MkdirAll(name, 0o777); err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// writeFiles writes files under dir, and returns their paths in order.
func writeFiles(dir string, files map[string][]byte) ([]string, error) {
	var written []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		write := func(w io.Writer) error {
			_, err := w.Write(files[name])
			return err
		}
		if err := writeTo(path, nil, write); err != nil {
			return nil, err
		}
		written = append(written, path)
	}
	return written, nil
}
