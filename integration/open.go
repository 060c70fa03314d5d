package integration

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Source is whatever a person pointed at. Exactly one of Definition and Set is not nil.
type Source struct {
	// Definition is the one that was read, or one made for a bare description.
	// [Generate] does not read that description a second time.
	Definition *Definition
	// Bare says that Definition was made, and named after the description.
	Bare bool
	// Set is a saved tool set.
	Set *toolspec.Set
}

// Generate returns the saved set, or else the tools of the definition.
func (s *Source) Generate(ctx context.Context, opts Options) (*toolspec.Set, error) {
	if s.Set != nil {
		return s.Set, nil
	}
	return Generate(ctx, s.Definition, opts)
}

// Open reads a definition, a bare description or a saved tool set, from a URL or
// from a path in opts.Files. kind says what a bare description is; when it is
// empty, the content decides. With GraphQL or MCP, a URL that does not end like
// a file's name is taken for a live endpoint.
func Open(ctx context.Context, location string, kind Kind, opts Options) (*Source, error) {
	u, err := source.Locate(nil, location)
	if err != nil {
		return nil, &SourceError{Source: "the source", Err: err}
	}
	o := opened{location: location, asked: kind, checkID: opts.CheckID}
	asked := kindNamed(kind)
	if asked != nil && asked.traits.URLIsEndpoint && source.IsRemote(u) && !source.NamesFile(u.Path) {
		o.file = &source.File{URL: u}
		return o.bare(asked, ""), nil
	}
	r := opts.reader(nil, u, nil)
	defer r.Client.CloseIdleConnections()
	o.file, err = r.Read(ctx, location)
	if asked != nil && errors.Is(err, fs.ErrNotExist) {
		if explained := asked.ExplainMissing(location); explained != nil {
			err = explained
		}
	}
	if err != nil {
		return nil, public(err)
	}
	src, err := o.recognize(ctx, r)
	return src, public(err)
}

// Read is [Open] for a stream, such as standard input. name stands for it in errors.
func Read(ctx context.Context, name string, from io.Reader, kind Kind, opts Options) (*Source, error) {
	r := opts.reader(nil, nil, nil)
	data, err := r.ReadAll(from, 0)
	if err != nil {
		return nil, &SourceError{Source: name, Err: err}
	}
	text, err := document.Text(name, data)
	if err != nil {
		return nil, public(err)
	}
	file := &source.File{Name: name, URL: &url.URL{Path: "-"}, Text: text}
	o := opened{file: file, asked: kind, checkID: opts.CheckID}
	src, err := o.recognize(ctx, r)
	return src, public(err)
}
