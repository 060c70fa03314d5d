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

type page struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Name, Integration, Kind string
	Hosts                   []string
	Tools, Runs, Waits      number
	// Unattended counts the tools that run without asking though they may change data.
	Unattended           number
	LeftOut, Tokens      number
	PassedOver, Warnings warnings

	usualReason string
}

type warnings []toolspec.Warning

func (w warnings) Count() number { return number(len(w)) }

func newPage(set *toolspec.Set) *page {
	p := &page{Name: Visible(set.Name), Integration: Visible(set.Integration), Tools: number(len(set.Tools)), usualReason: approvaldefaults.DefaultReason(set.Name)}
	if d := set.Described; d != nil {
		p.LeftOut, p.Kind = number(d.LeftOut), map[string]string{"openapi": "OpenAPI", "graphql": "GraphQL", "mcp": "MCP"}[d.Kind]
	}
	hosts := map[string]bool{}
	for i := range set.Tools {
		t := &set.Tools[i]
		if p.Tokens += tokens(t); t.Approval != nil {
			p.Waits++
		} else if p.Runs++; !t.ReadOnly {
			p.Unattended++
		}
		if origin := t.Address().Origin; origin != "" {
			hosts[Visible(strings.TrimPrefix(origin, "https://"))] = true
		}
	}
	p.Hosts = slices.Sorted(maps.Keys(hosts))
	for _, w := range set.Warnings {
		if w.Tool, w.Message, w.At = Visible(w.Tool), Visible(w.Message), Visible(w.At); w.PassedOver {
			p.PassedOver = append(p.PassedOver, w)
		} else {
			p.Warnings = append(p.Warnings, w)
		}
	}
	return p
}

// tokens estimates what a tool takes of a model's context, at four bytes a token.
func tokens(t *toolspec.Tool) number {
	return number(len(t.Name)+len(t.Description)+len(t.InputSchema)+3) / 4
}

type row struct {
	Name, Method, Target, Endpoint string
	Summary, Description           string
	Because, Answer, Schema        string
	Tags, Pinned, Auth             string
	OwnReason, Unattended          bool
	Deprecated, Cut                bool
	Tokens                         number
	Inputs                         []input
}

type input struct {
	Name, Type, Description, Values, Default, Fields string
	Required                                         bool
}

func newRow(t *toolspec.Tool, usualReason string) (*row, error) {
	inputs, err := t.Inputs()
	if err != nil {
		return nil, err
	}
	address := t.Address()
	method, target, _ := strings.Cut(address.Operation, " ")
	summary, _, _ := strings.Cut(t.Description, "\n")
	r := &row{
		Name: Visible(t.Name), Method: Visible(method), Target: Visible(target), Endpoint: Visible(address.Origin + address.Base),
		Summary: Visible(summary), Description: Visible(t.Description), Answer: Visible(t.Answer), Schema: Visible(string(t.InputSchema)),
		Tags: list(t.Tags), Unattended: t.Approval == nil && !t.ReadOnly, Deprecated: t.Deprecated, Cut: t.Cut, Tokens: tokens(t),
	}
	if t.Approval != nil {
		r.Because, r.OwnReason = Visible(t.Approval.Because), t.Approval.Because != usualReason
	}
	var pinned []string
	for _, name := range slices.Sorted(maps.Keys(t.Pinned)) {
		if !t.InHeader(name) {
			name += " = " + string(t.Pinned[name])
		}
		pinned = append(pinned, name)
	}
	r.Pinned, r.Auth = list(pinned), list(credentials(t))
	for _, in := range inputs {
		var values, fields []string
		for _, value := range in.Enum {
			values = append(values, string(value))
		}
		for _, field := range in.Fields() {
			fields = append(fields, field.Name)
		}
		r.Inputs = append(r.Inputs, input{Visible(in.Name), Visible(in.Type()), Visible(in.Description), list(values), Visible(string(in.Default)), list(fields), in.Required})
	}
	return r, nil
}

// credentials names what a tool's calls are authorised with.
func credentials(t *toolspec.Tool) []string {
	auth := t.Auth
	if auth == nil && t.Action != nil {
		auth = t.Action.Request.Auth
	}
	if auth == nil {
		return nil
	}
	if auth.OAuth2 != nil {
		return append(slices.Clip(auth.Secrets), "the connected account")
	}
	return auth.Secrets
}

func list(items []string) string { return Visible(strings.Join(items, ", ")) }
