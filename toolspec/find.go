package toolspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// UnknownToolError says that a name leads to no tool, or to more than one.
type UnknownToolError struct {
	Name string
	// Nearest lists the tools that may have been meant, the likeliest first: by ID
	// from [Find], and by name from [Set.Find].
	Nearest []string
	// Shared says that several integrations have a tool of this name.
	Shared bool
}

func (e *UnknownToolError) Error() string {
	text := fmt.Sprintf("no tool is named %q", e.Name)
	if e.Shared {
		text = fmt.Sprintf("more than one tool is named %q", e.Name)
	}
	if len(e.Nearest) == 0 {
		return text
	}
	return text + "; did you mean " + strings.Join(e.Nearest, " or ") + "?"
}

// Unwrap returns integration.ErrNoTool.
func (e *UnknownToolError) Unwrap() error { return naming.ErrNoTool }

// Find is [Set.Tool] with an [*UnknownToolError] in place of nil.
func (s *Set) Find(name string) (*Tool, error) {
	if t := s.Tool(name); t != nil {
		return t, nil
	}
	names := make([]string, len(s.Tools))
	for i := range s.Tools {
		names[i] = s.Tools[i].Name
	}
	bare := strings.TrimPrefix(name, s.Integration+".")
	if renamed := onceNamed(s.Tools, bare); len(renamed) == 1 {
		return nil, &UnknownToolError{Name: name, Nearest: []string{renamed[0].Name}}
	}
	return nil, &UnknownToolError{Name: name, Nearest: naming.Nearest(bare, names, 1)}
}

// Find returns the tool with that ID, or the only one with that name. Otherwise
// its error is an [*UnknownToolError].
func Find(tools []Tool, name string) (*Tool, error) {
	var found *Tool
	var idsOfName []string
	for i := range tools {
		t := &tools[i]
		if t.ID == name || t.Name == name {
			found = t
		}
		if t.Name == name {
			idsOfName = append(idsOfName, t.ID)
		}
	}
	if len(idsOfName) > 1 {
		return nil, &UnknownToolError{Name: name, Nearest: idsOfName, Shared: true}
	}
	if found == nil {
		return nil, &UnknownToolError{Name: name, Nearest: nearestIDs(tools, name)}
	}
	return found, nil
}

// nearestIDs returns the tools that an unknown name or ID may have meant, the likeliest first.
func nearestIDs(tools []Tool, name string) []string {
	const most = 3
	if _, bare, isID := strings.Cut(name, "."); isID {
		name = bare
	}
	if renamed := onceNamed(tools, name); len(renamed) == 1 {
		return []string{renamed[0].ID}
	}
	names := make([]string, len(tools))
	ids := map[string][]string{}
	for i := range tools {
		t := &tools[i]
		names[i] = t.Name
		ids[t.Name] = append(ids[t.Name], t.ID)
	}
	var nearest []string
	for _, near := range slices.Compact(naming.Nearest(naming.Kebab(name), names, most)) {
		nearest = append(nearest, ids[near]...)
	}
	// The right words in another order are far apart as spellings, so a search gets at least the last place.
	for _, t := range NewIndex(tools).Search(name, most) {
		if slices.Contains(nearest, t.ID) {
			continue
		}
		nearest = slices.Insert(nearest, min(len(nearest), most-1), t.ID)
		if len(nearest) >= most {
			break
		}
	}
	return nearest[:min(len(nearest), most)]
}

// onceNamed returns the tools that would have a name, had they not been given another.
func onceNamed(tools []Tool, name string) (renamed []*Tool) {
	for i := range tools {
		if slices.Contains(tools[i].PlainNames, name) {
			renamed = append(renamed, &tools[i])
		}
	}
	return renamed
}
