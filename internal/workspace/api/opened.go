package api

import (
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

// Open returns the definition of an apply.
func (a *Apply) Open() (*integration.Definition, error) {
	if a.Opened != nil {
		return a.Opened.Definition, nil
	}
	return integration.Import(a.Definition, a.Location)
}

// Receive takes over what a client in the same process has open.
func (a *Apply) Receive(body HeldBody) { a.Opened = body.Opened }

// Readable returns the only local files that an apply can read.
func (a *Apply) Readable() fs.FS {
	if a.Opened != nil && a.Opened.Files != nil {
		return a.Opened.Files
	}
	return a.Files
}
