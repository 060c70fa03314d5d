package toolspec

// Link says that a tool's answer holds values for another operation, as an OpenAPI link does.
type Link struct {
	// Operation is the other one's method and path, such as "GET /users/{id}".
	Operation string `json:"operation"`
	// Parameters names those that the answer fills, as they are sent.
	Parameters []string `json:"parameters"`
}

// IDSource says where to get an id that a tool requires.
type IDSource struct {
	// Input names the input, with a dot before each field of it.
	Input string `json:"input"`
	// Tools names the reads of the same integration whose answers are likely to hold the id, the likeliest first.
	Tools []string `json:"tools"`
}
