package search

import "strings"

// Tool is what is indexed of a tool. It is the same for every kind of source.
type Tool struct {
	ID   string
	Name string
	// FullName is Name with any words that shortening took out.
	FullName string
	// Summary is the description's first sentence, and Prose is the rest.
	Summary, Prose string
	Tags           []string
	Keywords       []string
	ReadOnly       bool
	Deprecated     bool
	// PassedOver says that this is an operation which could not be made a tool.
	PassedOver bool
	// Method and Target say what a call does, such as "GET" and a path, or "query" and a field.
	Method string
	Target string
	// TargetIsPath says that Target's last fixed segment names what the tool acts on.
	TargetIsPath bool

	InputSchema []byte
	// Places says where the inputs go, in order of name.
	Places []Place
	// Result names the type of the answer, and Answer sketches it. Either may be unknown.
	Result string
	Answer string
	// Links lists the parameters of other operations that the answer fills.
	Links []Link
}

// Place is where one input goes.
type Place struct {
	Input string
	// Parameter is the input's name as it is sent.
	Parameter string
	InPath    bool
	InHeader  bool
}

// Link names a parameter of an operation, which is a method and a path.
type Link struct {
	Operation string
	Parameter string
}

func (t *Tool) integration() string { return strings.TrimSuffix(t.ID, t.Name) }

// segments returns those of the tool's path, if it has one.
func (t *Tool) segments() []segment {
	if !t.TargetIsPath {
		return nil
	}
	return segmentsOf(t.Target)
}

func (t *Tool) place(input string) Place {
	for _, place := range t.Places {
		if place.Input == input {
			return place
		}
	}
	return Place{Input: input}
}
