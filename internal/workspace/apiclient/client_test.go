package apiclient_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// remote returns a client of a server on loopback.
func remote(t *testing.T, handler http.HandlerFunc) *apiclient.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := apiclient.Remote(server.URL+"/", "a-token")
	testkit.Must(t, err)
	return client
}

func TestRemoteRefusesAnUnsafeURL(t *testing.T) {
	t.Parallel()
	for base, want := range map[string]string{
		"http://spotlight.example":       "only over HTTPS or to loopback",
		"https://user@spotlight.example": "no user or query",
		"https://spotlight.example?a=b":  "no user or query",
		"spotlight.example":              "http or https URL",
	} {
		_, err := apiclient.Remote(base, "a-token")
		testkit.Says(t, err, want)
	}
}

func TestARequestHasItsTokenTeamAndEscapedName(t *testing.T) {
	t.Parallel()
	client := remote(t, func(w http.ResponseWriter, r *http.Request) {
		seen := r.RequestURI + " " + r.Header.Get("Authorization") + " " + r.Header.Get(api.TeamHeader)
		body, err := api.Marshal(api.Line{Name: seen})
		api.Respond(w, body, err)
	})
	line, err := client.InTeam("first").InTeam("latest").Line(t.Context(), "../tokens")
	testkit.Must(t, err)
	testkit.Equal(t, line.Name, "/v1/lines/%2E%2E%2Ftokens Bearer a-token latest")
}

func TestAProblemKeepsItsKindAndInputs(t *testing.T) {
	t.Parallel()
	previewFails := func(problem error) error {
		client := remote(t, func(w http.ResponseWriter, _ *http.Request) { api.Respond(w, nil, problem) })
		_, err := client.Preview(t.Context(), api.NewCall{})
		return err
	}
	for kind, code := range map[error]api.Code{
		integration.ErrLimit:      api.OverLimit,
		integration.ErrNotAllowed: api.NotAllowed,
		integration.ErrNoEndpoint: api.NoHost,
	} {
		err := previewFails(api.Wrap(kind))
		testkit.Equal(t, api.CodeOf(err), code)
		testkit.Equal(t, errors.Is(err, kind), true)
		testkit.Equal(t, api.AsProblem(err).Status, http.StatusUnprocessableEntity)
	}
	invalid := api.Errorf(api.InvalidInput, "the inputs do not fit")
	invalid.Inputs = []diagnostic.Diagnostic{{Path: []string{"tags", "0"}, Message: "expected string"}}
	testkit.Equal(t, api.AsProblem(previewFails(invalid)).Inputs[0].String(), "tags.0: expected string")
}

func TestAnAnswerThatIsNotTheWorkspacesIsAnError(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		status                int
		body, onRead, onWrite string
	}{
		{status: 200, body: "<html>", onRead: "not as a Spotlight workspace", onWrite: "not as a Spotlight workspace"},
		{status: 200, body: "null", onRead: "not as a Spotlight workspace", onWrite: "not as a Spotlight workspace"},
		{status: 307, onRead: "answered 307", onWrite: "answered 307"},
		{status: 502, onRead: "not as a Spotlight workspace", onWrite: "whether the workspace acted is unknown"},
	} {
		client := remote(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		})
		_, err := client.Me(t.Context())
		testkit.Says(t, err, test.onRead)
		_, err = client.Call(t.Context(), api.NewCall{})
		testkit.Says(t, err, test.onWrite)
	}
}

func TestAWriteWithNoAnswerMayHaveActed(t *testing.T) {
	t.Parallel()
	client := remote(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := client.Call(t.Context(), api.NewCall{})
	testkit.Says(t, err, "whether it acted is unknown")
}

func TestAWriteThatNeverLeftSaysSoAndWhy(t *testing.T) {
	t.Parallel()
	secure := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(secure.Close)
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	for base, want := range map[string]string{
		stopped.URL: "nothing was sent to the workspace",
		secure.URL:  "SSL_CERT_FILE",
		"http://" + secure.Listener.Addr().String(): "takes only HTTPS",
	} {
		client, err := apiclient.Remote(base, "a-token")
		testkit.Must(t, err)
		_, err = client.Call(t.Context(), api.NewCall{})
		testkit.Says(t, err, want)
	}
}

func TestCallsReadsEveryPage(t *testing.T) {
	t.Parallel()
	var journal []api.Call
	for i := range api.LargestPage + 5 {
		journal = append(journal, api.Call{ID: strconv.Itoa(i)})
	}
	client := apiclient.InProcess(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		filter, err := api.ParseFilter(r.URL.Query())
		testkit.Must(t, err)
		start := 1 + slices.IndexFunc(journal, func(call api.Call) bool { return call.ID == filter.Before })
		body, err := api.Marshal(journal[start:min(start+filter.Limit, len(journal))])
		api.Respond(w, body, err)
	}))
	for limit, want := range map[int]int{0: len(journal), 3: 3, api.LargestPage + 1: api.LargestPage + 1} {
		calls, err := client.Calls(t.Context(), api.Filter{Limit: limit})
		testkit.Must(t, err)
		testkit.Equal(t, len(calls), want)
		testkit.Equal(t, calls[want-1].ID, journal[want-1].ID)
	}
}
