package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// mostChoices bounds a facet. A search finds the calls of the rarer values.
const mostChoices = 50

// An inboxFilter picks among the calls that wait. Its zero value picks them all.
type inboxFilter struct {
	// Words must each be somewhere in a call's row.
	Words             string
	Tool, Run, Caller string
	// After is the id of the last call on the page before.
	After string
}

// fields returns the filter's parts, by their names in a query.
func (f *inboxFilter) fields() map[string]*string {
	return map[string]*string{"q": &f.Words, "tool": &f.Tool, "run": &f.Run, "caller": &f.Caller, "after": &f.After}
}

func readInboxFilter(form url.Values) (f inboxFilter) {
	for name, value := range f.fields() {
		*value = strings.TrimSpace(form.Get(name))
	}
	return f
}

func (f inboxFilter) query() url.Values {
	query := url.Values{}
	for name, value := range f.fields() {
		if *value != "" {
			query.Set(name, *value)
		}
	}
	return query
}

// Query is the filter as a URL's query, with its question mark.
func (f inboxFilter) Query() string { return "?" + f.query().Encode() }

// From returns the address of the page that starts after a call or, for "", of the first.
func (f inboxFilter) From(after string) string {
	f.After = after
	return "./" + f.Query()
}

// AllSelected returns the address of the same page, with every row selected.
func (f inboxFilter) AllSelected() string {
	query := f.query()
	query.Set("all", "1")
	return "./?" + query.Encode()
}

// Narrows reports whether the filter can leave out a call.
func (f inboxFilter) Narrows() bool { return f != inboxFilter{} }

// oldest returns up to so many of the calls that the filter picks, the oldest first.
func (f inboxFilter) oldest(v visit, most int) ([]api.Call, error) {
	return v.client.Calls(v.Context(), api.Filter{
		State:  api.Waiting,
		For:    api.Me,
		Words:  f.Words,
		Tool:   f.Tool,
		Run:    f.Run,
		Caller: f.Caller,
		After:  f.After,
		Oldest: true,
		Limit:  most,
	})
}

// A facet is one menu of the filter. It offers the values that waiting calls have.
type facet struct {
	// Name is its name in the query, and Any the label of the choice that picks all.
	Name, Any string
	Chosen    string
	Choices   []choice
	// Idle says that every choice would pick the same calls.
	Idle bool
}

func (f inboxFilter) facets(tallies []api.Tally) []facet {
	tools, runs, callers := map[string]int{}, map[string]int{}, map[string]int{}
	for _, tally := range tallies {
		tools[tally.Tool] += tally.Calls
		runs[tally.Run] += tally.Calls
		callers[tally.Caller] += tally.Calls
	}
	return []facet{newFacet("tool", f.Tool, tools), newFacet("run", f.Run, runs), newFacet("caller", f.Caller, callers)}
}

// newFacet offers the commonest values first. The one that is chosen stays when its last call has been decided.
func newFacet(name, chosen string, counts map[string]int) facet {
	f := facet{Name: name, Any: "Any " + name, Chosen: chosen, Idle: len(counts) < 2 && chosen == ""}
	delete(counts, "")
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	values = values[:min(len(values), mostChoices)]
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	for _, value := range values {
		f.Choices = append(f.Choices, choice{Value: value, Label: fmt.Sprintf("%s (%d)", value, counts[value])})
	}
	return f
}
