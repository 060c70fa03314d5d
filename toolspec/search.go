package toolspec

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/search"
)

// Index finds tools by what they do, and knows which of them give ids to which. It does its work
// when it is first asked. It is safe for concurrent use.
type Index struct {
	tools      []Tool
	passedOver []PassedOver
	positions  func() map[string]int
	ids        func() *search.IDs
	words      func() *search.Index
}

// NewIndex indexes tools, which can come from several sets, and the operations that those sets
// passed over. It keeps the slices, so the caller must not change them.
func NewIndex(tools []Tool, passedOver ...PassedOver) *Index {
	toolAt := func(i int) search.Tool {
		if i < len(tools) {
			return tools[i].forSearch()
		}
		return passedOver[i-len(tools)].forSearch()
	}
	ix := &Index{tools: tools, passedOver: passedOver}
	ix.positions = sync.OnceValue(func() map[string]int { return positionsByID(tools) })
	ix.ids = sync.OnceValue(func() *search.IDs { return search.NewIDs(len(tools)+len(passedOver), toolAt) })
	ix.words = sync.OnceValue(func() *search.Index { return search.New(ix.ids()) })
	return ix
}

// Results is what a search found.
type Results struct {
	// Tools holds the best match first. A tool that gives an id to a match follows that match.
	Tools []*Tool `json:"tools"`
	// Gives names, by a tool's ID, the inputs of other results whose ids it gives.
	Gives map[string][]string `json:"gives,omitempty"`
	// Matches counts the tools that were found, before the limit.
	Matches int `json:"matches"`
	// PassedOver is set when an operation that is not a tool matches better than any tool.
	PassedOver *PassedOver `json:"passedOver,omitzero"`
}

// Find searches for a few words, a question or a whole task. It returns at most limit tools,
// or all that match if limit is 0. It reads the first 32 words.
//
// It looks at names, descriptions, paths, tags, keywords, inputs and their allowed values, and allows
// for plurals, word order, a typo in a word and everyday synonyms. A question prefers reads.
func (ix *Index) Find(query string, limit int) *Results {
	results := &Results{Tools: []*Tool{}}
	if ix.words == nil {
		return results
	}
	found := ix.words().Search(query, limit)
	results.Matches = found.Matches
	if found.PassedOver >= 0 {
		results.PassedOver = &ix.passedOver[found.PassedOver-len(ix.tools)]
	}
	for _, position := range found.Hits {
		t := &ix.tools[position]
		results.Tools = append(results.Tools, t)
		if inputs := found.Gives(position); len(inputs) > 0 {
			if results.Gives == nil {
				results.Gives = map[string][]string{}
			}
			results.Gives[t.ID] = inputs
		}
	}
	return results
}

// Search returns only the tools of [Index.Find].
func (ix *Index) Search(query string, limit int) []*Tool { return ix.Find(query, limit).Tools }

// Summary returns the first sentence of the tool's description.
func (t *Tool) Summary() string {
	summary, _ := splitDescription(t.Description)
	return summary
}

// splitDescription returns the first sentence, less any mark of deprecation, and the rest.
func splitDescription(description string) (summary, rest string) {
	description = strings.TrimPrefix(description, "Deprecated. ")
	line, _, _ := strings.Cut(description, "\n")
	end := 0
	for part := range strings.SplitAfterSeq(line, ". ") {
		end += len(part)
		if !strings.HasSuffix(part, "e.g. ") && !strings.HasSuffix(part, "i.e. ") {
			break
		}
	}
	return strings.TrimSpace(line[:end]), description[end:]
}

func (t *Tool) forSearch() search.Tool {
	indexed := search.Tool{
		ID:           t.ID,
		Name:         t.Name,
		FullName:     t.Name,
		Tags:         t.Tags,
		Keywords:     t.Keywords,
		ReadOnly:     t.ReadOnly,
		Deprecated:   t.Deprecated,
		TargetIsPath: t.HTTPPath() != "",
		InputSchema:  t.InputSchema,
		Result:       t.traits().result,
		Answer:       t.Answer,
	}
	indexed.Summary, indexed.Prose = splitDescription(t.Description)
	indexed.Method, indexed.Target = t.Route()
	if len(t.PlainNames) > 0 && !t.hasChosenName() {
		indexed.FullName = t.PlainNames[0]
	}
	places := t.Places()
	for _, input := range slices.Sorted(maps.Keys(places)) {
		place := places[input]
		indexed.Places = append(indexed.Places, search.Place{
			Input:     input,
			Parameter: place.Name,
			InPath:    place.In == InPath,
			InHeader:  t.InHeader(input),
		})
	}
	for _, link := range t.Links {
		for _, parameter := range link.Parameters {
			indexed.Links = append(indexed.Links, search.Link{Operation: link.Operation, Parameter: parameter})
		}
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
