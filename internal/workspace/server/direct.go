package server

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Handler serves the API over HTTP and, as [api.Calls], to a client in this process.
// That client may change what it is given, so it is given nothing that the workspace goes on using.
type Handler struct {
	http.Handler
	server *server
	// routes are by their id.
	routes map[string]route
}

func newHandler(s *server) *Handler {
	mux := http.NewServeMux()
	h := &Handler{Handler: mux, server: s, routes: map[string]route{}}
	notFound := route{pattern: "/", access: anyCaller, handler: withoutBody(noRoute)}
	for _, route := range append(s.routes(), notFound) {
		h.routes[route.id] = route
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route) })
	}
	return h
}

// Me says who the caller is.
func (h *Handler) Me(ctx context.Context, as api.Credentials) (*api.Caller, error) {
	caller, err := serveDirectly(ctx, h.server, as, h.routes["getCaller"], getCaller)
	if err != nil {
		return nil, err
	}
	caller.Scopes = slices.Clone(caller.Scopes)
	caller.Tools = nil // Every request of the run is judged by this list, and HTTP does not carry it.
	caller.Seen = api.TeamVersion{}
	return caller, nil
}

// Call calls a tool, or holds the call for a person.
func (h *Handler) Call(ctx context.Context, as api.Credentials, call api.NewCall) (*api.Call, error) {
	route := h.routes["callTool"]
	return serveDirectly(ctx, h.server, as, route, func(ctx context.Context, r request) (*api.Call, error) {
		// These are what reading a body would have checked.
		if limit := route.handler.limit(r.Caller); int64(len(call.Inputs)+len(call.Intent)) > limit {
			return nil, api.PastLimit(limit)
		}
		if err := api.CheckInputs(call.Inputs); err != nil {
			return nil, err
		}
		made, err := h.server.callTool(ctx, r, call)
		if err != nil {
			return nil, err
		}
		made.Inputs = slices.Clone(made.Inputs) // A read's outcome has yet to be stored with them.
		return made, nil
	})
}

// serveDirectly is [server.serve] for a request that has no body to read and no answer to write.
func serveDirectly[Out any](
	ctx context.Context, s *server, as api.Credentials, to route, handle func(context.Context, request) (Out, error),
) (out Out, err error) {
	start := time.Now()
	ctx, cancel := context.WithCancel(ctx) // The memory that it reserves is its own until this ends.
	defer cancel()
	method, path := to.methodAndPath()
	r := &http.Request{Method: method, URL: &url.URL{Path: path}, Pattern: to.pattern, Header: as.Header()}
	r = r.WithContext(ctx)

	caller, err := s.admit(r, to.access)
	admitted := request{Request: r, Caller: caller}
	if err == nil {
		out, err = handle(ctx, admitted)
	}
	if err != nil {
		problem := api.AsProblem(s.publicError(r, err))
		s.log(admitted, problem.Status, start)
		return out, problem
	}
	s.log(admitted, http.StatusOK, start)
	return out, nil
}
