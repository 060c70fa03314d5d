package web

import (
	"net/url"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

type runsPage struct {
	Live, Ended []api.Run
	// MoreLive and MoreEnded are the ids after which each list goes on, if it does.
	MoreLive, MoreEnded string
	// Later says that this is not the first page.
	Later bool
}

// runs lists the live runs apart from the others, so that no number of newer runs can hide one.
func runs(v visit) (*reply, error) {
	filter, err := api.ParseRunFilter(chosen(v.Form, "state", "before"))
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	page := &runsPage{Later: filter.Before != ""}
	if filter.State != api.EndedRun {
		live := api.RunFilter{State: api.LiveRun, Before: filter.Before, Limit: maxRows}
		if page.Live, page.MoreLive, err = v.client.PageOfRuns(v.Context(), live); err != nil {
			return nil, err
		}
	}
	if filter.State != api.LiveRun {
		ended := api.RunFilter{State: api.EndedRun, Before: filter.Before, Limit: maxRows}
		page.Ended, page.MoreEnded, err = v.client.PageOfRuns(v.Context(), ended)
	}
	return &reply{Title: "Runs", Section: "runs", template: "runs", Data: page}, err
}

type runPage struct {
	*api.Run
	Journal *journalPage
	// MayDismiss says that the visitor decides the team's calls.
	MayDismiss bool
}

func showRun(v visit) (*reply, error) {
	run, err := v.client.Run(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	calls, err := loadJournal(v, run.ID)
	if err != nil {
		return nil, err
	}
	page := &runPage{Run: run, Journal: calls, MayDismiss: v.caller.Can(api.ScopeApprove)}
	return &reply{Title: "Run " + run.ID, Section: "runs", template: "run", Data: page, status: calls.status()}, nil
}

func endRun(v visit) (*reply, error) {
	return backToRun(v), v.client.EndRun(v.Context(), v.PathValue("id"))
}

// dismissRun dismisses what a run has left in the visitor's inbox.
func dismissRun(v visit) (*reply, error) {
	_, err := v.client.DismissMany(v.Context(), api.Dismissals{Run: v.PathValue("id")})
	return backToRun(v), err
}

func backToRun(v visit) *reply { return &reply{redirect: "/runs/" + url.PathEscape(v.PathValue("id"))} }
