package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// schemaFile matches the names of files that hold a schema or a list, and not of endpoints.
var schemaFile = regexp.MustCompile(`(?i)\.(graphqls?|gql|sdl|json|txt)$`)

// sdl matches the start of a GraphQL schema, which no JSON or YAML description has.
var sdl = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*(?:"""|"[^"\n]*"\s*[a-z]|(?:extend\s+)?schema\s*[{@]|directive\s*@|(?:extend|type|scalar|enum|input|interface|union)\s+[_A-Za-z])`)

// recognise tells what a file is. location is empty when it cannot be read again.
func recognise(ctx context.Context, r *source.Reader, file *source.File, location string, kind Kind) (*Source, error) {
	if kind != "" && kind != OpenAPI && kind != GraphQL && kind != MCP {
		return nil, &document.Error{File: file.Name, Err: fmt.Errorf("the kind must be openapi, graphql, mcp or empty, not %q", kind)}
	}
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
