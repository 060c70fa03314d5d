package gate

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A job is one tool, ready to be called for a team.
type job struct {
	// caller makes this request. It may be the approver of another's call.
	caller api.Caller
	tool   *store.Tool
	// ready holds tool, with what its calls share.
	ready   *readyTool
	secrets vault.Secrets
	opts    integration.Options
	// mask is for text that a caller chose.
	mask
	// connection is whose account it uses. See connectionOf.
	connection string
	hooks      matchingHooks
	// others holds the tokens of other people's accounts at its integration.
	others []string
	// session is nil unless a run calls an MCP tool. account is then the fingerprint that the session must have.
	session *store.MCPSession
	account string
	// watch is the caller's key for the call's progress.
	watch string
}

// newJob readies a tool for a call that requester made. The caller may be its approver.
func (g *Gate) newJob(ctx context.Context, caller api.Caller, id, requester string) (*job, error) {
	state, err := g.toolState(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	ready, err := g.readyTool(ctx, caller, id, state)
	if err != nil {
		return nil, err
	}
	tool := ready.Tool
	secrets, err := g.Vault.SecretsAt(ctx, g.Store, caller.Team, state.SecretsVersion)
	if err != nil {
		return nil, err
	}
	j := &job{
		caller:     caller,
		tool:       tool,
		ready:      ready,
		secrets:    secrets,
		opts:       g.Reach(tool.Head.Hosts),
		connection: connectionOf(tool, requester),
		hooks:      hooksFor(state.Hooks, tool.Tool),
	}
	j.opts.Tenant = caller.Team
	j.opts.Secret = secrets.Secret
	j.opts.Limits = tool.Head.Limits.Library()
	return j, g.authorise(ctx, j, requester, state.Connected)
}

// prepare checks a call's inputs and builds its request. It may give the job a tool that knows more overlaps.
func (g *Gate) prepare(ctx context.Context, j *job, inputs json.RawMessage) (*integration.Call, error) {
	collectIfHuge(int64(len(inputs))) // Reading them has left a copy behind, and preparing may make another.
	call, err := j.prepareWithKnownOverlaps(ctx, inputs)
	if err != nil {
		return nil, err
	}
	spelled, err := g.spelledWithSlash(ctx, j, call)
	if err != nil || len(spelled) == 0 {
		return call, err
	}
	j.tool = withOverlaps(j.tool, spelled)
	return j.prepareWithKnownOverlaps(ctx, inputs)
}

func (j *job) prepareWithKnownOverlaps(ctx context.Context, inputs json.RawMessage) (*integration.Call, error) {
	call, err := integration.PrepareShared(ctx, j.tool.Set, j.tool.Name, inputs)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if invalid, ok := errors.AsType[*toolspec.InputError](err); ok {
		problem := api.Errorf(api.InvalidInput, "%s", shortenText(j.text(err.Error())))
		for _, input := range invalid.Problems {
			problem.Inputs = append(problem.Inputs, j.diagnostic(input))
		}
		return nil, problem
	}
	return call, j.problem(err)
}

func (j *job) checkSecrets(ctx context.Context, call *integration.Call) error {
	return j.problem(integration.CheckSecrets(ctx, j.tool.Set, call, j.opts))
}

func (j *job) problem(err error) error {
	if err == nil {
		return nil
	}
	p := api.Wrap(err)
	p.Detail = shortenText(j.text(j.hideEndpoint(err.Error())))
	return p
}
