package api

import (
	"io/fs"

	"github.com/spotlight-tools/spotlight/integration"
)

// Opened is a definition that the client has already parsed, with the files that it may read. A workspace in the same
// process uses it directly, and so neither copies the files nor parses anything again. It never crosses a network.
type Opened struct {
	// Definition is the parsed form of the request's Definition.
	Definition *integration.Definition
	// Files, unless it is nil, is used in place of the request's Files.
	Files fs.FS
}

// Open returns the definition of an apply.
func (a *Apply) Open() (*integration.Definition, error) {
	if a.Opened != nil {
		return a.Opened.Definition, nil
	}
	return integration.Import(a.Definition, a.Location)
}

// Receive takes the [Opened] that a client in the same process sent with the request's body.
func (a *Apply) Receive(body HeldBody) { a.Opened = body.Opened }

// Readable returns the only local files that an apply can read.
func (a *Apply) Readable() fs.FS {
	if a.Opened != nil && a.Opened.Files != nil {
		return a.Opened.Files
	}
	return a.Files
}
