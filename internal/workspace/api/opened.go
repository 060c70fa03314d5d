package api

import (
	"context"
	"io/fs"

	"github.com/spotlight-tools/spotlight/integration"
)

// Opened is a source as its client has it open. A workspace in the same process takes it as
// it is, and so neither copies its files nor reads again what was read. It never crosses a network.
type Opened struct {
	// Definition is the one that the request spells.
	Definition *integration.Definition
	// Files, unless it is nil, stands in for the request's.
	Files fs.FS
}

type openedKey struct{}

func (a *Apply) carry(ctx context.Context) context.Context {
	return context.WithValue(ctx, openedKey{}, a.Opened)
}

// Open returns the definition of an apply that has arrived under ctx, and fills in Opened.
func (a *Apply) Open(ctx context.Context) (*integration.Definition, error) {
	if a.Opened, _ = ctx.Value(openedKey{}).(*Opened); a.Opened != nil {
		return a.Opened.Definition, nil
	}
	return integration.Import(a.Definition, a.Location)
}

// Readable returns the only local files that an apply can read.
func (a *Apply) Readable() fs.FS {
	if a.Opened != nil && a.Opened.Files != nil {
		return a.Opened.Files
	}
	return a.Files
}
