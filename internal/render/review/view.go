package review

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A number is written with commas between its thousands.
type number int

func (n number) String() string {
	if n < 1000 {
		return strconv.Itoa(int(n))
	}
	return fmt.Sprintf("%s,%03d", n/1000, int(n%1000))
}

// A page is what the template shows above and below the tools. Its texts have been through [Visible].
type page struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Name, Integration, Kind string
	Hosts                   []string
	Tools, Runs, Waits      number
	// Unattended counts the tools that run without asking though they may change data.
	Unattended number
	// Conditional counts the tools that may change data, and do so without asking under a condition.
	Conditional          number
	LeftOut, Tokens      number
	PassedOver, Warnings warnings

	// usualReason is the default reason to wait, which a row does not repeat in its summary.
	usualReason string
}

type warnings []toolspec.Warning

func (w warnings) Count() number { return number(len(w)) }

func newPage(set *toolspec.Set) *page {
	p := &page{
		Name:        Visible(set.Name),
		Integration: Visible(set.Integration),
		Hosts:       hostsOf(set.Tools),
		Tools:       number(len(set.Tools)),
		usualReason: approvaldefaults.DefaultReason(set.Name),
	}
	if set.Described != nil {
		p.LeftOut = number(set.Described.LeftOut)
		p.Kind = kindLabel(set.Described.Kind)
	}
	for i := range set.Tools {
		p.count(&set.Tools[i])
	}
	for _, warning := range set.Warnings {
		p.addWarning(warning)
	}
	return p
}

// kindLabel spells a kind of source as its makers do. Any other kind is shown as the set has it.
func kindLabel(kind string) string {
	for _, label := range []string{"OpenAPI", "GraphQL", "MCP"} {
		if strings.EqualFold(kind, label) {
			return label
		}
	}
	return Visible(kind)
}

func hostsOf(tools []toolspec.Tool) []string {
	hosts := map[string]bool{}
	for i := range tools {
		if origin := tools[i].Address().Origin; origin != "" {
			hosts[Visible(strings.TrimPrefix(origin, "https://"))] = true
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}

func (p *page) count(t *toolspec.Tool) {
	p.Tokens += tokens(t)
	if t.Approval != nil {
		p.Waits++
	} else {
		p.Runs++
	}
	if t.WritesUnasked() {
		p.Unattended++
	} else if t.MayWriteUnasked() {
		p.Conditional++
	}
}

func (p *page) addWarning(w toolspec.Warning) {
	w.Tool = Visible(w.Tool)
	w.Message = Visible(w.Message)
	w.At = Visible(w.At)
	if w.PassedOver {
		p.PassedOver = append(p.PassedOver, w)
	} else {
		p.Warnings = append(p.Warnings, w)
	}
}

// tokens estimates what a tool takes of a model's context, at four bytes a token.
func tokens(t *toolspec.Tool) number {
	return number(len(t.Name)+len(t.Description)+len(t.InputSchema)+3) / 4
}

// A row is what the template shows of one tool. Its texts have been through [Visible].
type row struct {
	Name, Method, Target, Endpoint string
	Summary, Description           string
	Because, Answer, Schema        string
	// Condition says when a call does not wait.
	Condition string
	// ID and PlainNames are for the filter. The source's own name for an operation has the words of one of these.
	ID, PlainNames        string
	Tags, Pinned, Auth    string
	OwnReason, Unattended bool
	Deprecated, Cut       bool
	Tokens                number
	Inputs                []input
}

type input struct {
	Name, Type, Description, Values, Default, Fields string
	Required                                         bool
}

func newRow(set *toolspec.Set, t *toolspec.Tool, usualReason string) (*row, error) {
	inputs, err := t.Inputs()
	if err != nil {
		return nil, err
	}
	address := t.Address()
	summary, _, _ := strings.Cut(t.Description, "\n")
	r := &row{
		Name:        Visible(t.Name),
		Method:      Visible(address.Method),
		Target:      Visible(address.Target),
		Endpoint:    Visible(address.Origin + address.Base),
		Summary:     Visible(summary),
		Description: Visible(t.Description),
		Answer:      Visible(t.Answer),
		Schema:      Visible(string(t.InputSchema)),
		Tags:        list(t.Tags),
		Pinned:      list(pins(t)),
		Auth:        list(credentials(set, t)),
		ID:          Visible(t.ID),
		PlainNames:  list(t.PlainNames),
		Condition:   Visible(t.Approval.Condition()),
		Unattended:  t.MayWriteUnasked(),
		Deprecated:  t.Deprecated,
		Cut:         t.Cut,
		Tokens:      tokens(t),
	}
	if t.Approval != nil {
		r.Because = Visible(t.Approval.Because)
		r.OwnReason = t.Approval.Because != usualReason
	}
	for _, in := range inputs {
		r.Inputs = append(r.Inputs, newInput(in))
	}
	return r, nil
}

func newInput(in toolspec.Input) input {
	var values, fields []string
	for _, value := range in.Enum {
		values = append(values, string(value))
	}
	for _, field := range in.Fields() {
		fields = append(fields, field.Name)
	}
	return input{
		Name:        Visible(in.Name),
		Type:        Visible(in.Type()),
		Description: Visible(in.Description),
		Values:      list(values),
		Default:     Visible(string(in.Default)),
		Fields:      list(fields),
		Required:    in.Required,
	}
}

// pins lists the inputs that the definition fixes. A value in a header is left out, since it may be a credential.
func pins(t *toolspec.Tool) (pinned []string) {
	for _, name := range slices.Sorted(maps.Keys(t.Pinned)) {
		if !t.InHeader(name) {
			name += " = " + string(t.Pinned[name])
		}
		pinned = append(pinned, name)
	}
	return pinned
}

// credentials names what a tool's calls are authorised with.
func credentials(set *toolspec.Set, t *toolspec.Tool) []string {
	names := t.References()
	if t.Auth == nil && t.Action != nil {
		names = t.Action.Request.Auth.References()
	}
	if i := slices.Index(names, toolspec.ConnectionReference); i >= 0 {
		names[i] = "the connected account"
		if set.Connection.Unattended() {
			names[i] = "a token fetched with " + set.Connection.OAuth2.ClientCredential()
		}
	}
	if set.TLS != nil && set.TLS.Key != "" {
		names = append(names, "the client certificate of "+set.TLS.Key)
	}
	return names
}

func list(items []string) string { return Visible(strings.Join(items, ", ")) }
