// Package api holds the types of the workspace's HTTP API, and the checks of them that
// the server and its clients share. Package apiclient makes the requests.
package api

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Integration describes an integration that has been applied.
type Integration struct {
	Integration string `json:"integration"`
	Name        string `json:"name"`
	// Source is where its tools were read, without any part that may hold a credential.
	Source string `json:"source,omitempty"`
	// Tools counts all its tools, and Waiting those that wait for approval.
	Tools     int                 `json:"tools"`
	Waiting   int                 `json:"waiting"`
	Described *toolspec.Described `json:"described,omitzero"`
	// Hosts lists the hosts that the user named, which may be private.
	Hosts []string `json:"hosts"`
	// Secrets names the secrets that its calls use.
	Secrets   []string           `json:"secrets"`
	Security  Security           `json:"security,omitzero"`
	Warnings  []toolspec.Warning `json:"warnings"`
	AppliedBy string             `json:"appliedBy"`
	AppliedAt time.Time          `json:"appliedAt"`
}

// Apply asks the workspace to generate an integration's tools, and keep them.
// Exactly one of Definition and Set is given.
type Apply struct {
	Definition json.RawMessage `json:"definition,omitzero"`
	// Location is where the definition was read. Its relative paths start there.
	Location string `json:"location,omitempty"`
	Files    Bundle `json:"files,omitempty"`
	// Opened can take the place of Files for the embedded workspace.
	Opened *Opened `json:"-"`
	// Include narrows the tools that the definition keeps.
	Include []string `json:"include,omitempty"`
	// Header is for reading a private source. It is never stored.
	Header map[string][]string `json:"header,omitempty"`

	// Set is a saved tool set.
	Set json.RawMessage `json:"set,omitzero"`

	// Source is the file or URL that the user gave. It is only for display.
	Source string `json:"source,omitempty"`
	// Arguments holds the SOURCE and flags that would repeat the apply, without any credential. It is only for display.
	Arguments []string `json:"arguments,omitempty"`
	// Hosts lists the hosts that the user named. Only the embedded workspace trusts them.
	Hosts  []string `json:"hosts,omitempty"`
	Limits Limits   `json:"limits,omitzero"`
	// Strict stores nothing if there is a warning, and DryRun nothing at all.
	Strict bool `json:"strict,omitzero"`
	DryRun bool `json:"dryRun,omitzero"`
}

// Limits is [integration.Limits], with times in milliseconds. Zero takes the default.
type Limits struct {
	Bytes     int64 `json:"bytes,omitzero"`
	Depth     int   `json:"depth,omitzero"`
	Files     int   `json:"files,omitzero"`
	Set       int64 `json:"set,omitzero"`
	FetchMS   int64 `json:"fetchMs,omitzero"`
	Redirects int   `json:"redirects,omitzero"`
	Answer    int64 `json:"answer,omitzero"`
	CallMS    int64 `json:"callMs,omitzero"`
}

// LimitsOf returns the library's limits in the form that is sent.
func LimitsOf(l integration.Limits) Limits {
	return Limits{
		Bytes:     l.Bytes,
		Depth:     l.Depth,
		Files:     l.Files,
		Set:       l.Set,
		Redirects: l.Redirects,
		Answer:    l.Answer,
		FetchMS:   l.Fetch.Milliseconds(),
		CallMS:    l.Call.Milliseconds(),
	}
}

// Library returns the limits in the library's form. It is the inverse of [LimitsOf].
func (l Limits) Library() integration.Limits {
	return integration.Limits{
		Bytes:     l.Bytes,
		Depth:     l.Depth,
		Files:     l.Files,
		Set:       l.Set,
		Redirects: l.Redirects,
		Answer:    l.Answer,
		Fetch:     time.Duration(l.FetchMS) * time.Millisecond,
		Call:      time.Duration(l.CallMS) * time.Millisecond,
	}
}

