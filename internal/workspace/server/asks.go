package server

import (
	"cmp"
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// ask judges the very bytes that it shows, by the profile that the run started with.
func (s *server) ask(ctx context.Context, r request, given api.NewAsk) (*api.Judged, error) {
	profile, err := s.Store.RunProfile(ctx, r.Team, r.Run)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.Unusable, "this run has no profile")
	} else if err != nil {
		return nil, err
	}
	asked, err := harness.ReadRequest(given.Harness, given.Request)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "%s", err)
	}
	asked.Subjects = append(asked.Subjects, given.Targets...)
	at := harness.Place{Dir: given.Dir, Home: given.Home}
	reply := profile.Answer(asked, at)
	judged := &api.Judged{Reply: string(reply.Output)}
	if !reply.Waits && !reply.Denied {
		return judged, nil
	}
	inputs, err := api.Marshal(api.Asked{Input: asked.Input, Tool: asked.Tool, Harness: asked.Harness, Dir: cmp.Or(asked.Dir, at.Dir), Targets: given.Targets})
	if err != nil {
		return nil, err
	}
	var said struct {
		Description string `json:"description"`
	}
	_ = api.Unmarshal(asked.Input, &said) // most tools have none
	ask := gate.Ask{Kind: string(asked.Kind), Because: reply.Reason, Intent: said.Description, Inputs: inputs}
	if reply.Denied {
		return judged, s.gate.Deny(ctx, r.Caller, ask)
	}
	judged.Waits, err = s.gate.Ask(ctx, r.Caller, ask)
	return judged, err
}

func (s *server) awaitAsk(ctx context.Context, r request) (*api.Call, error) {
	return s.gate.AwaitAsk(ctx, r.Caller, r.PathValue("id"), api.AskLease/3)
}

func (s *server) withdrawAsk(ctx context.Context, r request) (none struct{}, err error) {
	return none, s.gate.Withdraw(ctx, r.Caller, r.PathValue("id"))
}
