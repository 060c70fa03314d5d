package source

import (
	"net/url"
	"path"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Location is where something stands in a source. Its fields mean what those of a warning do.
// It does not depend on where the source is kept, since it is stored in the tool set.
type Location struct {
	At     string
	File   string
	Line   int
	Column int
}

// Mark returns the warning with this location.
func (l Location) Mark(w toolspec.Warning) toolspec.Warning {
	w.At = l.At
	w.File = l.File
	w.Line = l.Line
	w.Column = l.Column
	return w
}

// NameFrom returns what warnings call the file: its path from the folder of the source's first
// file. A file that was not read from a location, such as an inline document, keeps its name.
func (f *File) NameFrom(first *File) string {
	if f.Asked == nil {
		return f.Name
	}
	if f == first {
		return BaseName(f.Asked)
	}
	return RelativeName(first.Asked, f.Asked)
}

// RelativeName returns the path of the file at u from the folder of the one at first.
// A file on another host is named by its URL, without the query.
func RelativeName(first, u *url.URL) string {
	resolver := document.Resolver{Root: &document.Document{URL: first}}
	if name := resolver.Relative(u); name != "" {
		return name
	}
	return BaseName(u)
}

// BaseName returns the name of the file at u, without its folder or its query. It returns the host
// if the name may be a key.
func BaseName(u *url.URL) string {
	name := path.Base(u.Path)
	if name == "/" || name == "." || IsRemote(u) && urls.PathKeys(name) != nil {
		return u.Hostname()
	}
	return name
}
