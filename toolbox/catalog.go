package toolbox

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Catalog is where a [Box] finds its tools. [Sets] makes one. A host whose tools are kept elsewhere, or change
// while it runs, can write its own: a box asks its catalog afresh each time.
type Catalog interface {
	// Tool returns the tool with that ID. For an unknown one, the error wraps [integration.ErrNoTool].
	Tool(ctx context.Context, id string) (*Entry, error)
	// Search returns the tools that best answer a query, or the first ones for an empty query.
	// It returns at most limit of them, or all if limit is 0.
	Search(ctx context.Context, query string, limit int) (*Found, error)
}

// Entry is one tool of a [Catalog].
type Entry struct {
	Tool *toolspec.Tool
	// Set holds the tool. Only [Box.Prepare] needs it.
	Set *toolspec.Set
	// Asks, if set, is a reason of the host's own for which every call of the tool waits.
	Asks string
	// Learned sketches the tool's real answers, where the host has seen some.
	Learned string
	// Uncut, if set, fetches what [toolspec.Set.UncutSchema] gives, for a catalog that has no Set at hand.
	Uncut func(ctx context.Context) (json.RawMessage, error)

	// index, if set, knows the sources of the tool's ids. A call does not need them, so they are found on request.
	index *toolspec.Index
}

// idSources says which tools give the ids that the entry's tool requires.
func (e *Entry) idSources() []toolspec.IDSource {
	if e.index == nil {
		return e.Tool.IDSources
	}
	return e.index.IDSources(e.Tool)
}

// waits reports whether the tool's calls wait for a person.
func (e *Entry) waits() bool { return e.Tool.Approval != nil || e.Asks != "" }

// Sets returns a catalog of the sets' tools. The sets must not change afterwards.
func Sets(sets ...*toolspec.Set) Catalog {
	c := &setCatalog{sets: sets}
	var passedOver []toolspec.PassedOver
	for _, set := range sets {
		passedOver = append(passedOver, set.PassedOver()...)
		c.tools = append(c.tools, set.Tools...)
		if len(set.Tools) > 0 {
			c.integrations = append(c.integrations, set.Name)
		}
	}
	c.index = toolspec.NewIndex(c.tools, passedOver...)
	return c
}

// A setCatalog is the catalog of some sets in memory.
type setCatalog struct {
	sets         []*toolspec.Set
	tools        []toolspec.Tool
	integrations []string
	index        *toolspec.Index
}

// checkDistinct refuses two tools with one ID, since a model's call could mean either.
func (c *setCatalog) checkDistinct() error {
	seen := make(map[string]bool, len(c.tools))
	for i := range c.tools {
		id := c.tools[i].ID
		if seen[id] {
			return fmt.Errorf("two sets have the tool %s; give one of them another integration id", id)
		}
		seen[id] = true
	}
	return nil
}

func (c *setCatalog) Tool(_ context.Context, id string) (*Entry, error) {
	integration, _, _ := strings.Cut(id, ".")
	for _, set := range c.sets {
		if set.Integration != integration {
			continue
		}
		if tool := set.Tool(id); tool != nil && tool.ID == id {
			return &Entry{Tool: tool, Set: set, index: c.index}, nil
		}
	}
	return nil, &toolspec.UnknownToolError{Name: id}
}
