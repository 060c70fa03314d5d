package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A journalPage is a page of the calls that some filters pick, in the whole journal or in one run.
type journalPage struct {
	// Path is the page's own, and Earlier the address of the next page, if there is one.
	Path, Earlier string
	// InRun says that the page is a run's, and so needs no caller or run on each row.
	InRun bool
	// Filters are as they were typed, and Problem says what is wrong with them.
	Filters           url.Values
	Problem           string
	States, Decisions []option
	Calls             []api.Call
}

func (p *journalPage) status() int {
	if p.Problem != "" {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func journal(v visit) (*reply, error) {
	page, err := loadJournal(v, "")
	if err != nil {
		return nil, err
	}
	return &reply{Title: "Journal", Section: "journal", template: "journal", Data: page, status: page.status()}, nil
}

// loadJournal reads the calls of a run or, for "", of everyone.
func loadJournal(v visit, run string) (*journalPage, error) {
	page := &journalPage{
		Path:      "journal",
		InRun:     run != "",
		Filters:   chosen(v.Form, "tool", "state", "decision", "caller", "run", "since"),
		States:    optionsOf(v.Form.Get("state"), api.States()),
		Decisions: optionsOf(v.Form.Get("decision"), api.Decisions()),
	}
	if page.InRun {
		page.Path = "runs/" + run
	}
	filter, err := typedFilter(page.Filters)
	if err != nil {
		page.Problem = err.Error()
		return page, nil //nolint:nilerr // the page shows it beside the filters
	}
	filter.Run = cmp.Or(run, filter.Run)
	filter.Before = v.Form.Get("before")
	filter.Limit = maxRows + 1
	page.Calls, err = v.client.Calls(v.Context(), filter)
	if len(page.Calls) > maxRows {
		page.Calls = page.Calls[:maxRows]
		page.Earlier = pageLink(page.Path, page.Filters, "before", page.Calls[maxRows-1].ID)
	}
	return page, err
}

// typedFilter reads filters as the command takes them. The pages give times in UTC, so a date is in that too.
func typedFilter(typed url.Values) (api.Filter, error) {
	others := maps.Clone(typed)
	others.Del("since")
	filter, err := api.ParseFilter(others)
	if err != nil {
		return filter, err
	}
	// Names and ids are in lowercase, and a phone's keyboard starts with a capital.
	filter.Caller = strings.ToLower(filter.Caller)
	filter.Run = strings.ToLower(filter.Run)
	if filter.Since, err = api.ParseTime(typed.Get("since"), time.Now().UTC()); err != nil {
		return filter, fmt.Errorf("since %w", err)
	}
	return filter, nil
}
