package toolbox

import (
	"cmp"
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// Found is the result of [Catalog.Search].
type Found struct {
	// The tools in Results need not have their schemas.
	toolspec.Results
	// Among counts the tools that were looked through, and Integrations names those that they belong to.
	Among        int
	Integrations []string
}

func (c *setCatalog) Search(_ context.Context, query string, limit int) (*Found, error) {
	found := &Found{Among: len(c.tools), Integrations: c.integrations}
	if query != "" {
		found.Results = *c.index.Find(query, limit)
		return found, nil
	}
	found.Matches = len(c.tools)
	for i := range min(cmp.Or(limit, len(c.tools)), len(c.tools)) {
		found.Tools = append(found.Tools, &c.tools[i])
	}
	return found, nil
}

// defaultSearchLimit is the default that searchTool states.
const defaultSearchLimit = 10

func searchTool() builtin {
	return builtin{name: "search", inputs: []input{
		{name: "query", required: true, schema: `{"type":"string",` +
			`"description":"A few words or the whole task, such as: refund a charge."}`},
		{name: "limit", schema: `{"type":"integer","minimum":1,"maximum":50,"default":10}`},
	}}
}

// A searchMatch is one tool in the result of search.
type searchMatch struct {
	Tool        string `json:"tool"`
	Description string `json:"description"`
	Route       string `json:"route"`
	Waits       bool   `json:"waits"`
	// Gives names the inputs of other matches whose ids it gives.
	Gives []string `json:"gives,omitempty"`
}

// search answers a model's use of the search tool.
func (b *Box) search(ctx context.Context, arguments json.RawMessage) (*Result, error) {
	var args struct {
		Query string `json:"query"`
		// Limit is not an int, because JSON Schema takes 5.0 as an integer.
		Limit float64 `json:"limit"`
	}
	if _, err := readArguments(b, searchTool(), arguments, &args); err != nil {
		return nil, err
	}
	// An empty query would match every tool.
	query := cmp.Or(args.Query, " ")
	found, err := b.catalog.Search(ctx, query, cmp.Or(int(args.Limit), defaultSearchLimit))
	if err != nil {
		return nil, err
	}
	var matches []searchMatch
	for _, t := range found.Tools {
		matches = append(matches, searchMatch{
			Tool:        nameOf(t.ID),
			Description: t.Summary(),
			Route:       t.Address().Operation,
			Waits:       t.Approval != nil,
			Gives:       found.Gives[t.ID],
		})
	}
	data, err := jsonv2.Marshal(matches)
	switch {
	case found.PassedOver != nil:
		return textResult(string(data), found.PassedOver.String()), err
	case len(matches) == 0:
		return textResult(string(data), "No tool matches. Try other words."), err
	}
	return textResult(string(data)), err
}
