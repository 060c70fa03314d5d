package toolspec

// GraphQL binds a tool to a GraphQL operation.
type GraphQL struct {
	// Type is "query" or "mutation".
	Type string `json:"type"`
	// Field is the root field that the operation selects.
	Field string `json:"field"`
	// Document is the operation that is sent.
	Document string `json:"document"`
	// URL is the endpoint. It is empty when the definition names none.
	URL string `json:"url,omitempty"`
	// Inputs says which variable each input gives.
	Inputs map[string]Place `json:"inputs"`
}
