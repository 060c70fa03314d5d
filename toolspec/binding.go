package toolspec

import (
	"encoding/json"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// A binding ties a tool to one operation of its source. Each kind of source has its own,
// and the methods in this file let all other code treat them alike.
type binding interface {
	traits() traits
	rule() InputRule
	// detailSize is about the memory that the parts which traits does not name take.
	detailSize() int
	// audience returns what an OAuth token for the tool's calls is made for.
	audience(set *Set) string
	// setEndpoint gives the tool a copy of the binding with another endpoint.
	setEndpoint(t *Tool, endpoint string)
	// outline gives the tool a copy of the binding with only its route and its inputs.
	outline(t *Tool)
}

// traits are the facts that every kind of binding states about itself.
type traits struct {
	// key is the binding's key in a tool's JSON.
	key string
	// method and target are what [Tool.Route] returns.
	method string
	target string
	// endpoint is the URL that calls go to or start from.
	endpoint string
	inputs   map[string]Place
	// path is the template that is appended to endpoint. It is empty if all calls go to endpoint itself.
	path string
	// result names the type of the answer, for a source that has named types.
	result string
	// needsTypes says that preparing a call reads [Set.Types].
	needsTypes bool
	// hints is nil unless the source makes claims about each tool.
	hints *MCPAnnotations
}

// binding returns the tool's binding. It is nil for an action that the embedding program supplies.
func (t *Tool) binding() binding {
	if bindings := t.appendSourceBindings(make([]binding, 0, 1)); len(bindings) > 0 {
		return bindings[0]
	}
	if t.Action != nil {
		return t.Action
	}
	return nil
}

func (t *Tool) traits() traits {
	if b := t.binding(); b != nil {
		return b.traits()
	}
	if t.Does != "" {
		return traits{method: "does", target: t.Does}
	}
	return traits{}
}

// Route says, for people, what a call does: "GET" and a path or URL, "query" or
// "mutation" and a field, "mcp" and the server's name for the tool, or "does"
// and an action that the embedding program supplies.
func (t *Tool) Route() (method, target string) {
	traits := t.traits()
	return traits.method, traits.target
}

// HTTPPath returns the path template of an OpenAPI operation, and "" for any other tool.
func (t *Tool) HTTPPath() string { return t.traits().path }

// Places says where each of a generated tool's inputs goes, pinned ones included.
func (t *Tool) Places() map[string]Place { return t.traits().inputs }

// NeedsTypes reports whether preparing a call to the tool reads [Set.Types].
func (t *Tool) NeedsTypes() bool { return t.traits().needsTypes }

// Endpoint returns the URL that the tool's calls go to or start from. It is
// empty, or only a path, when nothing names a host.
func (t *Tool) Endpoint() string { return t.traits().endpoint }

// PublicEndpoint is [Tool.Endpoint] without what may be credentials: its user, its query and
// any segment of its path that looks like a key.
func (t *Tool) PublicEndpoint() string { return urls.Split(t.Endpoint()).Public() }

// SetEndpoint changes where the tool's calls go. Copies of the tool are not affected.
func (t *Tool) SetEndpoint(endpoint string) {
	if b := t.binding(); b != nil {
		b.setEndpoint(t, endpoint)
	}
}

// entrySize is about the memory that one entry of a map or a list takes beside its text.
const entrySize = 64

// BindingSize returns about the memory, in bytes, that the tool's binding would take if it shared nothing.
func (t *Tool) BindingSize() int {
	b := t.binding()
	if b == nil {
		return 0
	}
	traits := b.traits()
	size := len(traits.method) + len(traits.target) + len(traits.endpoint) + b.detailSize()
	for name, place := range traits.inputs {
		size += len(name) + len(place.Name) + len(place.Style) + len(place.ContentType)
	}
	return size
}

func listSize(list []string) int {
	size := 0
	for _, text := range list {
		size += entrySize + len(text)
	}
	return size
}

// Outline returns the tool with only what listing and searching need. An outline holds
// nothing that a definition wrote for the wire, and cannot be called.
func (t *Tool) Outline() Tool {
	outline := *t
	outline.InputSchema = toolschema.Abridge(t.InputSchema)
	if !t.ReadOnly { // Only a read's answer is searched, for the ids in it.
		outline.Answer = ""
	}
	outline.IDSources = nil
	outline.AnswerHeaders = nil
	outline.Security = nil
	outline.Pinned = nil
	outline.SecretInputs = nil
	outline.Headers = nil
	outline.Auth = nil
	if b := t.binding(); b != nil {
		b.outline(&outline)
	}
	return outline
}

// InputRule is a JSON Schema that some inputs must fit together. It holds what
// the input schema's root cannot, such as a choice between two of them.
type InputRule struct {
	// Schema is empty for a tool that has no such rule.
	Schema json.RawMessage
	// Field is where the rule is in the tool's JSON, such as "http.body.rule".
	Field string
	// Covers is the location of the inputs that the rule is about.
	Covers Location
	// Always says that the rule holds even for a call that gives none of those inputs.
	Always bool
}

// InputRule returns the rule of the tool's binding.
func (t *Tool) InputRule() InputRule {
	if b := t.binding(); b != nil {
		return b.rule()
	}
	return InputRule{}
}

// Hints returns what the source claims about the tool. stated is false for a
// kind of source that makes no such claims, and whose reads are told by their method.
func (t *Tool) Hints() (hints MCPAnnotations, stated bool) {
	if found := t.traits().hints; found != nil {
		return *found, true
	}
	return MCPAnnotations{}, false
}

// MarkAsWrite makes a generated tool what it would be had its source not marked it as reading.
// earlier, which may be nil, is the tool as it was before. If that was a write, its hints are
// kept, so that its digest is too. MarkAsWrite does not change whether the tool waits.
func (t *Tool) MarkAsWrite(earlier *Tool) {
	t.ReadOnly = false
	hints := t.traits().hints
	if hints == nil {
		return
	}
	hints.ReadOnly = nil
	if earlier == nil || earlier.ReadOnly {
		return
	}
	if before, stated := earlier.Hints(); stated {
		hints.ReadOnly = before.ReadOnly
		hints.Destructive = before.Destructive
	}
}

// TokenAudience returns what the connection's tokens are made for. A set that was saved
// without an Audience has it in its tools: the source's if they take a token, or else an action's.
func (s *Set) TokenAudience() string {
	if s.Audience != "" {
		return s.Audience
	}
	ofAction := ""
	for i := range s.Tools {
		t := &s.Tools[i]
		b := t.binding()
		if b == nil || !t.Auth.UsesConnection() {
			continue
		}
		audience := b.audience(s)
		if t.Action == nil && audience != "" {
			return audience
		}
		if ofAction == "" {
			ofAction = audience
		}
	}
	return ofAction
}

// InputsDigest changes when the tool's inputs do: with its schema, its pins and where each input goes.
func (t *Tool) InputsDigest() string {
	// Terraform's state holds this digest, so the places stay under the key that they have always had.
	inputs := Tool{InputSchema: t.InputSchema, Pinned: t.Pinned, HTTP: &HTTP{Inputs: t.Places()}}
	return inputs.Digest()
}
