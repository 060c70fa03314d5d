package toolspec

import "encoding/json"

// HTTP binds a tool to an OpenAPI operation.
type HTTP struct {
	Method string `json:"method"`
	// Path is the description's own key, with its {variables}.
	Path string `json:"path"`
	// BaseURL is what Path is appended to. It is empty, or only a path, when
	// neither the description nor the definition names a host.
	BaseURL string `json:"baseUrl,omitempty"`
	// Inputs says where each input goes.
	Inputs map[string]Place `json:"inputs"`
	// Body is nil for an operation that takes none.
	Body *Body `json:"body,omitzero"`
}

// Location is the part of a request that holds an input.
type Location string

// The locations.
const (
	InPath        Location = "path"
	InQuery       Location = "query"
	InQueryString Location = "querystring" // the whole of it
	InHeader      Location = "header"
	InCookie      Location = "cookie"
	InBody        Location = "body" // one property of it
	InWholeBody   Location = "whole-body"

	InVariable  Location = "variable"  // of a GraphQL operation
	InSelection Location = "selection" // in place of its default one

	InMCPArgument Location = "argument"
	InMCPOthers   Location = "other-arguments" // an object of those that the server does not name
)

// Place is where an input goes, and how it is written there.
type Place struct {
	In Location `json:"in"`
	// Name is the input's name on the wire.
	Name string `json:"name,omitempty"`
	Encoding
}

// Encoding is how a parameter or a form's field is written. What is left empty
// takes OpenAPI's default.
type Encoding struct {
	// Style is one of OpenAPI's, or "tabDelimited" for Swagger 2's tsv.
	Style         string `json:"style,omitempty"`
	Explode       *bool  `json:"explode,omitzero"`
	AllowReserved bool   `json:"allowReserved,omitzero"`
	// ContentType, when set, replaces the style.
	ContentType string `json:"contentType,omitempty"`
	// File says that the value is, or lists, {filename, contentType, base64}.
	File bool `json:"file,omitzero"`
}

// BodyKind is how inputs become the bytes of a body.
type BodyKind string

// The kinds of body.
const (
	JSONBody      BodyKind = "json"
	JSONLinesBody BodyKind = "json-lines" // a list, with each item on a line
	FormBody      BodyKind = "form"
	MultipartBody BodyKind = "multipart"
	TextBody      BodyKind = "text"
	FileBody      BodyKind = "file"
)

// Body describes a request's body.
type Body struct {
	Kind      BodyKind `json:"kind"`
	MediaType string   `json:"mediaType"`
	// Accepts lists the media types, or ranges, under which a file keeps its own.
	Accepts []string `json:"accepts,omitempty"`
	// Required says that a body is sent even when no input is given for it.
	Required bool `json:"required,omitzero"`
	// Fields holds, by wire name, the fields of a form that are not written the default way.
	// The key "*" stands for each field that has no entry.
	Fields map[string]Encoding `json:"fields,omitempty"`
	// Rule is a JSON Schema that the body must fit when it is sent. It holds what
	// the input schema's root cannot, such as what an optional body requires.
	Rule json.RawMessage `json:"rule,omitempty"`
}

// Places says where each of a generated tool's inputs goes, pinned ones included.
func (t *Tool) Places() map[string]Place {
	switch {
	case t.HTTP != nil:
		return t.HTTP.Inputs
	case t.GraphQL != nil:
		return t.GraphQL.Inputs
	case t.MCP != nil:
		return t.MCP.Inputs
	}
	return nil
}

// Route says, for people, what a call does: "GET" and a path or URL, "query" or
// "mutation" and a field, "mcp" and the server's name for the tool, or "does"
// and an action that the embedding program supplies.
func (t *Tool) Route() (method, target string) {
	switch {
	case t.HTTP != nil:
		return t.HTTP.Method, t.HTTP.Path
	case t.GraphQL != nil:
		return t.GraphQL.Type, t.GraphQL.Field
	case t.MCP != nil:
		return "mcp", t.MCP.Name
	case t.Action != nil:
		return t.Action.Request.Method, t.Action.Request.URL
	case t.Does != "":
		return "does", t.Does
	}
	return "", ""
}

// Endpoint returns the URL that the tool's calls go to or start from. It is
// empty, or only a path, when nothing names a host.
func (t *Tool) Endpoint() string {
	switch {
	case t.HTTP != nil:
		return t.HTTP.BaseURL
	case t.GraphQL != nil:
		return t.GraphQL.URL
	case t.MCP != nil:
		return t.MCP.URL
	case t.Action != nil:
		return t.Action.Request.URL
	}
	return ""
}
