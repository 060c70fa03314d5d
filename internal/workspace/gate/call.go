package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// liftIntent moves an intent that was given among the inputs to its place, unless the tool has its own.
func (j *job) liftIntent(asked *api.NewCall) {
	if !bytes.Contains(asked.Inputs, []byte(approvaldefaults.Intent)) {
		return
	}
	given, _ := api.ParseObject(asked.Inputs) // Prepare says what is wrong
	var sentence string
	if json.Unmarshal(given.Get(approvaldefaults.Intent), &sentence) != nil || j.tool.TakesIntent() {
		return
	}
	asked.Intent = strings.TrimSpace(asked.Intent + " " + sentence)
	asked.Inputs = given.Without(approvaldefaults.Intent).JSON()
}

// Preview says what a call would do. It sends and records nothing.
func (g *Gate) Preview(ctx context.Context, caller api.Caller, asked api.NewCall) (*api.Preview, error) {
	requester := caller.Person
	if asked.Edits != "" {
		row, err := g.find(ctx, caller, asked.Edits)
		if err != nil {
			return nil, err
		}
		requester = row.Caller
		asked.Tool = row.Tool
	}
	j, err := g.newJob(ctx, caller, asked.Tool, requester)
	if err != nil {
		return nil, err
	}
	g.maskForAuthor(j)
	j.liftIntent(&asked)
	call, err := g.prepare(ctx, j, asked.Inputs)
	if err != nil {
		return nil, err
	}
	verdict, err := verdictOn(ctx, g.Store, caller.Team, j.tool, requester, call)
	if err != nil {
		return nil, err
	}
	if err := g.checkOverlaps(ctx, j, call, verdict); err != nil {
		return nil, err
	}
	preview := &api.Preview{Tool: call.Tool, Because: verdict.Because, Request: j.shown(ctx, call)}
	if allowed, err := g.wouldBeAllowed(ctx, j, call, verdict); err != nil {
		return nil, err
	} else if allowed {
		preview.Because = ""
	}
	if j.secretsInSettings() != nil && !caller.Can(api.ScopeApprove) {
		preview.Request = withheld(preview.Request)
	}
	if verdict.Blocked {
		preview.Problem = blocked(requester, call.Tool).Error()
	} else if err := j.checkSecrets(ctx, call); err != nil {
		preview.Problem = err.Error()
	}
	return preview, nil
}

// Call sends a call or, if it waits, holds it. One that is refused is journalled too.
func (g *Gate) Call(ctx context.Context, caller api.Caller, asked api.NewCall) (*api.Call, error) {
	j, err := g.newJob(ctx, caller, asked.Tool, caller.Person)
	if asked.ToolVersion != "" && (api.IsUnknownTool(err) || err == nil && j.tool.Version != asked.ToolVersion) {
		return nil, api.Errorf(api.ToolChanged, "nothing was sent, because the tool has changed or gone; read it again")
	}
	if err != nil {
		return nil, g.noteIfNotOffered(ctx, caller, asked, err)
	}
	g.maskForAuthor(j)
	j.liftIntent(&asked)
	row := &store.Call{Team: caller.Team, Connection: j.connection, Call: api.Call{
		ID: store.NewID(), Tool: j.tool.ID, Caller: caller.Person, Run: caller.Run, CreatedAt: g.now(),
	}}
	row.ToolDigest = j.ready.digest
	row.Condition = j.tool.Approval.Condition()
	private := j.journal(row, j.tool.Tool, asked.Inputs)
	row.Intent = shortenText(private.text(j.text(asked.Intent)))

	call, verdict, err := g.admit(ctx, j, row, asked)
	if err != nil {
		return nil, g.refuse(ctx, row, private, err)
	}
	if row.Digest, err = g.Vault.Fingerprint(call.Digest); err != nil {
		return nil, err
	}
	row.AskedDigest = row.Digest
	row.Private = row.Private || j.secretsInSettings() != nil

	if err := g.admitToSession(ctx, j, row, verdict.Because == "" && j.tool.ReadOnly); err != nil {
		return nil, g.refuse(ctx, row, private, err)
	}
	j.watch = asked.Watch
	if verdict.Because != "" {
		if sent, err := g.sendIfAllowed(ctx, j, row, call, verdict, private); sent != nil || err != nil {
			return sent, err
		}
		id, err := g.hold(ctx, j, row, call, verdict)
		if err != nil {
			return nil, g.refuse(ctx, row, private, err)
		}
		return g.Await(ctx, caller, id, 0)
	}
	release, err := g.startSending(ctx, caller)
	if err != nil {
		return nil, g.refuse(ctx, row, private, err)
	}
	defer release()
	if err := g.begin(ctx, j, row, call); err != nil {
		return nil, err
	}
	return g.send(ctx, j, row, call, private)
}

