package web

import (
	"net/http"
	"net/url"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// An account is the one that the visitor's calls to an integration use.
type account struct {
	api.Connection
	// Changeable says that the visitor may connect and disconnect it.
	Changeable bool
}

// RefreshAdvice says how to get a refresh token.
func (account) RefreshAdvice() string { return api.RefreshAdvice }

// accounts returns the visitor's accounts, by integration. An integration that does not use OAuth has none.
func accounts(v visit) (map[string]*account, error) {
	listed, err := v.client.Connections(v.Context())
	all := make(map[string]*account, len(listed))
	for _, c := range listed {
		all[c.Integration] = &account{Connection: c, Changeable: v.caller.Can(c.Needs())}
	}
	return all, err
}

func overHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

// browserOrigin returns the origin at which the browser has reached the pages.
func browserOrigin(r *http.Request) string {
	origin := r.Header.Get("Origin")
	if u, err := url.Parse(origin); err == nil && u.Host != "" {
		return origin
	}
	if overHTTPS(r) {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// connect answers with a page that sends the browser on to the authorization server.
// A redirect would not do, since the content policy stops a form's redirect to another origin.
func connect(v visit) (*reply, error) {
	// The browser must come back to the origin that knows its session's path.
	asked := api.NewAttempt{Redirect: browserOrigin(v.Request) + api.CallbackPath, Register: v.PostForm.Has("register")}
	attempt, err := v.client.BeginConnection(v.Context(), v.PathValue("id"), asked)
	if err != nil {
		return nil, err
	}
	to, err := url.Parse(attempt.URL)
	return &reply{Title: "Connect", Section: "integrations", template: "leaving", Data: to}, err
}

// callback finishes a connection. The browser comes back to an address outside any session's path, and
// session.js sends it on to this one. The workspace accepts the callback only from the session that began it.
func callback(v visit) (*reply, error) {
	finished, err := v.client.FinishConnection(v.Context(), api.CallbackOf(v.Form))
	if api.CodeOf(err) == api.NotFound || api.CodeOf(err) == api.Conflict {
		return notConnected(api.AsProblem(err)), nil
	}
	if err != nil {
		return nil, err
	}
	return backToIntegration("Connected", finished), nil
}

// notConnected is the page on which a sign-in ends that failed or was denied.
func notConnected(problem *api.Problem) *reply {
	return &reply{
		Title:    "Not connected",
		Section:  "integrations",
		template: "not-connected",
		status:   problem.Status,
		Data:     problem,
	}
}

func disconnect(v visit) (*reply, error) {
	c, err := v.client.Disconnect(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return backToIntegration("Disconnected", &api.Finished{Connection: *c}), nil
}

// backToIntegration leads to the integration's page, by way of a warning if the tools could not be listed or an old
// grant was not revoked.
func backToIntegration(title string, c *api.Finished) *reply {
	if len(c.Unrevoked) == 0 && c.Unlisted == "" {
		return &reply{redirect: "/integrations/" + c.Integration}
	}
	return &reply{Title: title, Section: "integrations", template: "connection-warnings", Data: c}
}
