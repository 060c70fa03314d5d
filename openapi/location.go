package openapi

import (
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// locate returns the location of a node, given the reference that warnings name it by.
// It is called only for a warning, because the first call indexes the lines of a JSON file.
func (d *description) locate(at string, n document.Node) source.Location {
	written := n.Origin()
	if _, inOverlay := d.overlays[written.Document()]; inOverlay {
		return d.overlays.locate(written)
	}
	if written != n && written.Pointer() != n.Pointer() {
		at = "#" + written.Pointer() // An overlay has moved it.
	}
	file := d.fileName
	if doc := n.Document(); doc != d.root.Document() {
		file = source.RelativeName(d.root.Document().URL, doc.URL)
	}
	return source.Location{At: at, File: file, Line: n.Line(), Column: n.Column()}
}
