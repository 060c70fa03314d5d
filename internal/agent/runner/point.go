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

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A pointer has one harness load the files in its folder, and stay signed in. No refresh
// token is ever copied: it is good once, so a copy would sign the original out.
type pointer struct {
	folder, program string
	point           func(*launch) error
	// signIn names the variables that may hold the user's own key for the harness.
	signIn []string
}

func harnesses() []pointer {
	return []pointer{
		{"claude", "claude", pointClaude, []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}},
		{"codex", "codex", pointCodex, []string{"OPENAI_API_KEY", "CODEX_API_KEY"}},
		{"cursor", "cursor-agent", pointCursor, []string{"CURSOR_API_KEY"}},
	}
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

// readUsers decodes one of the user's files, if it is there. One that cannot be read stops no run, which may be of another harness.
func (l *launch) readUsers(file string, decode func([]byte) error) {
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	}
	if err == nil {
		err = decode(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.goWithout(file, err)
	}
}

// usersJSON returns some members of one of the user's files.
func (l *launch) usersJSON(file string, names ...string) (all api.Object) {
	l.readUsers(file, func(data []byte) (err error) {
		all, err = api.ParseObject(data)
		return err
	})
	return slices.DeleteFunc(all, func(m api.Member) bool { return !slices.Contains(names, m.Name) })
}

func (l *launch) goWithout(file string, cause error) {
	_, _ = fmt.Fprintf(l.warnings, "spotlight: the run goes without %s: %s\n", file, cause)
}

// lend writes a file as it is only until the run ends, since it may hold something of the user's.
func (l *launch) lend(name string, data []byte) error {
	l.lent = append(l.lent, name)
	return l.put(name, data)
}

// amend lends one of the profile's JSON files laid over the user's settings, with one more item in a list of one of its members.
func (l *launch) amend(name string, theirs api.Object, member, list, item string) error {
	settings, err := api.ParseObject(l.files[name])
	if err != nil {
		return err
	}
	within, _ := api.ParseObject(settings.Get(member)) // the profile's always has it
	var items []json.RawMessage
	_ = json.Unmarshal(within.Get(list), &items) // it may have none
	longer, err := api.Marshal(append(items, json.RawMessage(item)))
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, theirs.Merge(settings).Merge(api.Object{{Name: member, Value: api.Object{{Name: list, Value: longer}}.JSON()}}).JSON(), "", "  "); err != nil {
		return err
	}
	return l.lend(name, append(out.Bytes(), '\n'))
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
