package web

import (
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// perPage is how many calls the inbox lists.
const perPage = 100

// An inboxPage is one page of the calls that wait.
type inboxPage struct {
	Filter inboxFilter
	// Rows has the oldest first, so that a new call moves nothing that a person is about to press.
	Rows []*row
	// Listed counts the calls on this page, and Waiting all that wait, whatever the filter.
	Listed, Waiting int
	Facets          []facet
	// Next is the address of the next page, if there is one.
	Next string
	// Result says what dismissing many calls did.
	Result string
}

// Title has the count first, where a narrow tab still shows it.
func (p *inboxPage) Title() string {
	if p.Waiting == 0 {
		return "Inbox"
	}
	return fmt.Sprintf("(%d) Inbox", p.Waiting)
}

func inbox(v visit) (*reply, error) {
	if !seesCalls(v.caller) {
		return &reply{redirect: "/integrations"}, nil
	}
	page, calls, err := loadInbox(v)
	if err != nil {
		return nil, err
	}
	page.addRows(v, calls)
	page.Result = dismissalResult(v.Form)
	return &reply{Title: page.Title(), Section: "inbox", template: "inbox", Data: page}, nil
}

// seesCalls reports whether a person may read any calls, which the scope read alone does not let them.
func seesCalls(caller *api.Caller) bool {
	return caller.Can(api.ScopeCall) || caller.Can(api.ScopeApprove)
}

// loadInbox returns the page that a visit asks for, and the calls for its rows.
func loadInbox(v visit) (*inboxPage, []api.Call, error) {
	page := &inboxPage{Filter: readInboxFilter(v.Form)}
	tallies, err := v.client.Tallies(v.Context())
	if err != nil {
		return nil, nil, err
	}
	for _, tally := range tallies {
		page.Waiting += tally.Calls
	}
	page.Facets = page.Filter.facets(tallies)
	calls, err := page.Filter.oldest(v, perPage+1)
	if err != nil {
		return nil, nil, err
	}
	if len(calls) > perPage {
		calls = calls[:perPage]
		page.Next = page.Filter.From(calls[perPage-1].ID)
	}
	page.Listed = len(calls)
	return page, calls, nil
}

// addRows lists waiting calls. One that is alone on its page comes open.
func (p *inboxPage) addRows(v visit, calls []api.Call) {
	for i := range calls {
		r := newRow(v, &calls[i])
		r.Selected = v.Form.Has("all")
		if p.Listed == 1 {
			r.Card = v.cardForRow(r.Call)
		}
		p.Rows = append(p.Rows, r)
	}
}

// openRow gives the inbox's script the card for a row.
func openRow(v visit) (*reply, error) {
	listed, err := v.peek(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return &reply{Title: listed.Tool, template: "card", Data: v.cardForRow(listed)}, nil
}

// nextWaiting returns the id of the waiting call that follows one or, after the last, of the oldest. It may be "".
func nextWaiting(v visit, id string) (string, error) {
	for _, after := range []string{id, ""} {
		calls, err := inboxFilter{After: after}.oldest(v, 1)
		if err != nil {
			return "", err
		}
		if len(calls) > 0 && calls[0].ID != id {
			return calls[0].ID, nil
		}
	}
	return "", nil
}
