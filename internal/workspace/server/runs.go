package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// unleasedLife ends a run that no one does.
const unleasedLife = 24 * time.Hour

func (s *server) startRun(ctx context.Context, r request, asked api.NewRun) (run *api.Run, err error) {
	run = &api.Run{Person: r.Person}
	var tools []string
	switch {
	case (asked.Station == "") == (len(asked.Tools) == 0):
		err = api.Errorf(api.BadRequest, "give a station or tools")
	case asked.Station != "":
		run.Line, run.Station, err = s.findStation(ctx, r.Team, asked.Station)
	default:
		tools, err = s.matchTools(ctx, r.Team, asked.Tools)
	}
	if err != nil {
		return nil, err
	}
	life := unleasedLife
	if asked.Leased {
		life = api.RunLease
	}
	return run, s.Store.Atomically(ctx, func(tx *store.Store) error {
		token, err := s.mintFor(ctx, tx, r, api.Token{
			Kind:      api.RunToken,
			Team:      r.Team,
			Person:    r.Person,
			ExpiresAt: r.noLaterThanOwn(s.Now().Add(life)),
		})
		if err != nil {
			return err
		}
		run.ID, run.StartedAt, run.Token = token.ID, token.CreatedAt, token.Value
		if err := tx.AddRun(ctx, r.Team, run, token.ExpiresAt, tools); err != nil {
			return err
		}
		return giveProfile(ctx, tx, r.Team, run)
	})
}

func (s *server) runs(ctx context.Context, r request) ([]api.Run, error) {
	return s.Store.Runs(ctx, r.Team, gate.Readable(r.Caller, api.Filter{}).Caller, s.Now())
}

// findRun returns the ID in the path, if that run is the person's. For "", anyone's will do.
func (s *server) findRun(ctx context.Context, r request, person string) (string, error) {
	id := r.PathValue("id")
	started, err := s.Store.RunPerson(ctx, r.Team, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && person != "" && person != *started {
		return "", api.Errorf(api.NotFound, "no run has the id %q", id)
	}
	return id, err
}

func (s *server) renewRun(ctx context.Context, r request) (none struct{}, err error) {
	id, err := s.findRun(ctx, r, r.Person)
	if err != nil {
		return none, err
	}
	renewed, err := s.Store.RenewRun(ctx, id, r.noLaterThanOwn(s.Now().Add(api.RunLease)))
	if err == nil && !renewed {
		err = api.Errorf(api.Conflict, "the run %s has ended", id)
	}
	return none, err
}

func (s *server) endRun(ctx context.Context, r request) (none struct{}, err error) {
	id, err := s.findRun(ctx, r, gate.Readable(r.Caller, api.Filter{}).Caller)
	if err != nil {
		return none, err
	}
	_, err = s.Store.RevokeToken(ctx, id, s.Now()) // A run has the id of its token.
	return none, err
}

// hideHeaders keeps from a run's view of a request the headers that hideSettings keeps from its view
// of a tool. A call outlives its tool, so it cannot ask which those were, and hides all but the usual.
func (r request) hideHeaders(shown *integration.Request) {
	if r.Run == "" || shown == nil {
		return
	}
	shown.Header = shown.Header.Clone()
	for name, values := range shown.Header {
		usual := slices.Contains([]string{"Accept", "Content-Type", "User-Agent"}, name)
		if !usual && !strings.HasSuffix(strings.Join(values, ""), " "+redact.Mask) {
			shown.Header[name] = []string{redact.Mask}
		}
	}
}

// hideSettings takes out what a definition wrote for the wire, where people paste keys and an agent needs nothing.
func hideSettings(t *toolspec.Tool) {
	t.Headers, t.Auth = nil, nil
	if t.Action != nil {
		t.Action = &toolspec.Action{Request: toolspec.Request{Method: t.Action.Request.Method, URL: store.PublicEndpoint(t)}}
	}
}
