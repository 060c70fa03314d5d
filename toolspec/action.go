package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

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

func (a *Action) traits() traits {
	return traits{key: "action", method: a.Request.Method, target: a.Request.URL, endpoint: a.Request.URL}
}

func (a *Action) rule() InputRule { return InputRule{} }

func (a *Action) detailSize() int {
	size := len(a.Request.Body)
	for name, value := range a.Request.Query {
		size += entrySize + len(name) + len(value)
	}
	for name, value := range a.Request.Headers {
		size += entrySize + len(name) + len(value)
	}
	return size
}

func (a *Action) audience(*Set) string { return urls.Origin(a.Request.URL) }

func (a *Action) setEndpoint(t *Tool, endpoint string) {
	changed := *a
	changed.Request.URL = endpoint
	t.Action = &changed
}

func (a *Action) outline(t *Tool) {
	endpoint := urls.Split(a.Request.URL)
	// Its whole path is its route, which tells whether another tool can spell its request.
	t.Action = &Action{Request: Request{Method: a.Request.Method, URL: endpoint.Bare()}}
}
