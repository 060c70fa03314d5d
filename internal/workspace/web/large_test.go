package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A stubWorkspace has waiting calls, and notes which of them are loaded.
type stubWorkspace struct {
	calls  []api.Call
	loaded []string
}

func (s *stubWorkspace) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer any = api.Errorf(api.NoTool, "no such tool")
	id, isCall := strings.CutPrefix(r.URL.Path, "/v1/calls/")
	whole := r.URL.Query().Get("wait") == "0s"
	switch {
	case r.URL.Path == "/v1/me":
		answer = api.Caller{Person: "ann", Scopes: []api.Scope{api.ScopeApprove}}
	case r.URL.Path == "/v1/inbox":
		answer = []api.Tally{{Calls: len(s.calls)}}
	case r.URL.Path == "/v1/calls":
		answer = s.calls
	case id == "broken" && whole:
		answer = api.Errorf(api.Internal, "its row is damaged")
	case isCall:
		if whole {
			s.loaded = append(s.loaded, id)
		}
		answer = s.calls[slices.IndexFunc(s.calls, func(call api.Call) bool { return call.ID == id })]
	}
	if problem, ok := answer.(*api.Problem); ok {
		w.WriteHeader(problem.Status)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func TestALargeOrBrokenCallNeverCostsTheInbox(t *testing.T) {
	t.Parallel()
	stub := &stubWorkspace{calls: []api.Call{
		{ID: "small", State: api.Waiting, Size: 7, Inputs: json.RawMessage(`{"a":1}`)},
		{ID: "broken", State: api.Waiting, Size: 7},
	}}
	for i := range 60 {
		stub.calls = append(stub.calls, api.Call{ID: fmt.Sprint("large", i), State: api.Waiting, Size: 10 << 20})
	}
	b := newBrowser(t)
	b.handler = newPages(apiclient.InProcess(stub))
	for _, target := range []string{"/", "/arrivals"} {
		testkit.Holds(t, b.page(target), "62 waiting", "row-broken", "row-large59")
	}
	testkit.Holds(t, b.page("/calls/large0/card"), "10.0 MiB", "/dismiss")
	testkit.Holds(t, b.page("/calls/broken/card"), "its row is damaged", "/dismiss")
	lacks(t, b.page("/calls/large0/card")+b.page("/calls/broken/card"), "/approve")
	testkit.Holds(t, b.page("/calls/small/card"), "calls/small/approve")
	testkit.Equal(t, fmt.Sprint(stub.loaded), "[small]")
}

func TestALargeCallIsDecidedWithoutFillingTheInbox(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"meta":{"list":[` + strings.Repeat(`"0123456789",`, 20_000) + `"THE END"]}}`)
	isSmall := func(answer *httptest.ResponseRecorder) {
		t.Helper()
		testkit.Equal(t, answer.Code, http.StatusOK)
		testkit.Equal(t, answer.Body.Len() < 100<<10, true)
	}
	isSmall(b.do("/", nil))
	testkit.Holds(t, b.page("/"), "253 KiB, so they are shown only on its own page")
	testkit.Holds(t, b.page("/calls/"+id), "THE END", "/approve")
	isSmall(b.do("/calls/"+id+"/dismiss", url.Values{}, "Spotlight-Fragment", "1"))
}
