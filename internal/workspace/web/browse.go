package web

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxRows bounds a list of tools, runs or calls.
const maxRows = 200

type integrationRow struct {
	*api.Integration
	ID      string
	Account *account
}

func integrations(v visit) (*reply, error) {
	all, err := v.client.Integrations(v.Context())
	if err != nil {
		return nil, err
	}
	connected, err := accounts(v)
	rows := make([]integrationRow, len(all))
	for i := range all {
		id := all[i].Integration
		rows[i] = integrationRow{Integration: &all[i], ID: id, Account: connected[id]}
	}
	return &reply{Title: "Integrations", Section: "integrations", template: "integrations", Data: rows}, err
}

type toolRow struct {
	*toolspec.Tool
	Method, Target string
	// Rule is the visitor's own. It is empty for a tool that does not act with their account.
	Rule approvaldefaults.Rule
}

type integrationPage struct {
	*api.Integration
	Account *account
	Query   string
	Rows    []toolRow
	// Runs counts the tools that run without asking, and Matches those that the query finds.
	Runs, Matches int
	// Personal says that some of its tools act with each person's own account.
	Personal bool
}

func showIntegration(v visit) (*reply, error) {
	found, err := v.client.Integration(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	query := strings.TrimSpace(v.Form.Get("q"))
	matching, err := v.client.Search(v.Context(), found.Integration, query, maxRows)
	if err != nil {
		return nil, err
	}
	connected, err := accounts(v)
	if err != nil {
		return nil, err
	}
	rules, err := ownRules(v, found.Integration)
	if err != nil {
		return nil, err
	}
	page := &integrationPage{
		Integration: found,
		Account:     connected[found.Integration],
		Query:       query,
		Runs:        found.Tools - found.Waiting,
		Matches:     matching.Matches,
		Personal:    len(rules) > 0,
	}
	for _, tool := range matching.Tools {
		method, target := tool.Route()
		page.Rows = append(page.Rows, toolRow{Tool: tool, Method: method, Target: target, Rule: rules[tool.ID]})
	}
	return &reply{Title: found.Name, Section: "integrations", template: "integration", Data: page}, nil
}

func runs(v visit) (*reply, error) {
	all, err := v.client.Runs(v.Context(), api.RunFilter{Limit: maxRows})
	return &reply{Title: "Runs", Section: "runs", template: "runs", Data: all[:min(len(all), maxRows)]}, err
}

type journalPage struct {
	// ID is empty for the whole team's journal. Run is nil then, and for a run too old to be listed.
	ID      string
	Run     *api.Run
	Calls   []api.Call
	Earlier string
}

func journal(v visit) (*reply, error) {
	page := &journalPage{ID: v.PathValue("id")}
	calls, err := v.client.Calls(v.Context(), api.Filter{Run: page.ID, Before: v.Form.Get("before"), Limit: maxRows + 1})
	if err != nil {
		return nil, err
	}
	page.Calls = calls
	if len(calls) > maxRows {
		page.Calls = calls[:maxRows]
		page.Earlier = calls[maxRows-1].ID
	}
	if page.ID == "" {
		return &reply{Title: "Journal", Section: "journal", template: "journal", Data: page}, nil
	}
	all, err := v.client.Runs(v.Context(), api.RunFilter{Limit: maxRows})
	if i := slices.IndexFunc(all, func(run api.Run) bool { return run.ID == page.ID }); i >= 0 {
		page.Run = &all[i]
	} else if err == nil && len(calls) == 0 {
		err = api.Errorf(api.NotFound, "no run has the id %q", page.ID)
	}
	return &reply{Title: "Run " + page.ID, Section: "runs", template: "journal", Data: page}, err
}
