// Package server is the workspace's HTTP handler. A server and the embedded
// workspace run the same one, and differ only in their [Config].
package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Config is what a handler works with.
type Config struct {
	Store *store.Store
	Vault *vault.Vault
	// Identify says who makes a request. Any error refuses it.
	Identify func(*http.Request) (api.Caller, error)
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	// Now is time.Now unless it is set.
	Now func() time.Time
}

type server struct {
	Config
	gate *gate.Gate
}

// A request is one whose caller is known.
type request struct {
	*http.Request
	api.Caller
}

// A handler returns the JSON to answer with.
type handler func(ctx context.Context, r request) ([]byte, error)

// An audience is who may use a route.
type audience int

const (
	people audience = iota
	peopleAndRuns
)

// The largest bodies. Each holds files in base64, which adds a third.
const (
	maxBody  = 64 << 20
	maxApply = 1 << 30
)

// New returns the handler.
func New(config Config) http.Handler {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Store = config.Store.SealedBy(config.Vault)
	s := &server{config, &gate.Gate{Store: config.Store, Vault: config.Vault, Reach: config.Reach, Now: config.Now}}
	mux := http.NewServeMux()
	for _, route := range []struct {
		pattern string
		audience
		handler
	}{
		{"POST /v1/integrations", people, takes(maxApply, s.apply)},
		{"GET /v1/integrations", people, gives(s.integrations)},
		{"GET /v1/integrations/{id}", people, gives(s.integration)},
		{"DELETE /v1/integrations/{id}", people, gives(s.removeIntegration)},
		{"GET /v1/tools", peopleAndRuns, gives(s.outlines)},
		{"GET /v1/tools/{id}", peopleAndRuns, gives(s.tool)},
		{"GET /v1/secrets", people, gives(s.secrets)},
		{"PUT /v1/secrets/{name}", people, takes(maxBody, s.setSecret)},
		{"DELETE /v1/secrets/{name}", people, gives(s.removeSecret)},
		{"POST /v1/previews", peopleAndRuns, takes(maxBody, s.preview)},
		{"POST /v1/calls", peopleAndRuns, takes(maxBody, s.call)},
		{"GET /v1/calls", peopleAndRuns, gives(s.calls)},
		{"GET /v1/calls/{id}", peopleAndRuns, gives(s.await)},
		{"POST /v1/calls/{id}/approval", people, takes(maxBody, s.approve)},
		{"POST /v1/calls/{id}/dismissal", people, takes(maxBody, s.dismiss)},
		{"POST /v1/plans", people, takes(maxApply, s.plan)},
		{"POST /v1/plans/apply", people, takes(maxApply, s.applyPlan)},
		{"GET /v1/integrations/{id}/summary", people, gives(s.summary)},
		{"GET /v1/integrations/{id}/definition", people, gives(s.definition)},
		{"GET /v1/workspace", people, gives(s.identity)},
		{"GET /v1/teams", people, gives(s.teams)},
		{"PUT /v1/teams/{key}", people, takes(maxBody, s.putTeam)},
		{"DELETE /v1/teams/{key}", people, gives(s.removeTeam)},
		{"GET /v1/lines/{key}", people, gives(s.line)},
		{"PUT /v1/lines/{key}", people, takes(maxBody, s.putLine)},
		{"DELETE /v1/lines/{key}", people, gives(s.removeLine)},
		{"/", peopleAndRuns, noRoute},
	} {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			body, err := s.serve(r, route.audience, route.handler)
			respond(w, body, err)
		})
	}
	return mux
}

func (s *server) serve(r *http.Request, who audience, handle handler) ([]byte, error) {
	caller, err := s.Identify(r)
	switch {
	case err != nil:
		return nil, api.Errorf(api.Unauthorized, "the workspace does not know this caller: %s", err)
	case who == people && caller.Run != "":
		return nil, api.Errorf(api.Forbidden, "only a person can do this, and the caller is a run")
	}
	if caller.Team, err = s.actingTeam(r, caller); err != nil {
		return nil, err
	}
	return handle(r.Context(), request{r, caller})
}

func respond(w http.ResponseWriter, body []byte, err error) {
	status, mediaType := http.StatusOK, "application/json"
	if err != nil {
		problem, ok := errors.AsType[*api.Problem](err)
		if !ok {
			problem = api.Errorf(api.Internal, "%s", err)
		}
		status, mediaType = problem.Status, "application/problem+json"
		body, _ = api.Marshal(problem) // it holds only text and numbers
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller has gone
}

func noRoute(_ context.Context, r request) ([]byte, error) {
	return nil, api.Errorf(api.NotFound, "the workspace has no %s %s", r.Method, r.URL.Path)
}

func gives[Out any](handle func(context.Context, request) (Out, error)) handler {
	return func(ctx context.Context, r request) ([]byte, error) {
		out, err := handle(ctx, r)
		if err != nil {
			return nil, err
		}
		return api.Marshal(out)
	}
}

func takes[In, Out any](most int64, handle func(context.Context, request, In) (Out, error)) handler {
	return gives(func(ctx context.Context, r request) (out Out, err error) {
		var body []byte
		if r.ContentLength <= most {
			body, err = io.ReadAll(io.LimitReader(r.Body, most+1))
		}
		if max(r.ContentLength, int64(len(body))) > most {
			return out, api.Errorf(api.TooLarge, "the request is past the limit of %d MiB", most>>20)
		}
		var in In
		// The decoder's own error could quote a secret.
		if err != nil || api.Unmarshal(body, &in) != nil {
			return out, api.Errorf(api.BadRequest, "the body is not the JSON that %s takes", r.Pattern)
		}
		return handle(ctx, r, in)
	})
}
