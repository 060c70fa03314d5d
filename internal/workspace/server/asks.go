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

// ask judges a harness's request for permission, by the profile that the run started with. What it judges is the
// very bytes that a person is shown.
func (s *server) ask(ctx context.Context, r request, given api.NewAsk) (*api.Judged, error) {
	profile, err := s.Store.RunProfile(ctx, r.Team, r.Run)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.Unusable, "this run has no profile")
	}
	if err != nil {
		return nil, err
	}
	asked, err := harness.ReadRequest(given.Harness, given.Request)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "%s", err)
	}
	asked.Subjects = append(asked.Subjects, given.Targets...)
	reply := profile.Answer(asked, harness.Place{Dir: given.Dir, Home: given.Home})
	judged := &api.Judged{Reply: string(reply.Output)}
	if !reply.Waits && !reply.Denied {
		return judged, nil
	}

	inputs, err := api.Marshal(api.Asked{
		Input:   asked.Input,
		Tool:    asked.Tool,
		Harness: asked.Harness,
		Dir:     cmp.Or(asked.Dir, given.Dir),
		Targets: given.Targets,
	})
	if err != nil {
		return nil, err
	}
	ask := gate.Ask{Kind: string(asked.Kind), Because: reply.Reason, Intent: statedIntent(asked.Input), Inputs: inputs}
	if reply.Denied {
		return judged, s.gate.Deny(ctx, r.Caller, ask)
	}
	judged.Waits, err = s.gate.Ask(ctx, r.Caller, ask)
	return judged, err
}

// statedIntent returns the description that an agent gave with its input to a harness's tool.
func statedIntent(input []byte) string {
	var stated struct {
		Description string `json:"description"`
	}
	_ = api.Unmarshal(input, &stated) // Most tools have none.
	return stated.Description
}

func (s *server) awaitAsk(ctx context.Context, r request) (*api.Call, error) {
	return s.gate.AwaitAsk(ctx, r.Caller, r.PathValue("id"), api.AskLease/3)
}

func (s *server) withdrawAsk(ctx context.Context, r request) (empty, error) {
	return empty{}, s.gate.Withdraw(ctx, r.Caller, r.PathValue("id"))
}
