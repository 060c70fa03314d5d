package integration

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// An ID that is made for a bare description has at most this many words and letters.
const (
	maxIDWords  = 3
	maxIDLength = 32
)

// bare makes a definition for a description. A file without text stands for a live endpoint.
func (o opened) bare(kind *sourceKind, title string) *Source {
	id := idFor(o.file, title)
	if id == "" && o.file.Text == "" {
		// The host is an address. With the port, applying one server on a machine does not replace another.
		id = string(kind.name) + urls.Port(o.file.URL)
	}
	refused := o.checkID != nil && o.checkID(id) != nil
	if id == "" || refused {
		id += "api"
	}
	name := strings.Join(strings.Fields(title), " ")
	def := &Definition{Integration: id, Name: cmp.Or(name, id), known: o.file}
	kind.setBare(def, o.location, o.file.Text)
	return &Source{Definition: def, Bare: true}
}

// idFor makes an ID of a description's title, its file's name or its host. It may be empty.
func idFor(file *source.File, title string) string {
	words := distinctiveWords(title)
	stem, _, _ := strings.Cut(path.Base(file.URL.Path), ".")
	fromFile := distinctiveWords(stem)
	if len(words) == 0 || len(words) > maxIDWords && len(fromFile) > 0 {
		words = fromFile
	}
	if file.URL.Host != "" && (len(words) == 0 || file.Text == "") {
		words = distinctiveWords(file.URL.Hostname())
		words = words[:min(1, len(words))]
	}
	id := strings.Join(words[:min(maxIDWords, len(words))], "")
	return id[:min(len(id), maxIDLength)]
}

// commonWord matches the words that every API's title has.
var commonWord = regexp.MustCompile(`^(apis?|rest|restful|http|web|www|mcp|graphql|swagger|openapi|oas|spec|` +
	`specification|schema|introspection|docs?|documentation|reference|index|tools|the|for|of|and|v?[0-9]+)$`)

func distinctiveWords(title string) []string {
	var words []string
	for word := range strings.SplitSeq(naming.Kebab(strings.ToLower(title)), "-") {
		if word != "" && !commonWord.MatchString(word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}
