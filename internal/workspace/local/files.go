// Package local confines what a program reads of its user's files, and bundles them for a workspace.
package local

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
)

// projectFiles opens the files that the user named, and any other inside their
// folders or the working directory. Unlike most file systems, it takes the
// system's own paths, so that messages show them as they were typed.
type projectFiles struct {
	named   []string
	folders []string // absolute, with symbolic links resolved
}

// Files returns the named files, with any other inside their folders or the working directory.
func Files(named ...string) fs.FS {
	p := &projectFiles{}
	folders := []string{"."}
	for _, name := range named {
		p.named = append(p.named, filepath.Clean(name))
		folders = append(folders, filepath.Dir(name))
	}
	for _, folder := range folders {
		// A missing folder is reported when its file is opened.
		if resolved, err := realPath(folder); err == nil {
			p.folders = append(p.folders, resolved)
		}
	}
	return p
}

func realPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		// ".." must start from where the working directory really is.
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = dir + string(filepath.Separator) + name
	}
	return filepath.EvalSymlinks(name)
}

// Open implements fs.FS.
func (p *projectFiles) Open(name string) (fs.File, error) {
	name = filepath.Clean(name)
	if slices.Contains(p.named, name) {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		return f, nil
	}
	resolved, err := realPath(name)
	if err != nil {
		return nil, err
	}
	for _, folder := range p.folders {
		inside, err := filepath.Rel(folder, resolved)
		if err != nil || !filepath.IsLocal(inside) {
			continue
		}
		// Reading a pipe could block for ever.
		if info, err := os.Stat(resolved); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%w: it is not a regular file", integration.ErrNotAllowed)
		}
		return os.OpenInRoot(folder, inside)
	}
	const outside = "it is outside the description's folder and the working directory"
	return nil, fmt.Errorf("%w: %s", integration.ErrNotAllowed, outside)
}
