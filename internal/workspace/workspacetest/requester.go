package workspacetest

import (
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// ActAs applies acme so that each person's calls use their own account, and connects the caller's.
func (s *Service) ActAs(caller *apiclient.Client, account string) {
	s.t.Helper()
	ctx := s.t.Context()
	_, err := caller.Apply(ctx, s.Apply(`{"holder": "requester", "oauth2": {"discover": true}}`))
	testkit.Must(s.t, err)
	attempt, err := caller.BeginConnection(ctx, "acme", api.NewAttempt{Redirect: s.URL + "/oauth/callback"})
	testkit.Must(s.t, err)
	_, err = caller.FinishConnection(ctx, api.CallbackOf(s.SignIn(attempt.URL, account).Query()))
	testkit.Must(s.t, err)
}
