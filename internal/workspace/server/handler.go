package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A request is one whose caller is known.
type request struct {
	*http.Request
	api.Caller
}

// mustBeNew reports whether the request asks to store something only if its key is free.
func (r request) mustBeNew() bool { return r.URL.Query().Has("new") }

// A handler is what a route does.
type handler struct {
	// serve returns the JSON to answer with.
	serve func(ctx context.Context, r request) ([]byte, error)
	// stream, if set, takes serve's place and writes its own answer. It returns an error only if it wrote nothing.
	stream func(w http.ResponseWriter, r request) error
	// in and out are the types of the bodies. in is nil where there is none.
	in, out reflect.Type
	// limit is nil where there is no body.
	limit bodyLimit
}

// empty is the answer of a route that has nothing to say.
type empty = struct{}

// A bodyLimit returns the most bytes that a caller can send to a route.
type bodyLimit func(api.Caller) int64

func atMost(bytes int64) bodyLimit { return func(api.Caller) int64 { return bytes } }

// smallLimit is the limit of a route that takes a few short fields.
func smallLimit(api.Caller) int64 { return 4 << 10 }

// withoutBody makes the handler of a route that reads no body, and answers with JSON.
func withoutBody[Out any](handle func(context.Context, request) (Out, error)) handler {
	serve := func(ctx context.Context, r request) ([]byte, error) {
		out, err := handle(ctx, r)
		if err != nil {
			return nil, err
		}
		return api.Marshal(out)
	}
	return handler{serve: serve, out: reflect.TypeFor[Out]()}
}

// withBody makes the handler of a route that reads JSON, and answers with JSON.
func withBody[In, Out any](limit bodyLimit, handle func(context.Context, request, In) (Out, error)) handler {
	h := withoutBody(func(ctx context.Context, r request) (out Out, err error) {
		in, err := readBody[In](r, limit(r.Caller))
		if err != nil {
			return out, err
		}
		return handle(ctx, r, in)
	})
	h.in = reflect.TypeFor[In]()
	h.limit = limit
	return h
}

func readBody[In any](r request, limit int64) (In, error) {
	var in In
	body, err := api.ReadBody(r.Request, limit)
	if err != nil {
		return in, err
	}
	if api.UnmarshalShared(body, &in) != nil {
		// The decoder's own error could quote a secret.
		return in, api.Errorf(api.BadRequest, "the body is not the JSON that %s takes", r.Pattern)
	}
	// A client in the same process hands over its large parts without copying them into the JSON.
	held, inProcess := r.Body.(api.HeldBody)
	receiver, receives := any(&in).(interface{ Receive(api.HeldBody) })
	if inProcess && receives {
		receiver.Receive(held)
	}
	return in, nil
}

func noRoute(_ context.Context, r request) (empty, error) {
	return empty{}, api.Errorf(api.NotFound, "the workspace has no %s %s", r.Method, r.URL.Path)
}
