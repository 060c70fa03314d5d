package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/source"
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

// schemaFile matches the names of files that hold a schema or a list, and not of endpoints.
var schemaFile = regexp.MustCompile(`(?i)\.(graphqls?|gql|sdl|json|txt)$`)

// sdl matches the start of a GraphQL schema, which no JSON or YAML description has.
var sdl = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*(?:"""|"[^"\n]*"\s*[a-z]|(?:extend\s+)?schema\s*[{@]|directive\s*@|(?:extend|type|scalar|enum|input|interface|union)\s+[_A-Za-z])`)

// recognise tells what a file is. location is empty when it cannot be read again.
func recognise(ctx context.Context, r *source.Reader, file *source.File, location string, kind Kind) (*Source, error) {
	if err := document.CheckNotMarkup(file.Name, file.Text); err != nil {
		return nil, err
	}
	if kind != OpenAPI && kind != MCP && sdl.MatchString(file.Text[:min(len(file.Text), 32<<10)]) {
		return bare(GraphQL, file, location, ""), nil
	}
	doc, err := r.Parse(ctx, file)
	if ext := strings.ToLower(path.Ext(file.Name)); (err != nil || doc.Root().Kind() != document.Object) &&
		(strings.HasPrefix(ext, ".g") && schemaFile.MatchString(ext) || kind == GraphQL && ext != ".json") && !strings.HasPrefix(strings.TrimSpace(file.Text), "{") {
		return bare(GraphQL, file, location, ""), nil // its loader says what is wrong in GraphQL's terms
	}
	if err != nil {
		return nil, err
	}
	file.Keep(doc)
	root := doc.Root()
	found := kindOf(root)
	switch {
	case root.Get("formatVersion").Given():
		set, err := toolspec.ParseSet(root.AppendJSON(make([]byte, 0, len(file.Text))))
		if err != nil {
			return nil, &document.Error{File: file.Name, Err: err}
		}
		return &Source{Set: set}, nil
	case found == "" && looksLikeDefinition(root):
		def, err := decodeDefinition(doc)
		if err != nil {
			return nil, err
		}
		return &Source{Definition: def}, nil
	case kind == "" && found == "":
		return nil, &document.Error{File: file.Name, Err: unrecognised(root)}
	}
	return bare(cmp.Or(kind, found), file, location, root.Get("info").Get("title").Text()), nil
}

// kindOf recognises a bare description.
func kindOf(root document.Node) Kind {
	switch {
	case root.Get("integration").Given():
	case root.Get("openapi").Text() != "", root.Get("swagger").Text() != "", root.Get("paths").Given():
		return OpenAPI
	case root.Get("__schema").Given(), root.Get("data").Get("__schema").Given():
		return GraphQL
	case root.Get("tools").Kind() == document.Array, root.Get("result").Get("tools").Kind() == document.Array:
		return MCP
	}
	for first := range root.Items() {
		if first.Get("inputSchema").Given() {
			return MCP
		}
		break
	}
	return ""
}

func looksLikeDefinition(root document.Node) bool {
	for key, value := range root.Members() {
		if key = strings.ToLower(key); key == "integration" || value.Kind() == document.Object && (key == "openapi" || key == "graphql" || key == "mcp") {
			return true
		}
	}
	return false
}

func unrecognised(root document.Node) error {
	for _, other := range [...]struct {
		sign document.Node
		what string
	}{
		{root.Get("swaggerVersion"), "Swagger 1"},
		{root.Get("asyncapi"), "AsyncAPI"},
		{root.Get("info").Get("_postman_id"), "a Postman collection"},
		{root.Get("discoveryVersion"), "a Google Discovery document"},
	} {
		if other.sign.Given() {
			return fmt.Errorf("this is %s, which Spotlight does not read; convert it to OpenAPI", other.what)
		}
	}
	return errors.New(`not a description or a definition: it has no "openapi", "swagger", "__schema", "tools" or "integration" at its top`)
}