// Applied is what an [Apply] or a removal did.
type Applied struct {
	Integration `json:",inline"`
	// Stored is false after a dry run, a warning under Strict, or a read that failed.
	Stored bool `json:"stored"`
	// Outdated says that a read failed, and the tools that were kept follow other rules than those asked for.
	Outdated bool    `json:"outdated,omitzero"`
	Changes  Changes `json:"changes"`
	// Breaks says what stops working, or would.
	Breaks Breaks `json:"breaks,omitzero"`
	// MissingSecrets names the secrets that its calls need and that are not set.
	MissingSecrets []string `json:"missingSecrets,omitempty"`
	// UnboundGrant is set if a grant's secret is missing, or is not bound as the grant needs.
	UnboundGrant *GrantSecret `json:"unboundGrant,omitzero"`
	// Hostless counts the tools that cannot be called, since nothing names their host.
	Hostless int `json:"hostless,omitzero"`
	// UnaskedWrites names the tools that may change data without asking, always or under a condition.
	UnaskedWrites []string `json:"unaskedWrites,omitempty"`
	// Unconnected says that the caller's calls need an account to be connected.
	Unconnected bool `json:"unconnected,omitzero"`
	// AwaitsConnection says that the source answered 401, and has no tools until an account is connected.
	AwaitsConnection bool `json:"awaitsConnection,omitzero"`
	// Unrevoked lists the grants of the connections that were dropped, if they may still be valid.
	Unrevoked []Unrevoked `json:"unrevoked,omitempty"`
}

// GrantSecret says how the secret of a grant with no person must be bound.
type GrantSecret struct {
	Name string `json:"name"`
	// TokenHost is the token endpoint's, which is empty if that is discovered. APIHost gets the tokens.
	TokenHost string `json:"tokenHost,omitempty"`
	APIHost   string `json:"apiHost"`
}

// Changes says how an integration's tools differ from those that it had.
type Changes struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
	// SignIn says that the settings under connection or tls differ.
	SignIn bool `json:"signIn,omitzero"`
	// Freed names the tools that waited and no longer do.
	Freed []string `json:"freed,omitempty"`
	// Conditioned names the tools that may now run without asking, under a condition that is new or has changed.
	Conditioned []string `json:"conditioned,omitempty"`
	// Voided holds the ids of waiting calls whose tool changed or went away.
	Voided []string `json:"voided,omitempty"`
}

// Tool is a whole tool, with what the workspace has learned of it.
type Tool struct {
	Tool toolspec.Tool `json:"tool"`
	// Version is new whenever the tool changes, or more is learned of it. See [NewCall.ToolVersion].
	Version string `json:"version,omitempty"`
	// Learned sketches the keys and types of its real answers.
	Learned string `json:"learned,omitempty"`
	// Schemes holds those that the tool's Security can name.
	Schemes []toolspec.Scheme `json:"schemes,omitempty"`
	// Rule is the caller's own, which is allow for a tool that does not use their account.
	Rule approvaldefaults.Rule `json:"rule,omitempty"`
}

// Secret describes a stored secret. No request returns its value.
type Secret struct {
	Name     string                `json:"name"`
	Bindings []integration.Binding `json:"bindings"`
	// UsedBy lists the integrations whose calls need it.
	UsedBy []string `json:"usedBy"`
	// Profiles lists the profiles that reference it.
	Profiles []string  `json:"profiles,omitempty"`
	SetBy    string    `json:"setBy"`
	SetAt    time.Time `json:"setAt"`
	// Revision is different each time that the secret is set, even to the same value, and tells nothing of the value.
	Revision string `json:"revision,omitempty"`
	// Shared is set on a secret that belongs to [AllTeams].
	Shared bool `json:"shared,omitzero"`
	// PrivateKey is set on a key that signs for its hosts, and is never sent.
	PrivateKey bool `json:"privateKey,omitzero"`
	// Indirect is set, in a list, on a secret that is in use, but only as a client secret or to fill an input.
	Indirect bool `json:"indirect,omitzero"`
}

// NewSecret sets a secret, in place of any of that name.
type NewSecret struct {
	Value    string                `json:"value"`
	Bindings []integration.Binding `json:"bindings"`
	// KeepValue stands in place of Value, to give a place to a stored secret whose bindings name only hosts.
	KeepValue bool `json:"keepValue,omitzero"`
}

// Trimmed returns the secret without the final white space that a file or a paste adds to a value.
// A value that is only ever a password keeps its spaces, since they may be part of it.
func (s NewSecret) Trimmed() NewSecret {
	s.Value = strings.TrimRight(s.Value, "\r\n")
	isKey := func(b integration.Binding) bool { return b.User == "" && !b.TokensOnly }
	if slices.ContainsFunc(s.Bindings, isKey) {
		s.Value = strings.TrimRight(s.Value, " \t\r\n")
	}
	return s
}

// MaxSecret is the size of a secret's longest value, in bytes.
const MaxSecret = 64 << 10
