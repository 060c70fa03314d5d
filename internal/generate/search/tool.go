package search

import (
	"slices"
	"strings"
)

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

	// segments are those of its path, if it has one, and words are those of its path or else of its name.
	segments []segment
	words    []string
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

func (t *Tool) place(input string) Place {
	byInput := func(p Place, input string) int { return strings.Compare(p.Input, input) }
	if i, found := slices.BinarySearchFunc(t.Places, input, byInput); found {
		return t.Places[i]
	}
	return Place{Input: input}
}
