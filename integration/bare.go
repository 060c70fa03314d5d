package integration

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/openapi"
)

// bare makes a definition for a description. location is empty when the file
// cannot be read again. A file without text stands for a live endpoint.
func bare(kind Kind, file *source.File, location, title string) *Source {
	def := named(file, title)
	endpoint := ""
	if file.Text == "" {
		endpoint = location
	}
	switch {
	case kind == GraphQL:
		def.GraphQL = &graphql.Settings{URL: endpoint, Document: file.Text}
	case kind == MCP:
		def.MCP = &mcp.Settings{URL: endpoint, Document: file.Text}
	case location == "":
		def.OpenAPI = &openapi.Settings{Document: file.Text}
	default:
		def.OpenAPI = &openapi.Settings{URL: location}
	}
	return &Source{Definition: def, Bare: true}
}

// named starts a definition that is named after a title, a file or a host.
func named(file *source.File, title string) *Definition {
	stem, _, _ := strings.Cut(path.Base(file.URL.Path), ".")
	words := tellingWords(title)
	if fromFile := tellingWords(stem); len(words) == 0 || len(words) > 3 && len(fromFile) > 0 {
		words = fromFile
	}
	if file.URL.Host != "" && (len(words) == 0 || file.Text == "") {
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
