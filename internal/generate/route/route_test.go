package route_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/route"
)

// FuzzSpelled holds the table to the comparison of requests: if a value makes one
// route's request a fixed route's, the table lists that route.
func FuzzSpelled(f *testing.F) {
	f.Add("/cache/{key}", "flush")
	f.Add("/a/{+rest}", "b")
	f.Add("/{a}.{b}/{{c}}?x=1#y", "$count")
	f.Add("/:id/<int:n>/{name=a/*}{?q}", "%41")
	f.Fuzz(func(t *testing.T, template, value string) {
		literal := "/" + url.PathEscape(value)
		table := route.NewTable([]route.Route{
			{Method: "GET", Path: "/{key}"},
			{Method: "GET", Path: literal, Guarded: true},
			{Method: "GET", Path: template},
		})
		request := route.NewRequest(&url.URL{Path: "/" + value, RawPath: literal}, "")
		others, _ := table.Spelled(2)
		for _, m := range others {
			request.Spells(m.Path)
		}
		if value == "" || value[0] == ':' || strings.Contains(value, "\x00") {
			return // these are no fixed segment
		}
		matches, _ := table.Spelled(0)
		spelled := func(m route.Match) bool { return m.Route == 1 && request.Spells(m.Path) }
		if !slices.ContainsFunc(matches, spelled) {
			t.Errorf("%q is not found among %v", literal, matches)
		}
	})
}
