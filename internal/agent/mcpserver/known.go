package mcpserver

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/toolbox"
)

// knownTools are the tools that one token has been given. A call is read against its tool as that was last seen,
// and names its version, so it takes one request to the workspace. If the tool has changed, the workspace says so.
type knownTools struct {
	// entries may be shared by many tokens, and tokenID tells this one's apart.
	entries *memo.Cache[*toolbox.Entry]
	tokenID string
}

func (k knownTools) remember(version string, entry *toolbox.Entry) {
	size := len(entry.Tool.InputSchema) + len(entry.Tool.Description) + len(entry.Learned)
	k.entries.Put(k.tokenID+" "+entry.Tool.ID, version, entry, size/memo.BytesPerWeight)
}

// read returns the request in a call of a known tool, with that tool's version.
// It returns nil for anything else, and for a call that does not fit the tool as it was.
// It also does for large arguments, which would have to be kept and copied again if the tool had changed.
func (k knownTools) read(ctx context.Context, name string, arguments []byte) (*toolbox.Request, string) {
	if name == "describe" || len(arguments) >= largeMessage {
		return nil, ""
	}
	catalog := &knownCatalog{knownTools: k}
	request, _ := newBox(catalog).Read(ctx, name, arguments)
	if catalog.version == "" {
		return nil, ""
	}
	return request, catalog.version
}

// A knownCatalog offers the known tools, and notes the version of the last that it gave.
type knownCatalog struct {
	knownTools
	version string
}

var errNotKnown = errors.New("only the workspace can tell")

func (c *knownCatalog) Tool(_ context.Context, id string) (*toolbox.Entry, error) {
	entry, version, ok := c.entries.Last(c.tokenID + " " + id)
	if !ok {
		return nil, errNotKnown
	}
	c.version = version
	return entry, nil
}

func (*knownCatalog) Search(context.Context, string, int) (*toolbox.Found, error) {
	return nil, errNotKnown
}
