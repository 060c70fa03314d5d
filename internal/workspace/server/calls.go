package server

import (
	"cmp"
	"context"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// longestWait keeps one request within what proxies allow. A client asks again.
const longestWait = 25 * time.Second

func (s *server) preview(ctx context.Context, r request, call api.NewCall) (*api.Preview, error) {
	preview, err := s.gate.Preview(ctx, r.Caller, call)
	if err == nil {
		r.hideHeaders(&preview.Request)
	}
	return preview, err
}

func (s *server) call(ctx context.Context, r request, asked api.NewCall) (*api.Call, error) {
	call, err := s.gate.Call(ctx, r.Caller, asked)
	if err == nil {
		r.hideHeaders(call.Request)
	}
	return call, err
}

func (s *server) calls(ctx context.Context, r request) ([]api.Call, error) {
	filter, err := api.ParseFilter(r.URL.Query())
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	return s.gate.List(ctx, r.Caller, filter)
}

func (s *server) await(ctx context.Context, r request) (*api.Call, error) {
	patience, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0"))
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "wait must be a time such as 20s")
	}
	var call *api.Call
	if patience > 0 {
		call, err = s.gate.Await(ctx, r.Caller, r.PathValue("id"), min(patience, longestWait))
	} else {
		call, err = s.gate.Get(ctx, r.Caller, r.PathValue("id"))
	}
	if err == nil && patience > 0 { // a token that ended meanwhile gets no answer
		_, err = s.Identify(r.Request)
	}
	if err == nil {
		r.hideHeaders(call.Request)
	}
	return call, err
}

func (s *server) approve(ctx context.Context, r request, approval api.Approval) (*api.Call, error) {
	return s.gate.Approve(ctx, r.Caller, r.PathValue("id"), approval)
}

func (s *server) dismiss(ctx context.Context, r request, dismissal api.Dismissal) (*api.Call, error) {
	return s.gate.Dismiss(ctx, r.Caller, r.PathValue("id"), dismissal.Reason)
}
