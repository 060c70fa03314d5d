package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Judge combines the team's rule for a tool with the rules, for its integration, of the person whose account it uses.
// What they last chose under the tool's present name replaces what it inherited.
func Judge(t *toolspec.Tool, rules []store.Rule) approvaldefaults.Verdict {
	team := t.Approval.Reason()
	if i := slices.IndexFunc(rules, func(r store.Rule) bool { return r.Tool == t.Name }); i >= 0 {
		return approvaldefaults.Combine(team, true, rules[i].Rule)
	}
	return approvaldefaults.Combine(team, true, store.Covering(rules, t)...)
}

// Verdict says what becomes of a call that person, or a run of theirs, makes now.
func Verdict(
	ctx context.Context, db *store.Store, team string, t *store.Tool, person string,
) (approvaldefaults.Verdict, error) {
	if connectionOf(t, person) == "" {
		return Judge(t.Tool, nil), nil
	}
	rules, err := db.Rules(ctx, team, person, t.Set.Integration)
	return Judge(t.Tool, rules), err
}

// verdictOn is [Verdict] for a call that has been prepared.
func verdictOn(
	ctx context.Context, db *store.Store, team string, t *store.Tool, person string, call *integration.Call,
) (approvaldefaults.Verdict, error) {
	v, err := Verdict(ctx, db, team, t, person)
	return withOwnReason(v, call), err
}

// withOwnReason replaces the team's rule for a tool with what the library has decided of one call. Its inputs
// may make it wait though its tool does not, or meet the tool's condition. The person's rule stays.
func withOwnReason(v approvaldefaults.Verdict, call *integration.Call) approvaldefaults.Verdict {
	return approvaldefaults.Combine(call.Because, true, v.Rule())
}

func blocked(person, tool string) error {
	return api.Errorf(api.Blocked, "%s has blocked %s from acting with their account", person, tool)
}

// assignDecider puts a waiting call to the person whose approval it needs first, if there is one.
// One that no rule would hold any longer stays with whoever had it.
func assignDecider(row *store.Call, v approvaldefaults.Verdict) {
	if v.NeedsPerson && row.AgreedBy == "" {
		row.PutTo = row.Connection
	} else if v.NeedsTeam {
		row.PutTo = ""
	}
}

// checkFullToken refuses a token that has fewer scopes than its person needs to decide, such as one for a script.
func checkFullToken(caller api.Caller) error {
	if caller.SpeaksForPerson() {
		return nil
	}
	return api.Errorf(api.Forbidden,
		"%s may approve, so this needs a token of theirs with the scope approve", caller.Person)
}

// mayDecide lets in those who approve for the team, and the person that a call is put to.
func mayDecide(caller api.Caller, row *store.Call) error {
	if row.Connection == caller.Person && (row.PutTo != "" || row.AgreedBy != "") {
		return checkFullToken(caller)
	} else if !caller.Can(api.ScopeApprove) {
		return api.Errorf(api.Forbidden, "only a person who may approve can decide this call")
	}
	return nil
}

// checkConsent checks an approval against the rules as they stand in tx, where the call is about to
// leave waiting. It reports whether the call now has every approval that it needs.
func checkConsent(
	ctx context.Context, tx *store.Store, caller api.Caller, j *job, approved *store.Call, call *integration.Call,
) (whole bool, err error) {
	if j.connection == "" {
		return true, nil
	}
	row, err := tx.Call(ctx, caller.Team, approved.ID)
	if err != nil {
		return false, err
	} else if row.State != api.Waiting {
		return false, decided(row)
	}
	v, err := verdictOn(ctx, tx, row.Team, j.tool, row.Connection, call)
	assignDecider(row, v)
	theirs := caller.Person == row.Connection
	forTeam := caller.Can(api.ScopeApprove) || !v.NeedsTeam
	switch {
	case err != nil:
		return false, err
	case v.Blocked:
		return false, blocked(row.Connection, row.Tool)
	case row.PutTo != "" && !theirs:
		return false, api.Errorf(api.Forbidden,
			"this call acts with the account of %s, who asked to be asked first; only they can approve it", row.PutTo)
	case approved.Decision == api.Edited && v.NeedsPerson && (!theirs || !forTeam):
		return false, api.Errorf(api.Forbidden,
			"this call needs the word of both %s and someone who approves for the team, so neither can change it",
			row.Connection)
	case forTeam:
		approved.PutTo = row.PutTo
		approved.AgreedBy = row.AgreedBy
		return true, nil
	}
	row.PutTo = ""
	row.AgreedBy = row.Connection
	_, err = tx.MoveCall(ctx, row, api.Waiting)
	return false, err
}

// SetRule stores the caller's own rule for a tool. Their calls that wait are held to it at once.
func (g *Gate) SetRule(
	ctx context.Context, caller api.Caller, id string, rule approvaldefaults.Rule,
) (*api.Rule, error) {
	if rule != approvaldefaults.Allow && rule != approvaldefaults.AskMeFirst && rule != approvaldefaults.Block {
		return nil, api.Errorf(api.BadRequest, "a rule is allow, ask or block, not %q", rule)
	}
	tool, err := g.Tool(ctx, caller, id)
	if err != nil {
		return nil, err
	} else if connectionOf(tool, caller.Person) == "" {
		return nil, api.Errorf(api.Unusable,
			"%s does not act with your own account, so only the team's rule applies to it", id)
	}
	if err := checkFullToken(caller); err != nil {
		return nil, err
	}
	stored := &api.Rule{Tool: tool.ID, Rule: rule, TeamWaits: tool.Approval != nil}
	return stored, g.Store.Atomically(ctx, caller.Team, func(tx *store.Store) error {
		if err := tx.PutRule(ctx, caller.Team, caller.Person, tool.Set.Integration, tool.Tool, rule); err != nil {
			return err
		}
		return g.reassignDeciders(ctx, tx, caller.Team, caller.Person)
	})
}

// reassignDeciders holds the calls that wait with a person's connection to the rules as they stand in tx.
func (g *Gate) reassignDeciders(ctx context.Context, tx *store.Store, team, person string) error {
	waiting, err := tx.WaitingWith(ctx, team, person)
	if err != nil {
		return err
	}
	verdicts := map[string]approvaldefaults.Verdict{}
	for _, row := range waiting {
		v, known := verdicts[row.Tool]
		if !known {
			tool, err := tx.Tool(ctx, team, row.Tool)
			if errors.Is(err, store.ErrNotFound) {
				continue // approving it finds it void
			} else if err == nil {
				v, err = Verdict(ctx, tx, team, tool, person)
			}
			if err != nil {
				return err
			}
			verdicts[row.Tool] = v
		}
		before := row.PutTo
		assignDecider(&row, v)
		if v.Blocked {
			err = g.void(ctx, tx, &row, person+" blocked its tool while it waited")
		} else if row.PutTo != before {
			_, err = tx.MoveCall(ctx, &row, api.Waiting)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
