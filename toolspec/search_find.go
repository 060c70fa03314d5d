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
	return nil, &UnknownToolError{Name: name, Nearest: naming.Nearest(strings.TrimPrefix(name, s.Integration+"."), names, 1)}
}

// Find returns the tool with that ID, or the only one with that name. Otherwise
// its error is an [*UnknownToolError].
func Find(tools []Tool, name string) (*Tool, error) {
	const most = 3
	var found *Tool
	names, ids := make([]string, len(tools)), map[string][]string{}
	for i := range tools {
		t := &tools[i]
		if t.ID == name || t.Name == name {
			found = t
		}
		names[i], ids[t.Name] = t.Name, append(ids[t.Name], t.ID)
	}
	if len(ids[name]) > 1 {
		return nil, &UnknownToolError{Name: name, Nearest: ids[name], Shared: true}
	}
	if found != nil {
		return found, nil
	}

	bare := name
	if _, after, dotted := strings.Cut(name, "."); dotted {
		bare = after
	}
	var nearest []string
	for _, near := range slices.Compact(naming.Nearest(naming.Kebab(bare), names, most)) {
		nearest = append(nearest, ids[near]...)
	}
	// The right words in another order are far apart as spellings.
	for _, t := range NewIndex(tools).Search(bare, most) {
		if !slices.Contains(nearest, t.ID) {
			nearest = slices.Insert(nearest, min(len(nearest), most-1), t.ID)
			if len(nearest) >= most {
				break
			}
		}
	}
	return nil, &UnknownToolError{Name: name, Nearest: nearest[:min(len(nearest), most)]}
}
