// Package gate decides what is sent, and alone changes a call's state.
//
//	waiting -> sending -> done | failed | unknown
//	waiting -> dismissed | void
//
// Each step is one compare-and-set, committed before anything is sent. However
// many processes share the database and wherever one of them dies, a call is
// sent at most once.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/internal/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Gate stands between callers and APIs. Its own refusals are each an [*api.Problem].
type Gate struct {
	Store *store.Store
	Vault *vault.Vault
	// Accounts holds the connections that calls are made with.
	Accounts *oauth.Keeper
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	Now   func() time.Time
	// MaxWaiting is the most calls that wait in a team, and MaxWaitingInRun the most of one run.
	MaxWaiting, MaxWaitingInRun int
	// Stopping, once closed, ends each wait for a call.
	Stopping <-chan struct{}

	// Using is told of an integration before one of its tools is looked up.
	Using func(ctx context.Context, team, integration string)

	compiled  compiled
	redactors memo.Cache[*redact.Redactor]
}

// longestSentence bounds an intent, and a reason for dismissing.
const longestSentence = 4000

// A job is one tool, ready to be called for a team.
type job struct {
	tool *store.Tool
	ring vault.Ring
	opts integration.Options
	mask
	// connection is whose account it uses. See connectionOf.
	connection string
	hooks      watchers
	// others holds the tokens of other people's accounts at its integration.
	others []string
}

// Tool returns the caller's tool with that ID. Whatever describes or calls a tool gets it here.
func (g *Gate) Tool(ctx context.Context, caller api.Caller, id string) (*store.Tool, error) {
	if !caller.HasTool(id) {
		return nil, api.Errorf(api.NotOffered, "%q is not one of this run's tools", id)
	}
	if integration, _, _ := strings.Cut(id, "."); integration != "" {
		g.Using(ctx, caller.Team, integration)
	}
	tool, err := g.Store.Tool(ctx, caller.Team, id)
	if errors.Is(err, store.ErrNotFound) && caller.Run != "" {
		return nil, api.Errorf(api.NotOffered, "%q is no longer offered", id)
	} else if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NoTool, "no tool is named %q", id)
	}
	return tool, err
}

