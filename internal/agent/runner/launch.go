package runner

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A launch is a command that is being prepared, with all that it will start with.
type launch struct {
	command []string
	// env holds NAME=VALUE entries. If a name is repeated, the last one counts.
	env []string
	// dir is the working directory, without symbolic links.
	dir string
	// home is the user's home folder.
	home     string
	warnings io.Writer

	// state is the folder that the profile's files are written in.
	state *stateDir
	// rendered holds the profile's files, by their names in the state folder.
	rendered map[string][]byte
	// temporary names the files in the state folder that may hold something of the user's.
	// They must not outlast the run.
	temporary []string
}

// A harnessSetup says how one harness is made to load the run's files while it stays signed in.
// No refresh token is ever copied: it can be used only once, so a copy would sign the original out.
type harnessSetup struct {
	// folder is the harness's own, within the state folder.
	folder    string
	program   string
	configure func(*launch) error
	// keyVariables may hold the user's own key for the harness.
	keyVariables []string
}

func harnessSetups() []harnessSetup {
	return []harnessSetup{{
		folder:       "claude",
		program:      "claude",
		configure:    configureClaude,
		keyVariables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
	}, {
		folder:       "codex",
		program:      "codex",
		configure:    configureCodex,
		keyVariables: []string{"OPENAI_API_KEY", "CODEX_API_KEY"},
	}, {
		folder:       "cursor",
		program:      "cursor-agent",
		configure:    configureCursor,
		keyVariables: []string{"CURSOR_API_KEY"},
	}}
}

// runsProgram reports whether the command is that program, by its own name or that of a link's target.
func (l *launch) runsProgram(program string) bool {
	// A command that cannot be found is judged by its name alone.
	found, _ := exec.LookPath(l.command[0])
	target, _ := filepath.EvalSymlinks(found)
	names := []string{program, program + ".exe", program + ".cmd"}
	return slices.ContainsFunc([]string{l.command[0], target}, func(file string) bool {
		return slices.Contains(names, strings.ToLower(filepath.Base(file)))
	})
}

// addFlags puts flags before the command's own arguments.
func (l *launch) addFlags(flags ...string) {
	l.command = slices.Concat(l.command[:1], flags, l.command[1:])
}

func (l *launch) lookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(l.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

func (l *launch) getenv(name string) string {
	value, _ := l.lookupEnv(name)
	return value
}

func (l *launch) setenv(name, value string) { l.env = append(l.env, name+"="+value) }

func (l *launch) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(l.warnings, "spotlight: %s\n", fmt.Sprintf(format, args...))
}
