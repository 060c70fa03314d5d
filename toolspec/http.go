package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// HTTP binds a tool to an OpenAPI operation.
type HTTP struct {
	Method string `json:"method"`
	// Path is the description's own key, with its {variables}.
	Path string `json:"path"`
	// BaseURL is what Path is appended to. It is empty, or only a path, when
	// neither the description nor the definition names a host.
	BaseURL string `json:"baseUrl,omitempty"`
	// Accept is the header of that name, for an operation that does not answer in plain JSON.
	Accept string `json:"accept,omitempty"`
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
	// Slashes says that a path's value keeps its slashes, and is otherwise escaped as usual.
	Slashes bool `json:"slashes,omitzero"`
	// AllowEmpty says that a path's value may be empty.
	AllowEmpty bool `json:"allowEmpty,omitzero"`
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
	// WithFiles, if set, is the multipart type in which a JSON body goes when a call gives a file.
	WithFiles string `json:"withFiles,omitempty"`
	// OnlyWithFiles names the other fields that the multipart type has and JSON lacks. They count as a file does.
	OnlyWithFiles []string `json:"onlyWithFiles,omitempty"`
	// Accepts lists the media types, or ranges, under which a file keeps its own.
	Accepts []string `json:"accepts,omitempty"`
	// Required says that a body is sent even when no input is given for it.
	Required bool `json:"required,omitzero"`
	// Fields holds, by wire name, the fields of a form that are not written the default way.
	// The key "*" stands for each field that has no entry.
	Fields map[string]Encoding `json:"fields,omitempty"`
	// ReadOnly lists the properties that only answers have. A call may give them, so that a record
	// can be put back as it was read, and they are not sent. Each is a JSON Pointer into the body,
	// in which a list needs no step and * stands for each value of a map.
	ReadOnly []string `json:"readOnly,omitempty"`
	// Rule is a JSON Schema that the body must fit when it is sent. It holds what
	// the input schema's root cannot, such as what an optional body requires.
	Rule json.RawMessage `json:"rule,omitempty"`
}

func (h *HTTP) traits() traits {
	return traits{
		key:      "http",
		method:   h.Method,
		target:   h.Path,
		endpoint: h.BaseURL,
		inputs:   h.Inputs,
		path:     h.Path,
	}
}

func (h *HTTP) rule() InputRule {
	if h.Body == nil {
		return InputRule{}
	}
	return InputRule{Schema: h.Body.Rule, Field: "http.body.rule", Covers: InBody, Always: h.Body.Required}
}

func (h *HTTP) detailSize() int {
	if h.Body == nil {
		return 0
	}
	size := len(h.Body.Rule) + len(h.Body.MediaType) + len(h.Body.WithFiles) + listSize(h.Body.Accepts)
	size += listSize(h.Body.ReadOnly) + listSize(h.Body.OnlyWithFiles)
	for name, field := range h.Body.Fields {
		size += entrySize + len(name) + len(field.Style) + len(field.ContentType)
	}
	return size
}

// The operation's host may be one that only the description names, so the set says where the token goes.
func (h *HTTP) audience(set *Set) string { return urls.Origin(set.TokenOrigin) }

func (h *HTTP) setEndpoint(t *Tool, endpoint string) {
	changed := *h
	changed.BaseURL = endpoint
	t.HTTP = &changed
}

func (h *HTTP) outline(t *Tool) {
	t.HTTP = &HTTP{Method: h.Method, Path: h.Path, Inputs: h.Inputs}
}
