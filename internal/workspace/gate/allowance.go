package gate

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/lease"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An allowance gives the team's word in advance, for one run's calls of one tool. It gives nothing else: a call that
// anything more would hold, or that a person may want to see again, waits as usual.

// checkAllowable refuses to allow a waiting call's tool for its run, unless that is the caller's to give.
func checkAllowable(caller api.Caller, row *store.Call) error {
	switch {
	case !caller.Can(api.ScopeApprove):
		return api.Errorf(api.Forbidden, "only a person who may approve for the team can allow a tool for a run")
	case row.IsAsk():
		return api.Errorf(api.BadRequest, "a request for permission is approved once; its profile has the lasting rules")
	case row.Run == "":
		return api.Errorf(api.BadRequest, "no run made the call %s, so it can only be approved by itself", row.ID)
	}
	return nil
}

// allow stores the allowance that comes with an approval, in the transaction that takes the call out of waiting.
func (g *Gate) allow(ctx context.Context, tx *store.Store, j *job, row *store.Call, call *integration.Call) error {
	if j.tool.Approval == nil {
		return api.Errorf(api.BadRequest,
			"the team lets %s run without asking already; this call waits for a reason of its own", row.Tool)
	}
	live, err := tx.TokenIsLive(ctx, row.Run, g.now()) // A run has the id of its token.
	if err != nil {
		return err
	} else if !live {
		return api.Errorf(api.BadRequest, "the run %s has ended, so this call can only be approved by itself", row.Run)
	}
	terms, err := termsOf(ctx, tx, row.Team, j.tool)
	if err != nil {
		return err
	}
	return tx.PutAllowance(ctx, &store.Allowance{
		Allowance: api.Allowance{Tool: row.Tool, By: j.caller.Person, At: row.DecidedAt},
		Run:       row.Run,
		Token:     j.caller.Token,
		Terms:     store.AllowanceTerms{Tool: terms, URL: call.Request.URL},
	})
}

func termsOf(ctx context.Context, db *store.Store, team string, tool *store.Tool) (store.ToolTerms, error) {
	all, err := db.OverlapsIfFreed(ctx, team, tool.Set.Integration)
	overlaps, known := all[tool.Name]
	return store.ToolTerms{
		Digest:        tool.Set.Digest(tool.Untitled()),
		Rule:          tool.Approval.Reason() + tool.Approval.Condition(),
		Personal:      connectionOf(tool, api.Me) != "",
		Overlaps:      overlaps,
		OverlapsKnown: known,
	}, err
}

// EndStaleAllowances ends the allowances for those of an integration's tools that have changed or gone,
// so that none comes back with its tool. tx is the transaction that changed the tools.
func (g *Gate) EndStaleAllowances(ctx context.Context, tx *store.Store, team, integration string) error {
	allowances, err := tx.AllowancesFor(ctx, team, integration)
	if err != nil {
		return err
	}
	current := map[string]store.ToolTerms{} // by tool, and zero for one that is gone
	for i, a := range allowances {
		terms, known := current[a.Tool]
		if !known {
			tool, err := tx.Tool(ctx, team, a.Tool)
			if err == nil {
				terms, err = termsOf(ctx, tx, team, tool)
			}
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			current[a.Tool] = terms
		}
		if api.SameJSON(terms, a.Terms.Tool) {
			continue
		}
		if err := tx.RemoveAllowance(ctx, &allowances[i]); err != nil {
			return err
		}
	}
	return nil
}

// allowanceFor returns the allowance under which a call that would wait may be sent, or nil.
func (g *Gate) allowanceFor(
	ctx context.Context, j *job, call *integration.Call, verdict approvaldefaults.Verdict,
) (*store.Allowance, error) {
	if j.caller.Run == "" || verdict.Because == "" || verdict.NeedsPerson {
		return nil, nil
	}
	found, err := g.Store.Allowances(ctx, j.caller.Team, j.caller.Run, j.tool.ID, g.now())
	if len(found) == 0 || !j.staysWithin(ctx, found[0].Terms, call) {
		return nil, err
	}
	return &found[0], nil
}

// staysWithin reports whether a call is only what was allowed: a call of the same tool with the same account,
// which reaches no other operation and has no reason of its own to wait.
func (j *job) staysWithin(ctx context.Context, terms store.AllowanceTerms, call *integration.Call) bool {
	if terms.Tool.Digest != j.ready.digest || terms.Tool.Personal != (j.connection != "") {
		return false
	}
	if !terms.Tool.OverlapsKnown && call.Request.URL != terms.URL {
		return false
	}
	freed := *j.tool.Tool
	freed.Approval = nil
	freed.Overlaps = terms.Tool.Overlaps
	set := *j.tool.Set
	set.Tools = []toolspec.Tool{freed}
	unasked, err := integration.PrepareContext(ctx, &set, freed.Name, call.Inputs)
	return err == nil && unasked.Because == "" && len(unasked.Overlaps) == 0
}

// needsLook reports whether a person must see a call although its tool is allowed: it repeats one
// that was sent on a person's word, or one of its run's that still waits or was dismissed.
func (g *Gate) needsLook(ctx context.Context, db *store.Store, row *store.Call) (bool, error) {
	repeats, err := db.Repeats(ctx, row.Team, []string{row.Digest}, g.now().Add(-repeatWindow))
	if err != nil || len(repeats) > 0 {
		return true, err
	}
	return db.RunWasAsked(ctx, row)
}

// wouldBeAllowed reports whether a call that would wait would be sent under an allowance.
func (g *Gate) wouldBeAllowed(
	ctx context.Context, j *job, call *integration.Call, verdict approvaldefaults.Verdict,
) (bool, error) {
	allowance, err := g.allowanceFor(ctx, j, call, verdict)
	if allowance == nil {
		return false, err
	}
	row := &store.Call{Team: j.caller.Team, Call: api.Call{Run: j.caller.Run}}
	if row.Digest, err = g.Vault.Fingerprint(call.Digest); err != nil {
		return false, err
	}
	waits, err := g.needsLook(ctx, g.Store, row)
	return !waits, err
}

// sendIfAllowed sends a call that would wait, if its run has an allowance for it. Otherwise it returns nil.
func (g *Gate) sendIfAllowed(
	ctx context.Context, j *job, asked *store.Call, call *integration.Call, verdict approvaldefaults.Verdict, private mask,
) (*api.Call, error) {
	allowance, err := g.allowanceFor(ctx, j, call, verdict)
	if allowance == nil {
		return nil, err
	}
	release, err := g.startSending(ctx, j.caller)
	if err != nil {
		return nil, g.refuse(ctx, asked, private, err)
	}
	defer release()

	row := *asked // if it waits after all, it is held as it was asked
	row.State = api.Sending
	row.Decision = api.AllowedForRun
	row.DecidedBy = allowance.By
	row.DecidedAt = g.now()
	row.LeaseUntil = g.now().Add(lease.Term)
	detail := j.detail(ctx, call)
	var waits bool
	// Transactions take turns, so of two calls that are the same, the second finds the first.
	err = g.Store.Atomically(ctx, row.Team, func(tx *store.Store) (err error) {
		if waits, err = g.needsLook(ctx, tx, &row); waits || err != nil {
			return err
		}
		if err := tx.AddCall(ctx, &row); err != nil {
			return err
		}
		if err := tx.PutDetail(ctx, &row, detail); err != nil {
			return err
		}
		return j.hooks.announce(ctx, tx, &row, api.ToolUsing, row.DecidedAt)
	})
	if waits || err != nil {
		return nil, err
	}
	j.opts.Approved = call.Digest
	return g.send(ctx, j, &row, call, private)
}
