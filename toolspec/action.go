package toolspec

import "encoding/json"

// Action is what a hand-written tool does.
type Action struct {
	// Request is the HTTP request that a call sends.
	Request Request `json:"request"`
}

// Request is an action's HTTP request. In its url, query, headers and body,
// ${{ inputs.NAME }} stands for an input.
type Request struct {
	// Method is the HTTP method.
	Method string `json:"method"`
	// URL is a whole http or https URL. No input can stand in its host.
	URL string `json:"url"`
	// Query holds parameters to add to the URL.
	Query map[string]json.RawMessage `json:"query,omitempty"`
	// Headers holds the request's headers.
	Headers map[string]string `json:"headers,omitempty"`
	// Body is sent as JSON, unless a Content-Type header asks for a form or for text.
	Body json.RawMessage `json:"body,omitempty"`
	// Auth says how calls are authorised.
	Auth *Auth `json:"auth,omitzero"`
}
