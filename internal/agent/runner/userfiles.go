package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// userFolder returns where a harness keeps the user's files outside a run:
// the folder that a variable names, or else the usual one in the user's home.
func (l *launch) userFolder(variable, usual string) string {
	folder := cmp.Or(l.getenv(variable), filepath.Join(l.home, usual))
	absolute, _ := filepath.Abs(folder) // The working directory is known to exist.
	return absolute
}

// readUserFile decodes one of the user's files, if it is there. A file that
// cannot be read gives only a warning, since the run may be of another harness.
func (l *launch) readUserFile(file string, decode func([]byte) error) {
	data, err := readText(file)
	if err == nil {
		err = decode(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.warnOfSkipped(file, err)
	}
}

// readText reads a file, in the encoding that its byte order mark names if it has one.
func readText(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return text, err
}

// readUserJSON returns the named members of one of the user's JSON files.
func (l *launch) readUserJSON(file string, names ...string) api.Object {
	var members api.Object
	l.readUserFile(file, func(data []byte) (err error) {
		members, err = api.ParseObject(data)
		return err
	})
	return slices.DeleteFunc(members, func(m api.Member) bool { return !slices.Contains(names, m.Name) })
}

func (l *launch) warnOfSkipped(file string, cause error) {
	l.warn("the run goes without %s: %s", file, cause)
}

// writeTemporary writes a file that may hold something of the user's, and so lasts only until the run ends.
func (l *launch) writeTemporary(name string, data []byte) error {
	l.temporary = append(l.temporary, name)
	return l.state.write(name, data)
}

// writeOverUserSettings writes, until the run ends, the profile's settings laid over the user's.
func (l *launch) writeOverUserSettings(name string, settings, userSettings api.Object) error {
	var out bytes.Buffer
	if err := json.Indent(&out, userSettings.Merge(settings).JSON(), "", "  "); err != nil {
		return err
	}
	out.WriteByte('\n')
	return l.writeTemporary(name, out.Bytes())
}

// withListItem returns the settings in a rendered file, with one more JSON item in a list within one of its members.
func withListItem(rendered []byte, member, list, item string) (api.Object, error) {
	settings, err := api.ParseObject(rendered)
	if err != nil {
		return nil, err
	}
	parent, _ := api.ParseObject(settings.Get(member)) // A rendered file always has the member.
	var items []json.RawMessage
	_ = json.Unmarshal(parent.Get(list), &items) // The list may be absent.
	extended, err := api.Marshal(append(items, json.RawMessage(item)))
	if err != nil {
		return nil, err
	}
	change := api.Object{{Name: list, Value: extended}}
	return settings.Merge(api.Object{{Name: member, Value: change.JSON()}}), nil
}

// A sharedFile is one of the user's files or folders that a harness uses
// through a link during a run, so that what the harness adds to it lasts.
type sharedFile struct {
	name string
	// makeFolder says to make the folder if the user has none.
	makeFolder bool
	// evenIfMissing says to link the file before it exists, so that the harness makes it in the user's folder.
	evenIfMissing bool
}

// linkUserFiles links the user's files into a harness's folder, if the user has ever used that harness.
func (l *launch) linkUserFiles(folder, userFolder string, files []sharedFile) {
	for _, file := range files {
		target := filepath.Join(userFolder, file.name)
		if file.makeFolder {
			_ = os.Mkdir(target, 0o700) // If this fails, the folder is not linked.
		}
		linkable := exists(target) || file.evenIfMissing && exists(userFolder)
		if !linkable {
			continue
		}
		link := folder + "/" + file.name
		l.temporary = append(l.temporary, link)
		if err := l.state.root.Symlink(target, link); err != nil {
			l.warnOfSkipped(target, err)
		}
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