// admit checks a new call, and says whether it waits.
func (g *Gate) admit(
	ctx context.Context, j *job, row *store.Call, asked api.NewCall,
) (*integration.Call, approvaldefaults.Verdict, error) {
	verdict, err := Verdict(ctx, g.Store, row.Team, j.tool, row.Caller)
	switch {
	case err != nil:
	case verdict.Blocked:
		err = blocked(row.Caller, row.Tool)
	case len(asked.Intent) > longestSentence:
		err = api.Errorf(api.InvalidInput, "the intent is a sentence or two, of at most %d bytes", longestSentence)
	case len(asked.Watch) > api.LongestWatch:
		err = api.Errorf(api.BadRequest, "watch is a key of at most %d bytes", api.LongestWatch)
	case verdict.Because != "" && row.Size > largeDetail && !j.tool.Approval.Conditional():
		err = g.checkRoom(ctx, g.Store, j.caller, row) // this spares checking inputs that cannot be held
	}
	if err != nil {
		return nil, verdict, err
	}
	call, err := g.prepare(ctx, j, asked.Inputs)
	metCondition := err == nil && call.Because == "" && j.tool.Approval.Conditional()
	if asked.NeedsIntent && !metCondition && strings.TrimSpace(asked.Intent) == "" {
		err = withMissingIntent(err)
	}
	switch {
	case err != nil:
		return nil, verdict, err
	case row.Run != "" && api.HoldsToken(call.Inputs):
		return nil, verdict, api.Errorf(api.InvalidInput,
			"an input holds a Spotlight token, which a run never sends to an API")
	}
	verdict = withOwnReason(verdict, call)
	if err := g.checkOverlaps(ctx, j, call, verdict); err != nil {
		return nil, verdict, err
	}
	return call, verdict, j.checkSecrets(ctx, call)
}

// withMissingIntent adds the lack of an intent to whatever else is wrong with a call's inputs.
func withMissingIntent(err error) error {
	missing := toolspec.MissingIntent()
	problem := api.Errorf(api.InvalidInput, "%s", missing)
	if api.CodeOf(err) == api.InvalidInput {
		problem = api.AsProblem(err)
		problem.Detail += "; " + missing.String()
	} else if err != nil {
		return err
	}
	problem.Inputs = append(problem.Inputs, missing)
	return problem
}

// refuse journals a call that is neither sent nor held, and returns the refusal.
// An error without a code is a failure of the workspace, and is only returned.
func (g *Gate) refuse(ctx context.Context, row *store.Call, private mask, refusal error) error {
	if api.CodeOf(refusal) == "" {
		return refusal
	}
	row.State = api.Failed
	row.Decision = api.Refused
	row.Problem = shortenText(private.text(refusal.Error()))
	row.ProblemCode = api.CodeOf(refusal)
	row.EndedAt = row.CreatedAt
	if err := g.Store.Record(ctx, row, nil); err != nil {
		return err
	}
	return refusal
}

// hold stores a call that waits, and returns its id, or that of the same call if that waits already.
func (g *Gate) hold(
	ctx context.Context, j *job, asked *store.Call, call *integration.Call, verdict approvaldefaults.Verdict,
) (string, error) {
	row := *asked // if there is no room, the journal has it as it was asked
	row.State = api.Waiting
	row.Because = shortenText(verdict.Because)
	assignDecider(&row, verdict)
	detail := j.detail(ctx, call)
	id := row.ID
	err := g.Store.Atomically(ctx, row.Team, func(tx *store.Store) error {
		same, err := tx.SameWaitingCall(ctx, &row)
		if errors.Is(err, store.ErrNotFound) {
			return g.addWaiting(ctx, tx, j.caller, &row, detail)
		} else if err == nil {
			id = same.ID
		}
		return err
	})
	return id, err
}

func (g *Gate) addWaiting(
	ctx context.Context, tx *store.Store, caller api.Caller, row *store.Call, detail store.Detail,
) error {
	if err := g.checkRoom(ctx, tx, caller, row); err != nil {
		return err
	}
	if err := tx.AddCall(ctx, row); err != nil {
		return err
	}
	if err := tx.PutDetail(ctx, row, detail); err != nil {
		return err
	}
	return announceStored(ctx, tx, row, api.ToolWaiting, row.CreatedAt)
}

// begin commits a call that needs no approval as being sent.
func (g *Gate) begin(ctx context.Context, j *job, row *store.Call, call *integration.Call) error {
	row.State = api.Sending
	row.Decision = api.Allowed
	row.OnlyReads = j.tool.ReadOnly
	row.LeaseUntil = g.now().Add(lease.Term)
	announce := func(ctx context.Context, tx *store.Store) error {
		return j.hooks.announce(ctx, tx, row, api.ToolUsing, row.CreatedAt)
	}
	switch {
	case row.OnlyReads && j.hooks.want(api.ToolUsing):
		return g.Store.Record(ctx, row, announce)
	case row.OnlyReads:
		return g.Store.Record(ctx, row, nil)
	}
	detail := j.detail(ctx, call)
	return g.Store.Atomically(ctx, row.Team, func(tx *store.Store) error {
		if err := tx.AddCall(ctx, row); err != nil {
			return err
		}
		if err := announce(ctx, tx); err != nil {
			return err
		}
		return tx.PutDetail(ctx, row, detail)
	})
}

// detail also keeps the inputs as given if they spell a secret, since that is how they must be sent.
func (j *job) detail(ctx context.Context, call *integration.Call) store.Detail {
	d := store.Detail{Request: j.shown(ctx, call), Inputs: j.json(call.Inputs)}
	if !slices.Equal(d.Inputs, call.Inputs) {
		d.Given = call.Inputs
	}
	return d
}
