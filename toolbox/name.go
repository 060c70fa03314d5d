package toolbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxName is the length of the longest name that every model API takes.
	maxName = 64
	// nameEndLength is how much of each end a longer name keeps, around a hash of the whole.
	nameEndLength = (maxName - len("_01234567_")) / 2
)

// nameOf returns the name by which a model knows a tool, since model APIs refuse the dot in its ID.
// No integration, tool or built-in tool has an underscore in its name, so the names stay distinct.
func nameOf(id string) string {
	name := strings.Replace(id, ".", "_", 1)
	if len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(id))
	return name[:nameEndLength] + "_" + hex.EncodeToString(sum[:4]) + "_" + name[len(name)-nameEndLength:]
}

// find takes a tool's name as a model knows it, or its ID.
func (b *Box) find(ctx context.Context, name string) (*Entry, error) {
	id, err := b.idOf(ctx, name)
	if err != nil {
		return nil, err
	}
	entry, err := b.catalog.Tool(ctx, id)
	if errors.Is(err, integration.ErrNoTool) {
		return nil, b.unknownTool(ctx, name)
	}
	return entry, err
}

func (b *Box) idOf(ctx context.Context, name string) (string, error) {
	if name == "" {
		return "", &toolspec.UnknownToolError{}
	}
	id := strings.Replace(name, "_", ".", 1)
	if len(name) != maxName || !strings.Contains(id, "_") {
		return id, nil
	}
	// The name was shortened, so only a look at every tool tells whose it is.
	all, err := b.catalog.Search(ctx, "", 0)
	if err != nil {
		return "", err
	}
	for _, tool := range all.Tools {
		if nameOf(tool.ID) == name {
			return tool.ID, nil
		}
	}
	return id, nil
}

// unknownTool returns the error for a name that leads to no tool, with the tools that it may have meant.
func (b *Box) unknownTool(ctx context.Context, name string) error {
	const suggestions = 3
	unknown := &toolspec.UnknownToolError{Name: clip(name, 2*maxName)}
	words := strings.NewReplacer("_", " ", ".", " ").Replace(unknown.Name)
	if found, err := b.catalog.Search(ctx, words, suggestions); err == nil {
		for _, tool := range found.Tools[:min(len(found.Tools), suggestions)] {
			unknown.Nearest = append(unknown.Nearest, nameOf(tool.ID))
		}
	}
	return unknown
}
