package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/naming"
	"github.com/spotlight-tools/spotlight/internal/source"
	"github.com/spotlight-tools/spotlight/openapi"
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
// empty, the content decides.
func Open(ctx context.Context, location string, kind Kind, opts Options) (*Source, error) {
	u, err := source.Locate(nil, location)
	if err != nil {
		return nil, &SourceError{Source: "the source", Err: err}
	}
	r := opts.reader(nil, u)
	defer r.Client.CloseIdleConnections()
	file, err := r.Read(ctx, location)
	if err != nil {
		return nil, public(err)
	}
	src, err := recognise(ctx, r, file, location, kind)
	return src, public(err)
}

// Read is [Open] for a stream, such as standard input. name stands for it in errors.
func Read(ctx context.Context, name string, from io.Reader, kind Kind, opts Options) (*Source, error) {
	r := opts.reader(nil, nil)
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

// recognise tells what a file is. location is empty when it cannot be read again.
func recognise(ctx context.Context, r *source.Reader, file *source.File, location string, kind Kind) (*Source, error) {
	doc, err := r.Parse(ctx, file)
	if err != nil {
		return nil, err
	}
	file.Keep(doc)
	root := doc.Root()
	switch version := root.Get("openapi"); {
	case root.Get("formatVersion").Given():
		set, err := toolspec.ParseSet(root.AppendJSON(make([]byte, 0, len(file.Text))))
		if err != nil {
			return nil, &document.Error{File: file.Name, Err: err}
		}
		return &Source{Set: set}, nil
	case version.Text() != "" && !root.Get("integration").Given() || root.Get("swagger").Text() != "":
	case looksLikeDefinition(root):
		def, err := decodeDefinition(doc)
		if err != nil {
			return nil, err
		}
		return &Source{Definition: def}, nil
	case kind == "" && !root.Get("paths").Given():
		return nil, &document.Error{File: file.Name, Err: unrecognised(root)}
	}
	def := bare(file, root.Get("info").Get("title").Text())
	if def.OpenAPI = (&openapi.Settings{URL: location}); location == "" {
		def.OpenAPI.Document = file.Text
	}
	return &Source{Definition: def, Bare: true}, nil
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
	return errors.New(`not a description or a definition: it has no "openapi", "swagger" or "integration" at its top`)
}

// bare starts a definition for a description, named after its title or its file.
func bare(file *source.File, title string) *Definition {
	stem, _, _ := strings.Cut(path.Base(file.URL.Path), ".")
	words := tellingWords(title)
	if fromFile := tellingWords(stem); len(words) == 0 || len(words) > 3 && len(fromFile) > 0 {
		words = fromFile
	}
	if len(words) == 0 && file.URL.Host != "" {
		words = tellingWords(file.URL.Hostname())
		words = words[:min(1, len(words))]
	}
	id := strings.Join(words[:min(3, len(words))], "")
	if id = id[:min(len(id), 32)]; id == "" || isCommandWord(id) {
		id += "api"
	}
	return &Definition{Integration: id, Name: cmp.Or(strings.Join(strings.Fields(title), " "), id), known: file}
}

// filler matches the words that every API's title has.
var filler = regexp.MustCompile(`^(apis?|rest|restful|http|web|www|mcp|graphql|swagger|openapi|oas|spec|specification|schema|introspection|docs?|documentation|reference|index|tools|the|for|of|and|v?[0-9]+)$`)

func tellingWords(title string) []string {
	var words []string
	for word := range strings.SplitSeq(naming.Kebab(strings.ToLower(title)), "-") {
		if word != "" && !filler.MatchString(word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}
