package toolspec

import (
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/diff"
)

// Change is one difference between two sets.
type Change struct {
	// Tool is the tool's name, the new one if it has two. It is empty for a change to the whole set.
	Tool   string     `json:"tool,omitempty"`
	Kind   ChangeKind `json:"kind"`
	Impact Impact     `json:"impact"`
	// Input names the input concerned, with a dot before each field of it.
	Input string `json:"input,omitempty"`
	// Field names the part concerned, by its keys in the set's JSON form.
	Field string `json:"field,omitempty"`
	// Message says what happened. It holds no text from either set.
	Message string `json:"message"`
	// Old and New are what changed, where that can be shown. A header's value, a URL's
	// user and query, and the value of a sensitive input may be credentials and never are.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// WasOrIsNone says that the one of them which is empty stands for no value, as when a default is added.
	// Without it, a lone Old or New is only what the message speaks of.
	WasOrIsNone bool `json:"wasOrIsNone,omitzero"`
}

// Impact is how much a Change matters.
type Impact string

// The impacts, the gravest first. In JSON they are "sensitive", "breaking" and "minor".
const (
	// Sensitive changes what can happen without a person, or what a call really does.
	Sensitive Impact = diff.Sensitive
	// Breaking can make a call that used to work fail.
	Breaking Impact = diff.Breaking
	// Minor is any other change.
	Minor Impact = diff.Minor
)

// ChangeKind is the kind of a Change. Kinds are stable.
type ChangeKind string

// The kinds. The manual's page on reviewing changes explains each, under its name in JSON.
const (
	NoLongerWaits      ChangeKind = diff.NoLongerWaits
	NowWaits           ChangeKind = diff.NowWaits
	ReasonChanged      ChangeKind = diff.ReasonChanged
	ConditionChanged   ChangeKind = diff.ConditionChanged
	OperationChanged   ChangeKind = diff.OperationChanged
	HostChanged        ChangeKind = diff.HostChanged
	RequestChanged     ChangeKind = diff.RequestChanged
	ToolAdded          ChangeKind = diff.ToolAdded
	ToolRemoved        ChangeKind = diff.ToolRemoved
	ToolRenamed        ChangeKind = diff.ToolRenamed
	InputAdded         ChangeKind = diff.InputAdded
	InputRemoved       ChangeKind = diff.InputRemoved
	InputRequired      ChangeKind = diff.InputRequired
	InputChanged       ChangeKind = diff.InputChanged
	AnswerChanged      ChangeKind = diff.AnswerChanged
	DescriptionChanged ChangeKind = diff.DescriptionChanged
	DetailChanged      ChangeKind = diff.DetailChanged
	ConnectionChanged  ChangeKind = diff.ConnectionChanged
	IntegrationRenamed ChangeKind = diff.IntegrationRenamed
)

// Diff lists what changed from one set to another: the gravest first, and then by
// tool. Tools are matched by name, and then by operation to find those that were
// renamed. Warnings, answers, overlaps and the order of inputs are not compared.
// It fails only if a tool holds something that is not JSON.
func Diff(before, after *Set) ([]Change, error) {
	sendsToken := before.signsIn() || after.signsIn()
	found, err := diff.Sets(before.forDiff(sendsToken), after.forDiff(sendsToken))
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(found))
	for i, c := range found {
		changes[i] = Change{
			WasOrIsNone: c.Replaces && (c.Old == "") != (c.New == ""),
			Tool:        c.Tool,
			Kind:        ChangeKind(c.Kind),
			Impact:      Impact(c.Impact),
			Input:       c.Input,
			Field:       c.Field,
			Message:     c.Message,
			Old:         c.Old,
			New:         c.New,
		}
	}
	return changes, nil
}

// WritesUnasked reports whether the tool may change data, and runs without asking anyone.
// It is false for a tool that does so only under a condition.
func (t *Tool) WritesUnasked() bool { return t.Approval == nil && !t.ReadOnly }

func (s *Set) signsIn() bool { return s.Connection != nil && s.Connection.OAuth2 != nil }

// forDiff returns what is compared of the set. Where its token may go counts only if sendsToken is true.
func (s *Set) forDiff(sendsToken bool) *diff.Set {
	compared := &diff.Set{
		Integration: s.Integration,
		Name:        s.Name,
		Types:       s.Types,
		Tools:       make([]diff.Tool, len(s.Tools)),
		PassedOver:  map[string]bool{},
		Rest:        s.restForDiff(sendsToken),
	}
	for i := range s.Tools {
		compared.Tools[i] = s.Tools[i].forDiff()
	}
	for _, warning := range s.Warnings {
		if warning.PassedOver {
			compared.PassedOver[warning.Tool] = true
		}
	}
	return compared
}

// restForDiff clears what is compared in another way, or not at all. So a new field of Set is compared.
func (s *Set) restForDiff(sendsToken bool) *Set {
	rest := *s
	rest.FormatVersion = 0
	rest.Integration = ""
	rest.Name = ""
	rest.Types = ""
	rest.Uncut = nil
	rest.Schemes = s.discoveredSchemes()
	rest.Described = nil
	rest.Tools = nil
	rest.Warnings = nil
	rest.Audience = "" // It moves only with the tools' own address.
	if !sendsToken {
		rest.TokenOrigin = ""
	}
	var connection Connection
	if s.Connection != nil {
		connection = *s.Connection
	}
	if connection.Holder == "" {
		connection.Holder = "team"
	}
	rest.Connection = &connection
	rest.TLS = s.TLS.forDiff()
	return &rest
}

func (t *Tool) forDiff() diff.Tool {
	address := t.Address()
	rule := t.InputRule()
	compared := diff.Tool{
		Name:        t.Name,
		Description: t.Description,
		InputSchema: t.InputSchema,
		Cut:         t.Cut,
		ReadOnly:    t.ReadOnly,
		Address: diff.Address{
			Origin:    address.Origin,
			Base:      address.Base,
			Operation: address.Operation,
			Private:   address.private,
		},
		Places:    t.placesForDiff(),
		Pinned:    t.Pinned,
		Sensitive: t.Sensitive,
		Fields:    t.Fields,
		Hide:      t.Hide,
		Rule:      rule.Schema,
		RuleField: rule.Field,
		Rest:      t.restForDiff(),
	}
	if t.Approval != nil {
		compared.Waits = true
		compared.Because = t.Approval.Because
		compared.Unless = string(t.Approval.Unless)
		compared.Condition = t.Approval.Condition()
	}
	if t.ReadOnly && t.Does == "" {
		_, vouched := t.Hints()
		compared.Read = &approvaldefaults.Read{ID: t.Name, Summary: t.Description, Path: t.HTTPPath(), Vouched: vouched}
	}
	return compared
}

func (t *Tool) placesForDiff() map[string]diff.Place {
	places := make(map[string]diff.Place, len(t.Places()))
	for input, place := range t.Places() {
		places[input] = diff.Place{
			In:                string(place.In),
			Name:              place.Name,
			MayHoldCredential: t.InHeader(input) || place.In == InQuery || place.In == InQueryString,
		}
	}
	return places
}

// restForDiff clears what is compared in another way, or not at all. So a new field of Tool is compared.
func (t *Tool) restForDiff() *Tool {
	rest := t.withoutPresentation()
	rest.ID = ""
	rest.InputSchema = nil
	rest.Deprecated = t.Deprecated
	rest.Tags = slices.Sorted(slices.Values(t.Tags))
	rest.Keywords = t.Keywords
	return &rest
}
