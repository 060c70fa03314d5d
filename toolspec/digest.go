package toolspec

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// Digest changes when a call to the tool could do something else: with its ID,
// destination, binding, pins, headers, auth or schema, and not with its prose.
// Stored calls depend on it, so a tool has the same digest in every release.
func (t *Tool) Digest() string { return t.digest(toolschema.Digest(t.InputSchema)) }

// Digest is what an approval of the tool's call is tied to. It is the tool's own Digest, with the costly part
// remembered, unless the set has TLS settings or fetches the tool's token itself. Then it covers those too.
func (s *Set) Digest(t *Tool) string {
	own := t.digest(s.compiled(t.InputSchema).digest())
	var grant *OAuth2
	if s.Connection.Unattended() && t.Auth.UsesConnection() {
		grant = s.Connection.OAuth2
	}
	if s.TLS == nil && grant == nil {
		return own
	}
	text, _ := json.Marshal([]any{own, s.TLS, grant}, canonical) // These hold only text.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (t *Tool) digest(schemaDigest []byte) string {
	covered := t.withoutPresentation()
	covered.InputSchema = schemaDigest
	text, _ := covered.appendJSON(make([]byte, 0, 512)) // A tool that cannot be encoded cannot be called.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// withoutPresentation returns a copy without the fields that do not change what a call sends.
// It lists what to leave out, so that a field which Tool gains is covered by an approval.
func (t *Tool) withoutPresentation() Tool {
	bare := *t
	bare.Name = ""
	bare.PlainNames = nil
	bare.Description = ""
	bare.Answer = ""
	bare.AnswerHeaders = nil
	bare.Fields = nil
	bare.Hide = nil
	bare.Security = nil
	bare.Tags = nil
	bare.Keywords = nil
	bare.Links = nil
	bare.IDSources = nil
	bare.Deprecated = false
	bare.Cut = false
	// These decide whether a call waits and how it is journaled, which is worked out again for each call.
	bare.Approval = nil
	bare.Overlaps = nil
	bare.Sensitive = nil
	return bare
}

// Untitled returns the tool without the title that an MCP server gave it, or the tool itself if it has none.
// A title is prose, but it is kept in the binding, so [Tool.Digest] covers it. A waiting call is tied to the
// digest of the untitled tool, and so outlives a change of title.
func (t *Tool) Untitled() *Tool {
	if t.MCP == nil || t.MCP.Annotations.Title == "" {
		return t
	}
	binding := *t.MCP
	binding.Annotations.Title = ""
	untitled := *t
	untitled.MCP = &binding
	return &untitled
}
