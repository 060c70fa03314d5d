package toolspec

import "github.com/spotlight-tools/spotlight/internal/guard/urls"

// GraphQL binds a tool to a GraphQL operation.
type GraphQL struct {
	// Type is "query" or "mutation".
	Type string `json:"type"`
	// Field is the root field that the operation selects. Inside a group of
	// mutations it is a path, such as "users.rename". A written operation's root
	// fields are joined by commas.
	Field string `json:"field"`
	// Document is the operation that is sent, unless a call gives its own selection.
	Document string `json:"document"`
	// URL is the endpoint. It is empty when the definition names none.
	URL string `json:"url,omitempty"`
	// Inputs says which variable each input gives.
	Inputs map[string]Place `json:"inputs"`
	// Result is the type, among [Set.Types], that a call's own selection is checked
	// against. It is empty when the tool takes none.
	Result string `json:"result,omitempty"`
	// Page is nil when no page size is ever added to a call.
	Page *GraphQLPage `json:"page,omitzero"`
}

// GraphQLPage is the page size of a call that gives none.
type GraphQLPage struct {
	Size int `json:"size"`
	// Variable takes the size.
	Variable string `json:"variable"`
	// Backward, if set, is the variable that counts from the end. It takes the size
	// instead when the call gives the cursor "before", and not "after".
	Backward string `json:"backward,omitempty"`
}

func (g *GraphQL) traits() traits {
	return traits{
		key:        "graphql",
		method:     g.Type,
		target:     g.Field,
		endpoint:   g.URL,
		inputs:     g.Inputs,
		result:     g.Result,
		needsTypes: true,
	}
}

func (g *GraphQL) rule() InputRule { return InputRule{} }

func (g *GraphQL) detailSize() int { return len(g.Document) }

func (g *GraphQL) audience(*Set) string { return urls.Origin(g.URL) }

func (g *GraphQL) setEndpoint(t *Tool, endpoint string) {
	changed := *g
	changed.URL = endpoint
	t.GraphQL = &changed
}

func (g *GraphQL) outline(t *Tool) {
	t.GraphQL = &GraphQL{Type: g.Type, Field: g.Field, Inputs: g.Inputs, Result: g.Result}
}
