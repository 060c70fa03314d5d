package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestARunsPageEndsItAndDismissesWhatItLeft(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	_, err := b.Owner.Approve(t.Context(), b.hold(`{"title": "One"}`), api.Approval{ForRun: true})
	testkit.Must(t, err)
	b.hold(`{"title": "Two"}`)
	b.hold(`{"title": "Two"}`)
	own := "/runs/" + b.run.ID
	testkit.Holds(t, b.page("/runs"), "3 calls", "1 waiting", ">live<")
	testkit.Holds(t, b.page(own), "End this run", "<code>notes.add-note</code> without asking. owner allowed that",
		"allowed for the run by owner", "approved by owner, who allowed its tool")

	testkit.Equal(t, b.do(own+"/end", url.Values{}).Header().Get("Location"), b.home+own)
	b.do(own+"/dismiss", url.Values{})
	page := b.page(own)
	testkit.Holds(t, page, "ended by owner", "dismissed by owner")
	testkit.Equal(t, strings.Contains(page, `class="panel act"`) || strings.Contains(page, "It may call"), false)
	testkit.Equal(t, b.do("/runs/mistyped", nil).Code, http.StatusNotFound)
}

func TestTheJournalsPageTakesTheCommandsFilters(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	byAgent := b.hold(`{"title": "One"}`)
	byOwner, err := b.Owner.Call(t.Context(), api.NewCall{Tool: "notes.add-note", Inputs: json.RawMessage(`{"rank": 2}`)})
	testkit.Must(t, err)
	_, err = b.Owner.Dismiss(t.Context(), byOwner.ID, api.Dismissal{})
	testkit.Must(t, err)
	testkit.Holds(t, b.page("/journal"), `Called by owner's run <a href="runs/`+b.run.ID)
	for query, want := range map[string]string{
		"tool=&state=&since=":      "true true",
		"tool=add-*&caller=Owner+": "true true",
		"tool=other":               "false false",
		"caller=bob":               "false false",
		"state=waiting&since=1d":   "true false",
		"decision=dismissed":       "false true",
		"run=" + b.run.ID:          "true false",
		"since=2999-01-01":         "false false",
	} {
		page := b.page("/journal?" + query)
		testkit.Equal(t, query+fmt.Sprint(strings.Contains(page, byAgent), strings.Contains(page, byOwner.ID)), query+want)
	}
	wrong := b.do("/journal?tool=notes&since=<soon>", nil)
	testkit.Equal(t, wrong.Code, http.StatusBadRequest)
	testkit.Holds(t, wrong.Body.String(), "since takes a time such as", `value="notes"`, `value="&lt;soon&gt;"`)
}

func TestAnIntegrationsPageIsPagedAndFiltered(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	paths := `{"/all": {"get": {"operationId": "deleteAll", "description": "It is long.\n\nIts <last> line."}}`
	for i := range 205 {
		paths += fmt.Sprintf(`, "/n%03d": {"get": {"operationId": "read%03[1]d"}}`, i)
	}
	b.Apply("big", paths+"}")
	testkit.Holds(t, b.page("/integrations/big?show=reads"), "Tools 1 to 200 of 205", "big?page=2&amp;show=reads")
	testkit.Holds(t, b.page("/integrations/big?show=reads&page=9"), "Tools 201 to 205 of 205", "read204", "Previous page")
	testkit.Holds(t, b.page("/integrations/big?show=warned"), "1 of 206 tools", "looks-like-a-write", "Its &lt;last&gt; line.")
	testkit.Holds(t, b.page("/integrations/big?show=unasked"), "No tool matches")
	for _, query := range []string{"page=0", "page=x", "show=x"} {
		testkit.Equal(t, b.do("/integrations/big?"+query, nil).Code, http.StatusBadRequest)
	}
}
