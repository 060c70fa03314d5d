package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A pointer has one harness load the files in its folder, and stay signed in. No token
// is ever copied: a refresh token is good once, so a copy would sign the original out.
type pointer struct {
	folder string
	point  func(*launch) error
}

func harnesses() []pointer {
	return []pointer{{"claude", pointClaude}, {"codex", pointCodex}, {"cursor", pointCursor}}
}

// pointCursor also offers the folder as a plugin, since CURSOR_CONFIG_DIR moves neither mcp.json nor the sign-in.
func pointCursor(l *launch) error {
	l.env = append(l.env, "CURSOR_CONFIG_DIR="+l.pathOf("cursor"))
	if !l.starts("cursor-agent") {
		return nil
	}
	l.addFlags("--plugin-dir", l.pathOf("cursor"))
	return l.put("cursor/.cursor-plugin/plugin.json", []byte(`{"name": "spotlight", "mcpServers": "mcp.json"}`+"\n"))
}

// starts reports whether the command is that program, by its own name or that of a link's target.
func (l *launch) starts(program string) bool {
	found, _ := exec.LookPath(l.command[0])
	target, _ := filepath.EvalSymlinks(found)
	return slices.ContainsFunc([]string{l.command[0], target}, func(name string) bool {
		name = strings.ToLower(filepath.Base(name))
		return slices.Contains([]string{program, program + ".exe", program + ".cmd"}, name)
	})
}

func (l *launch) addFlags(flags ...string) {
	l.command = slices.Concat(l.command[:1], flags, l.command[1:])
}

func (l *launch) lookup(name string) (value string, set bool) {
	for _, variable := range slices.Backward(l.env) {
		if value, set = strings.CutPrefix(variable, name+"="); set {
			return value, true
		}
	}
	return "", false
}

func (l *launch) getenv(name string) string {
	value, _ := l.lookup(name)
	return value
}

func (l *launch) setDefault(name, value string) {
	if _, set := l.lookup(name); !set {
		l.env = append(l.env, name+"="+value)
	}
}

// ownHome returns where a harness keeps the user's files outside a run.
func (l *launch) ownHome(variable, usual string) string {
	home, _ := filepath.Abs(cmp.Or(l.getenv(variable), filepath.Join(l.home, usual))) // the working directory is known to exist
	return home
}

// usersOwn reads those keys of one of the user's files that say who they are and which model they reach.
func usersOwn[M ~map[string]V, V any](file string, decode func([]byte, any) error, keys ...string) (M, error) {
	var all M
	data, err := os.ReadFile(file)
	if data = []byte(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))); len(data) > 0 {
		err = decode(data, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	kept := M{}
	for _, key := range keys {
		if value, given := all[key]; given {
			kept[key] = value
		}
	}
	return kept, nil
}

// lend writes a file that may hold something of the user's, until the run ends.
func lend(l *launch, name string, value any, encode func(any) ([]byte, error)) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	l.lent = append(l.lent, name)
	return l.put(name, data)
}

// link lends a harness the user's own files, if they have used it, so that what it adds to them lasts.
// A name that ends in / is a folder to make, and one that ends in ! is linked even before it exists.
func (l *launch) link(folder, home string, names ...string) error {
	if _, err := os.Stat(home); err != nil {
		return nil //nolint:nilerr // there is nothing to lend
	}
	for _, marked := range names {
		name := strings.TrimRight(marked, "/!")
		target := filepath.Join(home, name)
		if strings.HasSuffix(marked, "/") {
			_ = os.Mkdir(target, 0o700) // if that fails, it is not linked
		}
		if _, err := os.Stat(target); err != nil && !strings.HasSuffix(marked, "!") {
			continue
		}
		l.lent = append(l.lent, folder+"/"+name)
		if err := l.Symlink(target, folder+"/"+name); err != nil {
			return fmt.Errorf("cannot share %s with the run: %w", target, err)
		}
	}
	return nil
}
