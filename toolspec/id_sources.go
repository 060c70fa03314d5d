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

// maxIDSources is the most tools that are named for one id.
const maxIDSources = 3

// IDSources says which of the index's reads give the ids that one of its tools requires. It goes by the
// description's links, and otherwise by paths, the names of inputs, GraphQL types and sketched answers.
// An id for which it finds no likely read is left out.
func (ix *Index) IDSources(t *Tool) []IDSource {
	if ix.ids == nil {
		return nil
	}
	position, found := ix.positions()[t.ID]
	if !found {
		return nil
	}
	var sources []IDSource
	for _, found := range ix.ids().Sources(position, maxIDSources) {
		source := IDSource{Input: found.Input}
		for _, i := range found.Tools {
			source.Tools = append(source.Tools, ix.tools[i].Name)
		}
		sources = append(sources, source)
	}
	return sources
}

func positionsByID(tools []Tool) map[string]int {
	positions := make(map[string]int, len(tools))
	for i := range tools {
		positions[tools[i].ID] = i
	}
	return positions
}
