package toolspec

import (
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Scheme is one way to sign in that a description declares. It only informs: a credential
// goes where its own binding says, and never where a description does.
//
// Header, Query, Prefix and Basic are those of the binding that would send a secret this way.
// With neither Header nor Query, no fixed secret can, as with Digest or a client certificate.
type Scheme struct {
	// Name is the description's name for it, which a [Requirement] uses.
	Name string `json:"name"`
	// Type is OpenAPI 3's: apiKey, http, oauth2, openIdConnect or mutualTLS.
	Type   string `json:"type"`
	Header string `json:"header,omitempty"`
	Query  string `json:"query,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Basic  bool   `json:"basic,omitzero"`
	// Secondary marks one that is deprecated, or that only goes beside a key, as a one-time code does.
	Secondary bool `json:"secondary,omitzero"`
	// Flow is nil unless a person can sign in this way with OAuth.
	Flow *Flow `json:"flow,omitzero"`
}

// Requirement names the schemes that a call must use together, each with the scopes that it needs.
// An empty one stands for not signing in.
type Requirement map[string][]string

// NeedsSignIn reports whether the description says that the tool cannot be called without signing in.
func (t *Tool) NeedsSignIn() bool {
	return len(t.Security) > 0 && !slices.ContainsFunc(t.Security, func(r Requirement) bool { return len(r) == 0 })
}

// References is [Auth.References] for all that the tool's calls carry, including the secrets that fill its inputs.
func (t *Tool) References() []string {
	references := t.Auth.References()
	for _, input := range slices.Sorted(maps.Keys(t.SecretInputs)) {
		if reference := t.SecretInputs[input]; !slices.Contains(references, reference) {
			references = append(references, reference)
		}
	}
	return references
}

func (e *encoder) security(alternatives []Requirement) {
	if len(alternatives) == 0 {
		return
	}
	e.out = append(e.key("security"), '[')
	for _, required := range alternatives {
		e.out = append(document.AppendComma(e.out), '{')
		names := slices.AppendSeq(make([]string, 0, 4), maps.Keys(required))
		slices.Sort(names)
		for _, name := range names {
			e.out = document.AppendStrings(document.AppendKey(e.out, name), required[name])
		}
		e.close()
	}
	e.out = append(e.out, ']')
}
