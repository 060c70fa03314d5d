package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
)

// Linux gives up on a path that is past either of these limits.
const (
	maxLinks      = 40
	maxPathLength = 4096
)

// linkTargets returns where a request's paths really lead, if symbolic links take them elsewhere.
func linkTargets(request *harness.Request) []string {
	if request.Kind != harness.Read && request.Kind != harness.Edit {
		return nil
	}
	var targets []string
	for _, name := range request.Subjects {
		if !filepath.IsAbs(name) {
			// filepath.Join would clean the path.
			name = request.Dir + string(filepath.Separator) + name
		}
		// Some harnesses clean link/.. away by its spelling, and others leave it to the system.
		clean := filepath.Clean(name)
		for _, spelling := range []string{name, clean} {
			target := realPath(spelling, new(maxLinks))
			if target != clean && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// realPath is filepath.EvalSymlinks for a file that may not exist yet, which a write through a link would make.
// It counts each link that it follows against linksLeft, so that a loop of links ends.
func realPath(name string, linksLeft *int) string {
	if found, err := filepath.EvalSymlinks(name); err == nil {
		return found
	}
	folder, base := filepath.Split(strings.TrimRight(name, string(filepath.Separator)))
	if folder == "" || base == "" || len(name) > maxPathLength {
		return filepath.Clean(name)
	}
	folder = realPath(folder, linksLeft)
	file := filepath.Join(folder, base)
	target, err := os.Readlink(file)
	if err != nil || *linksLeft == 0 {
		return file
	}
	*linksLeft--
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return realPath(target, linksLeft)
}
