package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// applyProfile writes the run's profile, and configures the harnesses to load it. A run without
// a profile leaves their own settings in force. Call cleanUp when the command has ended.
func (j Job) applyProfile(ctx context.Context, run *api.Run, l *launch) (cleanUp func(), err error) {
	profile := run.Profile
	if profile == nil {
		removeStaleFiles()
		return func() {}, nil
	}
	l.withholdSecrets(profile)
	self, err := os.Executable()
	if err == nil {
		err = l.claimFolders()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the profile %s in %s: %w", profile.Key, harness.StateFolder, err)
	}

	proxies, err := j.startProxies(ctx, run, l.getenv)
	if err != nil {
		l.cleanUp()
		return nil, err
	}
	cleanUp = func() {
		proxies.close()
		l.cleanUp()
	}
	opts := harness.Options{
		StandIn:   proxies.standIn,
		Env:       proxies.env,
		State:     l.state.path,
		Tools:     []string{self, "mcp"},
		SSEBridge: []string{self, "mcp", "--sse"},
		Hook:      []string{self, "profile", "hook", "--dir", l.dir},
	}
	if err := l.writeProfile(profile, opts); err != nil {
		cleanUp()
		return nil, fmt.Errorf("cannot give the harnesses the profile %s: %w", profile.Key, err)
	}
	return cleanUp, nil
}

// claimFolders finds the working directory and the user's home, and claims a state folder.
func (l *launch) claimFolders() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	l.dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	l.home, _ = os.UserHomeDir() // Without one, no rule under ~ matches.
	l.state, err = claimState(l.dir)
	return err
}

// removeStaleFiles removes an earlier run's files, which would pass for this one's.
// No harness is told to load them, so a failure costs nothing.
func removeStaleFiles() {
	if _, err := os.Lstat(filepath.Join(harness.StateFolder, lockFile)); err != nil {
		return
	}
	if state, err := claimState("."); err == nil {
		state.release()
	}
}

func (l *launch) writeProfile(profile *harness.Profile, opts harness.Options) error {
	rendering, err := profile.Render(opts)
	if err != nil {
		return err
	}
	l.rendered = rendering.Files
	for name, data := range l.rendered {
		if err := l.state.write(name, data); err != nil {
			return err
		}
	}
	for _, setup := range harnessSetups() {
		if err := setup.configure(l); err != nil {
			return err
		}
	}
	return nil
}

// cleanUp takes all that is the user's out of the state folder, and leaves the profile's
// files there to be read. It ignores failures, since the next run removes whatever is left.
func (l *launch) cleanUp() {
	for _, name := range l.temporary {
		if data, isRendered := l.rendered[name]; isRendered {
			_ = l.state.write(name, data)
		} else {
			_ = l.state.root.RemoveAll(name) // This removes a link, and not its target.
		}
	}
	l.state.release()
}