// newJob readies a tool for a call that requester made. The caller may be its approver.
func (g *Gate) newJob(ctx context.Context, caller api.Caller, id, requester string) (*job, error) {
	tool, err := g.Tool(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	ring, err := g.Vault.RingAt(ctx, g.Store, caller.Team, tool.SecretsStamp)
	if err != nil {
		return nil, err
	}
	tool.Set = g.compiled.share(tool.Set)
	j := &job{tool, ring, g.Reach(tool.Head.Hosts), mask{}, connectionOf(tool, requester), nil, nil}
	j.opts.Secret, j.opts.Limits = ring.Secret, tool.Head.Limits.Library()
	if tool.Hooked {
		if j.hooks, err = watchersOf(ctx, g.Store, caller.Team, tool.Tool); err != nil {
			return nil, err
		}
	}
	return j, g.authorise(ctx, j, caller.Team, requester)
}

func (j *job) prepare(inputs json.RawMessage) (*integration.Call, error) {
	call, err := integration.Prepare(j.tool.Set, j.tool.Name, inputs)
	if _, misfit := errors.AsType[*toolspec.InputError](err); misfit {
		return nil, api.Errorf(api.Misfit, "%s", j.text(err.Error()))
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
	p.Detail = j.explain(err)
	return p
}

// liftIntent moves an intent that was given among the inputs to its place, unless the tool has its own.
func (j *job) liftIntent(asked *api.NewCall) {
	given, _ := api.ParseObject(asked.Inputs) // Prepare says what is wrong
	var sentence string
	if json.Unmarshal(given.Get(approvaldefaults.Intent), &sentence) != nil {
		return
	}
	if !j.tool.TakesIntent() {
		asked.Intent, asked.Inputs = strings.TrimSpace(asked.Intent+" "+sentence), given.Without(approvaldefaults.Intent).JSON()
	}
}

// Preview says what a call would do. It sends and records nothing.
func (g *Gate) Preview(ctx context.Context, caller api.Caller, asked api.NewCall) (*api.Preview, error) {
	requester := caller.Person
	if asked.Edits != "" {
		row, err := g.find(ctx, caller, asked.Edits)
		if err != nil {
			return nil, err
		}
		requester, asked.Tool = row.Caller, row.Tool
	}
	j, err := g.newJob(ctx, caller, asked.Tool, requester)
	if err != nil {
		return nil, err
	}
	j.liftIntent(&asked)
	call, err := j.prepare(asked.Inputs)
	if err != nil {
		return nil, err
	}
	verdict, err := Verdict(ctx, g.Store, caller.Team, j.tool, requester)
	if err != nil {
		return nil, err
	}
	preview := &api.Preview{Tool: call.Tool, Because: verdict.Because, Request: j.shown(ctx, call)}
	if verdict.Blocked {
		preview.Problem = blocked(requester, call.Tool).Error()
	} else if err := j.checkSecrets(ctx, call); err != nil {
		preview.Problem = err.Error()
	}
	return preview, nil
}

// Call sends a call or, if its tool waits, holds it. One that is refused is journalled too.
func (g *Gate) Call(ctx context.Context, caller api.Caller, asked api.NewCall) (*api.Call, error) {
	j, err := g.newJob(ctx, caller, asked.Tool, caller.Person)
	if err != nil {
		return nil, err
	}
	if j.liftIntent(&asked); len(asked.Intent) > longestSentence {
		return nil, api.Errorf(api.Misfit, "the intent is a sentence or two, of at most %d bytes", longestSentence)
	}
	row := &store.Call{Team: caller.Team, Connection: j.connection, Call: api.Call{
		ID: store.NewID(), Tool: j.tool.ID, Caller: caller.Person, Run: caller.Run,
		Intent: j.text(asked.Intent), Inputs: j.brief(asked.Inputs), CreatedAt: g.now(),
	}}
	verdict, err := Verdict(ctx, g.Store, caller.Team, j.tool, caller.Person)
	if err != nil {
		return nil, err
	}
	call, refusal := j.prepare(asked.Inputs)
	if verdict.Blocked {
		refusal = blocked(caller.Person, j.tool.ID)
	}
	if refusal == nil && asked.Unfit {
		refusal = api.Errorf(api.Misfit, "it came without a sentence for its intent")
	}
	if refusal == nil && caller.Run != "" && api.HoldsToken(call.Inputs) {
		refusal = api.Errorf(api.Misfit, "an input holds a Spotlight token, which a run never sends to an API")
	}
	if refusal == nil {
		refusal = j.checkSecrets(ctx, call)
	}
	if refusal != nil {
		row.State, row.Decision, row.Problem, row.EndedAt = api.Failed, api.Refused, sentence(refusal.Error()), row.CreatedAt
		if _, err := g.Store.AddCall(ctx, row); err != nil {
			return nil, err
		}
		return nil, refusal
	}

	row.Digest, row.AskedDigest, row.ToolDigest = call.Digest, call.Digest, j.tool.Set.Digest(j.tool.Tool)
	address(row, verdict)
	if row.State, row.Because = api.Waiting, verdict.Because; verdict.Because == "" {
		row.State, row.Decision, row.OnlyReads, row.LeaseUntil = api.Sending, api.Allowed, j.tool.ReadOnly, g.now().Add(lease)
	}
	if row, err = g.add(ctx, j, row, call); err != nil {
		return nil, err
	}
	if row.State == api.Waiting {
		return g.Get(ctx, caller, row.ID)
	}
	return g.send(ctx, j, row, call)
}

// add stores a new call and returns it, or returns the same call if that waits already.
func (g *Gate) add(ctx context.Context, j *job, row *store.Call, call *integration.Call) (*store.Call, error) {
	if row.OnlyReads {
		return row, j.hooks.share(ctx, g.Store, api.ToolUsing, func(ctx context.Context, db *store.Store) error {
			if _, err := db.AddCall(ctx, row); err != nil {
				return err
			}
			return j.hooks.announce(ctx, db, row, api.ToolUsing, row.CreatedAt)
		})
	}
	detail, err := g.detail(ctx, j, row, call)
	if err != nil {
		return nil, err
	}
	err = g.Store.Atomically(ctx, func(tx *store.Store) error {
		added, err := tx.AddCall(ctx, row)
		switch {
		case err != nil:
		case added:
			if err = g.checkRoom(ctx, tx, row); err == nil {
				err = tx.PutDetail(ctx, row, detail)
			}
			if err == nil && row.State == api.Sending {
				err = j.hooks.announce(ctx, tx, row, api.ToolUsing, row.CreatedAt)
			}
		default:
			row, err = tx.Twin(ctx, row)
		}
		return err
	})
	return row, err
}

// checkRoom refuses a call, just added, that takes those that wait past a limit.
func (g *Gate) checkRoom(ctx context.Context, tx *store.Store, row *store.Call) error {
	if row.State != api.Waiting {
		return nil
	}
	inTeam, inRun, err := tx.Waiting(ctx, row.Team, row.Run)
	switch {
	case err != nil:
		return err
	case row.Run != "" && inRun > g.MaxWaitingInRun:
		return api.Errorf(api.TooMany, "this run is at its limit of %d waiting calls; a person must decide some first", g.MaxWaitingInRun)
	case inTeam > g.MaxWaiting:
		return api.Errorf(api.TooMany, "the team is at its limit of %d waiting calls; a person must decide some first", g.MaxWaiting)
	}
	return nil
}

// detail seals inputs that spell a secret, since what is sent must be what was given.
func (g *Gate) detail(ctx context.Context, j *job, row *store.Call, call *integration.Call) (d *store.Detail, err error) {
	d = &store.Detail{Request: j.shown(ctx, call), Inputs: j.json(call.Inputs)}
	if !slices.Equal(d.Inputs, call.Inputs) {
		d.Sealed, err = g.Vault.Seal(call.Inputs, "inputs", row.Team, row.ID)
	}
	return d, err
}

// now is as exact as the database.
func (g *Gate) now() time.Time { return g.Now().UTC().Truncate(time.Microsecond) }
