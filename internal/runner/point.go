package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/api"
)

// A pointer has one harness load the files in its folder, and stay signed in. No refresh
// token is ever copied: it is good once, so a copy would sign the original out.
type pointer struct {
	folder string
	point  func(*launch) error
}

func harnesses() []pointer {
	return []pointer{{"claude", pointClaude}, {"codex", pointCodex}, {"cursor", pointCursor}}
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

// ownHome returns where a harness keeps the user's files outside a run.
func (l *launch) ownHome(variable, usual string) string {
	home, _ := filepath.Abs(cmp.Or(l.getenv(variable), filepath.Join(l.home, usual))) // the working directory is known to exist
	return home
}

// usersOwn reads those keys of one of the user's files that say who they are and which model they
// reach. A file that cannot be read stops no run, which may be of another harness.
func usersOwn[M ~map[string]V, V any](l *launch, file string, decode func([]byte, any) error, keys ...string) M {
	var all M
	data, err := os.ReadFile(file)
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) > 0 {
		err = decode(data, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.goWithout(file, err)
	}
	kept := M{}
	for _, key := range keys {
		if value, given := all[key]; given {
			kept[key] = value
		}
	}
	return kept
}

func (l *launch) goWithout(file string, cause error) {
	_, _ = fmt.Fprintf(l.warnings, "spotlight: the run goes without %s: %s\n", file, cause)
}

// lend writes a file as it is only until the run ends, since it may hold something of the user's.
func (l *launch) lend(name string, value any, encode func(any) ([]byte, error)) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	l.lent = append(l.lent, name)
	return l.put(name, data)
}

// link lends a harness the user's own files, if they have used it, so that what it adds to them lasts.
// A name that ends in / is a folder to make, and one that ends in ! is linked even before it exists.
func (l *launch) link(folder, home string, names ...string) {
	for _, marked := range names {
		name := strings.TrimRight(marked, "/!")
		target := filepath.Join(home, name)
		if strings.HasSuffix(marked, "/") {
			_ = os.Mkdir(target, 0o700) // if that fails, it is not linked
		}
		if exists(target) || exists(home) && strings.HasSuffix(marked, "!") {
			l.lent = append(l.lent, folder+"/"+name)
			if err := l.Symlink(target, folder+"/"+name); err != nil {
				l.goWithout(target, err)
			}
		}
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// An object is a harness's settings in JSON, whose values stay as they were written.
type object map[string]json.RawMessage

// add appends an item, in JSON, to a list within one of the object's members.
func (o object) add(member, list, item string) (err error) {
	var within object
	var items []json.RawMessage
	if err = json.Unmarshal(o[member], &within); err == nil && within[list] != nil {
		err = json.Unmarshal(within[list], &items)
	}
	if err == nil {
		within[list], err = api.Marshal(append(items, json.RawMessage(item)))
	}
	if err == nil {
		o[member], err = api.Marshal(within)
	}
	return err
}

func indentedJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(value)
	return out.Bytes(), err
}
