package source

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kind is one kind of source, such as OpenAPI. S is the type of its block in a definition.
//
// A kind knows nothing of naming, selection, approval or credentials. Package integration
// lists the kinds, and does those steps alike for all. Embed [Defaults] for the methods
// that most kinds do not need.
type Kind[S any] interface {
	Protocol

	// Info returns the settings that every kind has.
	Info(settings *S) Info
	// Check finds what is wrong with the kind's own settings. The paths start inside
	// the block. written is the block as it was read, and is missing if a program built it.
	Check(settings *S, written document.Node) Problems
	// Bare returns the settings for a description that was given without a definition.
	// location is empty if it cannot be read again, and text is empty for a live endpoint.
	Bare(location, text string) *S
	// Load lists the source's operations.
	Load(ctx context.Context, settings *S, r *Reader) (*Catalog, error)

	// SetEndpoint changes where calls go.
	SetEndpoint(settings *S, endpoint string)
	// ClearDescription clears the settings that only say which description is read.
	ClearDescription(settings *S)
	// ClearToolSettings clears the settings that cannot shape a request for the source.
	ClearToolSettings(settings *S)
}

// Protocol is the part of a [Kind] that needs no settings: recognising a description, and making a call.
type Protocol interface {
	Traits() Traits

	// Recognizes reports whether JSON or YAML is a description of this kind.
	Recognizes(root document.Node) bool
	// RecognizesText reports whether text is a description in a syntax of the kind's own.
	RecognizesText(text string) bool
	// RecognizesFile reports whether a file that nothing could read was meant to be of this
	// kind, so that the kind's loader should say what is wrong. asked says that the user named the kind.
	RecognizesFile(file *File, asked bool) bool
	// ExplainMissing may return a better error for a location that is no file.
	ExplainMissing(location string) *document.Error
	// ExplainKey may word the refusal of a key that the kind's block does not take.
	ExplainKey(key string) string

	// Binds reports whether the tool's binding is of this kind.
	Binds(tool *toolspec.Tool) bool
	// NewRequest builds a call's request, without credentials.
	NewRequest(ctx context.Context, call Call) (*wire.Request, error)
	// WaitReason returns why these inputs make a call wait although its tool does not, or "".
	WaitReason(call Call) (string, error)
	// Judge returns the failure that a 2xx answer holds, if any, and whether the call may have acted all the same.
	Judge(tool *toolspec.Tool, answer []byte) (mayHaveActed bool, failure error)
}

// Traits are the fixed facts about a kind. Each flag is safe when it is false.
type Traits struct {
	// Name is the key of the kind's block in a definition.
	Name string
	// URLKeys lists the keys of the block that hold a URL or a list of them, which may hold a credential.
	URLKeys []string
	// URLIsEndpoint says that the block's url is where calls go, and that it can be asked for its tools.
	// Otherwise url locates a description, which may name any host for its calls.
	URLIsEndpoint bool
	// Relists says that a live source may change its tools at any time, and that listing them is one fixed exchange.
	Relists bool
	// Discovers says that the server publishes where people sign in.
	Discovers bool
	// DeclaresSignIn says that the description may say where people sign in.
	DeclaresSignIn bool
	// TokenPerEndpoint says that an OAuth token is made for the endpoint's whole URL, and not for its origin.
	TokenPerEndpoint bool
	// Vouches says that the source itself marks each tool as reading, where others only give a method.
	Vouches bool
	// DocumentIsFile says that a description written as an object in the definition is read
	// as a file of its own would be, and not as plain JSON.
	DocumentIsFile bool
	// TakesPinsApart says that the kind reads [Call.Pins], which spares a copy of inputs that may hold a file.
	TakesPinsApart bool
}

// Info holds the settings that every kind of source has.
type Info struct {
	// URL is the block's url, and Files lists the other locations that it reads.
	URL   string
	Files []string
	// Document is the description, if the block holds it.
	Document string
	// Live says that the tools come from asking the endpoint at URL.
	Live bool
	// BaseURL is where calls go, for a kind whose url is not that.
	BaseURL string
	Headers map[string]string
	Auth    *toolspec.Auth
	// Rules points into the settings.
	Rules *toolspec.Rules
}

// Call is a call whose inputs fit its tool's schema.
type Call struct {
	// Set may hold no tool but Tool.
	Set  *toolspec.Set
	Tool *toolspec.Tool
	// Inputs is a JSON object that includes the pinned inputs, and Tree is the same, parsed.
	Inputs json.RawMessage
	Tree   document.Node
	// Pins is given only to a kind that has [Traits.TakesPinsApart]. Inputs and Tree then lack what it holds.
	Pins document.Node
	// Header holds the headers that every call to the tool has. The request takes it over.
	Header http.Header
}

// JoinPins returns the call with its Pins among its Inputs.
func (c Call) JoinPins() (_ Call, err error) {
	if !c.Pins.Given() {
		return c, nil
	}
	all := append(make([]byte, 0, len(c.Inputs)+c.Pins.Size()), c.Inputs[:len(c.Inputs)-len("}")]...)
	for name, value := range c.Pins.Members() {
		all = value.AppendJSON(document.AppendKey(all, name))
	}
	c.Inputs = append(all, '}')
	c.Pins = document.Node{}
	c.Tree, err = document.ParseValue("pinned", c.Inputs)
	return c, err
}

// NewPost starts a request to the endpoint that all of a source's tools share.
func (c Call) NewPost() (*wire.Request, error) {
	endpoint, err := wire.ParseEndpoint(c.Tool.Endpoint(), wire.ErrNoEndpoint.Error()+"; set url in the definition")
	if err != nil {
		return nil, err
	}
	return &wire.Request{Method: http.MethodPost, URL: endpoint, Header: c.Header}, nil
}

// Defaults gives a [Protocol] the methods that most kinds do not need.
type Defaults struct{}

// RecognizesText recognises nothing.
func (Defaults) RecognizesText(string) bool { return false }

// RecognizesFile recognises nothing.
func (Defaults) RecognizesFile(*File, bool) bool { return false }

// ExplainMissing adds nothing.
func (Defaults) ExplainMissing(string) *document.Error { return nil }

// ExplainKey adds nothing.
func (Defaults) ExplainKey(string) string { return "" }

// WaitReason leaves it to the tool whether a call waits.
func (Defaults) WaitReason(Call) (string, error) { return "", nil }

// Judge takes any 2xx answer for a success.
func (Defaults) Judge(*toolspec.Tool, []byte) (bool, error) { return false, nil }
