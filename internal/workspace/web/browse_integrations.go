package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// longestGist is how much of a tool's description its row shows before it is opened.
const longestGist = 160

// An integrationView is an integration with the visitor's account at it, if it has one to connect.
type integrationView struct {
	*api.Integration
	ID      string
	Account *account
}

// Problem says why its source could not be read, the last time that it was tried.
func (i integrationView) Problem() string {
	if i.Described == nil {
		return ""
	}
	return i.Described.Problem
}

// AwaitsAccount reports whether connecting an account is what would mend the problem.
func (i integrationView) AwaitsAccount() bool {
	if i.Account == nil || i.Account.ConnectedBy != "" {
		return false
	}
	return i.Tools == 0 || !i.Account.Personal
}

func integrations(v visit) (*reply, error) {
	all, err := v.client.Integrations(v.Context())
	if err != nil {
		return nil, err
	}
	connected, err := accounts(v)
	rows := make([]integrationView, len(all))
	for i := range all {
		id := all[i].Integration
		rows[i] = integrationView{Integration: &all[i], ID: id, Account: connected[id]}
	}
	return &reply{Title: "Integrations", Section: "integrations", template: "integrations", Data: rows}, err
}

type toolRow struct {
	*toolspec.Tool
	Method, Target string
	// Rule is the visitor's own. It is empty for a tool that does not act with their account.
	Rule     approvaldefaults.Rule
	Warnings []toolspec.Warning
}

// Gist is the start of a description that is too long for a row, and otherwise empty.
func (t toolRow) Gist() string {
	if len(t.Description) <= longestGist && !strings.Contains(t.Description, "\n") {
		return ""
	}
	return output.Clip(output.OneLine(t.Description), longestGist)
}

// Lines are those of the description, so that a line break is not spelled out as a hidden character is.
func (t toolRow) Lines() []string { return strings.Split(t.Description, "\n") }

func (t toolRow) reads() bool  { return t.Approval == nil && t.ReadOnly }
func (t toolRow) waits() bool  { return t.Approval != nil }
func (t toolRow) warned() bool { return len(t.Warnings) > 0 }

// A toolKind is one of the kinds of tool that an integration's page counts, and can be narrowed to.
type toolKind struct {
	Key, Label, Tone string
	Count            int
	Shown            bool

	has func(toolRow) bool
}

func toolKinds() []toolKind {
	return []toolKind{
		{Key: "reads", Label: "Read without asking", Tone: "runs", has: toolRow.reads},
		{Key: "unasked", Label: "Can write without asking", Tone: "alarm", has: toolRow.MayWriteUnasked},
		{Key: "waits", Label: "Wait for a person", Tone: "waits", has: toolRow.waits},
		{Key: "warned", Label: "Have a warning", Tone: "waits", has: toolRow.warned},
	}
}

type integrationPage struct {
	integrationView
	// Filters holds q, the search, and show, the key of a kind.
	Filters url.Values
	Kinds   []toolKind
	Rows    []toolRow
	// Page counts from 1. First and Last are the places of its rows among the Matches.
	Page, First, Last, Matches int
	// Previous and Next are the addresses of those pages, if there are any.
	Previous, Next string
	// OtherWarnings are those that are about none of its tools.
	OtherWarnings []toolspec.Warning
	// Personal says that some of its tools act with each person's own account.
	Personal bool
}

func showIntegration(v visit) (*reply, error) {
	found, err := v.client.Integration(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	id := found.Integration
	all, err := v.client.Search(v.Context(), id, "", 0)
	if err != nil {
		return nil, err
	}
	connected, err := accounts(v)
	if err != nil {
		return nil, err
	}
	var rules map[string]approvaldefaults.Rule
	if v.caller.SpeaksForPerson() { // no one else can set one
		if rules, err = ownRules(v, id); err != nil {
			return nil, err
		}
	}
	page := &integrationPage{
		integrationView: integrationView{Integration: found, ID: id, Account: connected[id]},
		Filters:         chosen(v.Form, "q", "show"),
		Personal:        len(rules) > 0,
	}
	warnings := page.sortWarnings(all.Tools)
	rowsOf := func(tools []*toolspec.Tool) []toolRow {
		rows := make([]toolRow, len(tools))
		for i, tool := range tools {
			method, target := tool.Route()
			rows[i] = toolRow{Tool: tool, Method: method, Target: target, Rule: rules[tool.ID], Warnings: warnings[tool.Name]}
		}
		return rows
	}
	rows := rowsOf(all.Tools)
	page.countKinds(rows)
	if query := page.Filters.Get("q"); query != "" {
		matching, err := v.client.Search(v.Context(), id, query, 0)
		if err != nil {
			return nil, err
		}
		rows = rowsOf(matching.Tools)
	}
	if err := page.choose(rows, v.Form.Get("page")); err != nil {
		return nil, err
	}
	return &reply{Title: found.Name, Section: "integrations", template: "integration", Data: page}, nil
}

// sortWarnings returns the warnings of each tool, by its name, and leaves the rest in OtherWarnings.
func (p *integrationPage) sortWarnings(tools []*toolspec.Tool) map[string][]toolspec.Warning {
	byTool := make(map[string][]toolspec.Warning, len(tools))
	for _, tool := range tools {
		byTool[tool.Name] = nil
	}
	for _, warning := range p.Warnings {
		if own, offered := byTool[warning.Tool]; offered && !warning.PassedOver {
			byTool[warning.Tool] = append(own, warning)
		} else {
			p.OtherWarnings = append(p.OtherWarnings, warning)
		}
	}
	return byTool
}

func (p *integrationPage) countKinds(all []toolRow) {
	for _, kind := range toolKinds() {
		kind.Shown = kind.Key == p.Filters.Get("show")
		for _, row := range all {
			if kind.has(row) {
				kind.Count++
			}
		}
		p.Kinds = append(p.Kinds, kind)
	}
}

// choose keeps one page of the rows of the kind that is shown. A page past the end is the last.
func (p *integrationPage) choose(rows []toolRow, number string) error {
	if i := slices.IndexFunc(p.Kinds, func(kind toolKind) bool { return kind.Shown }); i >= 0 {
		rows = slices.DeleteFunc(rows, func(row toolRow) bool { return !p.Kinds[i].has(row) })
	} else if p.Filters.Has("show") {
		return api.Errorf(api.BadRequest, "show must be reads, unasked, waits or warned")
	}
	asked, err := strconv.Atoi(cmp.Or(number, "1"))
	if err != nil || asked < 1 {
		return api.Errorf(api.BadRequest, "the page must be a whole number, from 1")
	}
	p.Matches = len(rows)
	pages := max(1, (p.Matches+maxRows-1)/maxRows)
	p.Page = min(asked, pages)
	p.First = (p.Page-1)*maxRows + 1
	p.Last = min(p.Page*maxRows, p.Matches)
	p.Rows = rows[p.First-1 : p.Last]
	link := func(page int) string { return pageLink("integrations/"+p.ID, p.Filters, "page", strconv.Itoa(page)) }
	if p.Page > 1 {
		p.Previous = link(p.Page - 1)
	}
	if p.Page < pages {
		p.Next = link(p.Page + 1)
	}
	return nil
}
