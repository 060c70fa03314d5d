package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A launch is a command with all that it starts with.
type launch struct {
	command, env []string
	// dir is the working directory, without links, and home is the user's.
	dir, home string
	warnings  io.Writer

	*state
	// files are the profile's, and lent names those in the state that hold something of the user's.
	files map[string][]byte
	lent  []string
}

// equip writes the run's profile, and points the harnesses at it. A run without one
// leaves their own settings in force. Call done when the command has ended.
func (j Job) equip(ctx context.Context, run *api.Run, l *launch) (done func(), err error) {
	if run.Profile == nil {
		clearStale()
		return func() {}, nil
	}
	l.withholdSecrets(run.Profile)
	self, err := os.Executable()
	if err == nil {
		l.dir, err = workingDirectory()
	}
	if err == nil {
		l.state, err = claimState(l.dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the profile %s in %s: %w", run.Profile.Key, stateFolder, err)
	}
	l.home, _ = os.UserHomeDir() // without one, no rule under ~ matches

	proxies, err := j.startProxies(ctx, run, l.getenv)
	if err != nil {
		l.end()
		return nil, err
	}
	done = func() {
		proxies.close()
		l.end()
	}
	opts := harness.Options{
		StandIn: proxies.standIn, Env: proxies.env,
		State: l.path, Tools: []string{self, "mcp"},
		Hook: []string{self, "profile", "hook", "--dir", l.dir},
	}
	if err := l.write(run.Profile, opts); err != nil {
		done()
		return nil, fmt.Errorf("cannot give the harnesses the profile %s: %w", run.Profile.Key, err)
	}
	return done, nil
}

func workingDirectory() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// clearStale removes an earlier run's files, which would pass for this one's. Nothing is
// pointed at them, so a failure costs nothing.
func clearStale() {
	if _, err := os.Lstat(filepath.Join(stateFolder, lockFile)); err != nil {
		return
	}
	if s, err := claimState("."); err == nil {
		s.release()
	}
}

func (l *launch) write(profile *harness.Profile, opts harness.Options) error {
	rendering, err := profile.Render(opts)
	if err != nil {
		return err
	}
	l.files = rendering.Files
	for name, data := range l.files {
		if err := l.put(name, data); err != nil {
			return err
		}
	}
	for _, h := range harnesses() {
		if err := h.point(l); err != nil {
			return err
		}
	}
	return nil
}

func (l *launch) pathOf(name string) string { return filepath.Join(l.path, filepath.FromSlash(name)) }

// end takes back what was lent, and leaves the profile's files to be read. What it misses, the next run removes.
func (l *launch) end() {
	for _, name := range l.lent {
		if data, ours := l.files[name]; ours {
			_ = l.put(name, data)
		} else {
			_ = l.RemoveAll(name) // of a link, only the link
		}
	}
	l.release()
}
