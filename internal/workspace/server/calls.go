package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// longestWait keeps one request within what proxies allow. A client asks again.
const longestWait = 25 * time.Second

func (s *server) previewCall(ctx context.Context, r request, call api.NewCall) (*api.Preview, error) {
	preview, err := s.gate.Preview(ctx, r.Caller, call)
	if err != nil {
		return nil, err
	}
	r.hideHeaders(&preview.Request)
	return preview, nil
}

func (s *server) callTool(ctx context.Context, r request, asked api.NewCall) (*api.Call, error) {
	call, err := s.gate.Call(ctx, r.Caller, asked)
	if err != nil {
		return nil, err
	}
	r.hideHeaders(call.Request)
	return call, nil
}

func (s *server) listCalls(ctx context.Context, r request) ([]api.Call, error) {
	filter, err := api.ParseFilter(r.URL.Query())
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	return s.gate.List(ctx, r.Caller, filter)
}

// parseWait returns how long a request asks to wait, within the limit.
func parseWait(r request) (time.Duration, error) {
	wait, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0"))
	if err != nil {
		return 0, api.Errorf(api.BadRequest, "wait must be a time such as 20s")
	}
	return min(wait, longestWait), nil
}

func (s *server) getCall(ctx context.Context, r request) (*api.Call, error) {
	wait, err := parseWait(r)
	if err != nil {
		return nil, err
	}
	var call *api.Call
	if wait > 0 {
		call, err = s.gate.Await(ctx, r.Caller, r.PathValue("id"), wait)
		if err == nil {
			_, err = s.Identify(r.Request) // A token that ended meanwhile gets no answer.
		}
	} else {
		call, err = s.gate.Get(ctx, r.Caller, r.PathValue("id"))
	}
	if err != nil {
		return nil, err
	}
	r.hideHeaders(call.Request)
	return call, nil
}

func (s *server) approveCall(ctx context.Context, r request, approval api.Approval) (*api.Call, error) {
	return s.gate.Approve(ctx, r.Caller, r.PathValue("id"), approval)
}

func (s *server) dismissCall(ctx context.Context, r request, dismissal api.Dismissal) (*api.Call, error) {
	return s.gate.Dismiss(ctx, r.Caller, r.PathValue("id"), dismissal.Reason)
}

func (s *server) dismissCalls(ctx context.Context, r request, asked api.Dismissals) (*api.DismissedCalls, error) {
	if asked.Run != "" {
		if err := checkRun(ctx, s.Store, r.Team, asked.Run, r.readablePerson()); err != nil {
			return nil, err
		}
	}
	return s.gate.DismissMany(ctx, r.Caller, asked)
}

func (s *server) listRules(ctx context.Context, r request) ([]api.Rule, error) {
	return s.catalog.Rules(ctx, r.Caller, r.URL.Query().Get("integration"))
}

func (s *server) setRule(ctx context.Context, r request, rule api.Rule) (*api.Rule, error) {
	return s.gate.SetRule(ctx, r.Caller, r.PathValue("id"), rule.Rule)
}

// hideHeaders keeps from a run's view of a request the headers that the catalog keeps from its view of a tool.
// A call outlives its tool, so this cannot ask which those were, and hides all but the usual ones.
func (r request) hideHeaders(shown *integration.Request) {
	if r.Run == "" || shown == nil {
		return
	}
	shown.Header = shown.Header.Clone()
	for name, values := range shown.Header {
		usual := slices.Contains([]string{"Accept", "Content-Type", "User-Agent"}, name)
		masked := strings.HasSuffix(strings.Join(values, ""), " "+redact.Mask)
		if !usual && !masked {
			shown.Header[name] = []string{redact.Mask}
		}
	}
}
