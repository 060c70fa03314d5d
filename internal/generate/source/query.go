package source

// A QueryReader is a kind whose requests say what their answers look like, as GraphQL's do.
type QueryReader interface {
	// ReadQuery reads the body of a request that the kind has built, as that is shown.
	ReadQuery(body []byte) (*Query, error)
}

// Query is what a request says of its answer.
type Query struct {
	// Aliases gives, for each key of the answer that the request chose, the fields that it stands for.
	Aliases map[string][]string
	// Fields lists those that take a variable.
	Fields []QueryField
	// Variables is a JSON object of the values that were sent.
	Variables []byte
}

// QueryField is a field that takes variables.
type QueryField struct {
	// Path holds the keys that lead to it in the answer.
	Path []string
	// Arguments gives the argument that each variable is passed to.
	Arguments map[string]string
}
