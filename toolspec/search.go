package toolspec

import (
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/search"
)

// Index finds tools by what they do. It is safe for concurrent use.
type Index struct {
	tools []Tool
	index *search.Index
}

// NewIndex indexes tools, which can come from several sets. It keeps the slice,
// so the caller must not change it.
func NewIndex(tools []Tool) *Index {
	toolAt := func(i int) search.Tool { return tools[i].forSearch() }
	return &Index{tools: tools, index: search.New(len(tools), toolAt)}
}

// Search returns the tools that best answer a query, the best first: at most
// limit of them, or all if limit is 0. It looks at names, descriptions, paths and
// tags, and allows for plurals, word order, a typo in a word and everyday
// synonyms. It reads the first 32 words.
//
// A tool scores for each word that it has, by how rare it is and where it stands. It
// gains when the query accounts for much of its name, summary and path, which
// puts "delete a repository" before "delete a repository's secret".
func (ix *Index) Search(query string, limit int) []*Tool {
	if ix.index == nil {
		return nil
	}
	positions := ix.index.Search(query, limit)
	found := make([]*Tool, len(positions))
	for i, position := range positions {
		found[i] = &ix.tools[position]
	}
	return found
}

func (t *Tool) forSearch() search.Tool {
	indexed := search.Tool{
		ID:           t.ID,
		Name:         t.Name,
		FullName:     t.Name,
		Description:  t.Description,
		Tags:         t.Tags,
		ReadOnly:     t.ReadOnly,
		Deprecated:   t.Deprecated,
		TargetIsPath: t.HTTPPath() != "",
	}
	indexed.Method, indexed.Target = t.Route()
	if len(t.PlainNames) > 0 && !t.hasChosenName() {
		indexed.FullName = t.PlainNames[0]
	}
	if !t.ReadOnly {
		indexed.InputSchema = t.InputSchema
		indexed.Inputs = slices.DeleteFunc(slices.Sorted(maps.Keys(t.Places())), t.InHeader)
	}
	return indexed
}

// hasChosenName reports whether a tool that has plain names got its own from a definition,
// and not by being shortened or by gaining its method and path.
func (t *Tool) hasChosenName() bool {
	method, _ := t.Route()
	shortened := naming.Shorten(t.PlainNames[len(t.PlainNames)-1], '-') == t.Name
	return !shortened && !strings.HasPrefix(t.Name, t.PlainNames[0]+"-"+strings.ToLower(method))
}
