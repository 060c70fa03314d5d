package integration

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/mcp"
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
	if (kind == GraphQL || kind == MCP) && source.IsRemote(u) && !schemaFile.MatchString(u.Path) {
		return bare(kind, &source.File{URL: u}, location, ""), nil
	}
	r := opts.reader(nil, u, keys{})
	defer r.Client.CloseIdleConnections()
	file, err := r.Read(ctx, location)
	if kind == MCP && errors.Is(err, fs.ErrNotExist) && !schemaFile.MatchString(location) && looksLikeCommand(location) {
		program := strings.Fields(location)[0] // its arguments may hold a key
		return nil, &SourceError{Source: program, Err: fmt.Errorf("no such file. If it is a command: %w", mcp.ErrTransport)}
	}
	if err != nil {
		return nil, public(err)
	}
	src, err := recognise(ctx, r, file, location, kind)
	return src, public(err)
}

// Read is [Open] for a stream, such as standard input. name stands for it in errors.
func Read(ctx context.Context, name string, from io.Reader, kind Kind, opts Options) (*Source, error) {
	r := opts.reader(nil, nil, keys{})
	data, err := r.ReadAll(from, 0)
	if err != nil {
		return nil, &SourceError{Source: name, Err: err}
	}
	file := &source.File{Name: name, URL: &url.URL{Path: "-"}}
	if file.Text, err = document.Text(name, data); err != nil {
		return nil, public(err)
	}
	src, err := recognise(ctx, r, file, "", kind)
	return src, public(err)
}
