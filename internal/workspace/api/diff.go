package api

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Diff is what [toolspec.Diff] found, within a size that a person can read and a workspace can keep.
type Diff struct {
	// Changes has the sensitive changes first, then the breaking ones, then the rest.
	Changes []ToolChange `json:"changes,omitempty"`
	// Omitted accounts for those that did not fit, by impact.
	Omitted []Omitted `json:"omitted,omitempty"`
}

// ToolChange is one change. Where its old or new text is too long, it has the part where they begin to differ.
type ToolChange struct {
	toolspec.Change `json:",inline"`
	// Shared lists the tools, Tool among them, when six or more have this same change.
	Shared ToolList `json:"shared,omitzero"`
}

// Omitted counts the changes of one impact that a [Diff] does not hold, and names their tools.
type Omitted struct {
	Impact  toolspec.Impact `json:"impact"`
	Changes int             `json:"changes"`
	Tools   ToolList        `json:"tools"`
}

// ToolList names some tools, and counts the rest.
type ToolList struct {
	Names []string `json:"names"`
	More  int      `json:"more,omitzero"`
}

// String lists the names for people.
func (l ToolList) String() string {
	if l.More > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(l.Names, ", "), l.More)
	}
	return strings.Join(l.Names, ", ")
}

// ListTools names the first 50 tools.
func ListTools(names []string) ToolList {
	shown := min(len(names), 50)
	return ToolList{Names: names[:shown], More: len(names) - shown}
}

// The sizes of a Diff, in bytes.
const (
	// diffBytes is the room for changes. The sensitive ones have as much again, so that neither crowds out the other.
	diffBytes = 32 << 10
	// longestText and shortestText bound what is kept of an old or new text. The more changes, the less of each.
	longestText  = 4 << 10
	shortestText = 160
	longestName  = 200
)

// NewDiff bounds the result of [toolspec.Diff].
func NewDiff(changes []toolspec.Change) *Diff {
	shared := output.ShareChanges(changes)
	others := slices.IndexFunc(shared, func(c output.SharedChange) bool { return c.Impact != toolspec.Sensitive })
	if others < 0 {
		others = len(shared)
	}
	d := &Diff{}
	d.fill(shared[:others])
	d.fill(shared[others:])
	return d
}

// fill adds as many changes as fit in diffBytes, after it has shortened their texts if they do not all fit.
func (d *Diff) fill(changes []output.SharedChange) {
	var fitting []ToolChange
	for most := longestText; most >= shortestText && len(fitting) < len(changes); most = most * 2 / 3 {
		fitting = fit(changes, most)
	}
	d.Changes = append(d.Changes, fitting...)

	for _, impact := range []toolspec.Impact{toolspec.Sensitive, toolspec.Breaking, toolspec.Minor} {
		omitted := Omitted{Impact: impact}
		var tools []string
		for _, c := range changes[len(fitting):] {
			if c.Impact == impact {
				omitted.Changes += len(c.Tools)
				tools = append(tools, c.Tools...)
			}
		}
		if omitted.Changes > 0 {
			slices.Sort(tools)
			omitted.Tools = ListTools(slices.Compact(tools))
			d.Omitted = append(d.Omitted, omitted)
		}
	}
}

// fit returns the first changes that fit in diffBytes, with each text cut to most bytes.
func fit(changes []output.SharedChange, most int) (fitting []ToolChange) {
	room := diffBytes
	for _, shared := range changes {
		c := ToolChange{Change: shared.Change}
		c.Old, c.New = output.Excerpts(c.Old, c.New, most)
		c.Input = output.Clip(c.Input, longestName)
		c.Field = output.Clip(c.Field, longestName)
		if len(shared.Tools) > 1 {
			c.Shared = ListTools(shared.Tools)
		}
		text, _ := Marshal(c) // it holds only text and numbers
		room -= len(text)
		// One change is always told, even if escapes make it long.
		if room < 0 && len(fitting) > 0 {
			break
		}
		fitting = append(fitting, c)
	}
	return fitting
}

// Subject names the tools that a change is of.
func (c ToolChange) Subject() string {
	switch {
	case len(c.Shared.Names) > 0:
		return c.Shared.String()
	case c.Tool == "":
		return "the integration"
	}
	return c.Tool
}

// String says what was left out.
func (o Omitted) String() string {
	if o.Changes == 1 {
		return fmt.Sprintf("1 more %s change, to %s", o.Impact, o.Tools)
	}
	return fmt.Sprintf("%d more %s changes, to %s", o.Changes, o.Impact, o.Tools)
}
