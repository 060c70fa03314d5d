// Package source is what loaders and the generator share: the operations that a
// loader yields, and the guarded reading of files and URLs.
package source

import (
	"runtime"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Catalog is all that a loader found in a source.
type Catalog struct {
	Operations []Operation
	// LeftOut counts operations that are the source's plumbing, and are not listed.
	LeftOut  int
	Warnings []toolspec.Warning
	// Types, if set, returns what the set holds once for the tools that were kept.
	Types func(tools []toolspec.Tool) string
	// Instructions is what the source says to a model of how to use its tools.
	Instructions string
	// Schemes lists the ways to sign in that the source declares.
	Schemes []toolspec.Scheme
	// Remote says that building an operation may wait on the network.
	Remote bool
	// RefersElsewhere reports whether building an operation may read another file. It is nil if none can.
	RefersElsewhere func() bool
}

// Workers returns how many operations to read at once.
func (c *Catalog) Workers() int {
	if c.Remote {
		return max(8, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// Operation is the little that naming and selection need. The costly part is
// built only for the operations that are kept.
type Operation struct {
	naming.Subject
	Tags []string
	// Reads says that the source marks the operation as one that changes nothing.
	Reads bool
	// BaseURL is what Path is appended to, for an operation that has one.
	BaseURL string
	// Locate returns the operation's place in the source. It is called only for a warning.
	Locate func() Location
	// Unsupported, when set, says why the operation cannot be a tool. It then
	// takes no part in naming.
	Unsupported *toolspec.Warning
	// Build reads the rest. It runs beside other operations' Build. An error
	// passes this operation over, and costs the others nothing.
	Build func() (*Draft, error)
}

// Draft is a tool before it is adjusted and approved.
type Draft struct {
	Summary, Description string
	// Reworded says that Summary is the definition's own text, which is not cleaned.
	Reworded   bool
	Deprecated bool
	Answer     string
	// Security lists the ways to sign in, of which a call needs one.
	Security []toolspec.Requirement
	// Inputs have distinct, legal names. See [NameInputs].
	Inputs []Input
	// Bind sets the tool's binding, given where each input goes by its final name.
	Bind     func(tool *toolspec.Tool, places map[string]toolspec.Place)
	Warnings []toolspec.Warning
	// Corrector is nil for a kind that takes no new inputs, and whose binding no correction concerns.
	Corrector Corrector
	// Locate, if set, finds the file and line of a node that the inputs' schemas were read from.
	Locate func(at string, n document.Node) Location
}

// Input is one input of a Draft.
type Input struct {
	Name     string
	Schema   *schema.Schema
	Required bool
	Place    toolspec.Place
}

// NameInputs makes the inputs' names legal and distinct. Names that are legal
// already come first, so an alias never displaces one. Of two with one name, the
// later gains its location in front.
func NameInputs(inputs []Input) {
	taken := make(map[string]bool, len(inputs))
	var later []*Input
	for i := range inputs {
		in := &inputs[i]
		if naming.Legal(in.Name) && !taken[in.Name] {
			taken[in.Name] = true
		} else {
			later = append(later, in)
		}
	}
	seen := map[string]bool{}
	for _, in := range later {
		name := naming.Alias(in.Name)
		if taken[in.Name] || seen[in.Name] {
			name = naming.Alias(string(in.Place.In) + "_" + name)
		}
		seen[in.Name] = true
		in.Name = naming.Unique(name, taken)
	}
}
