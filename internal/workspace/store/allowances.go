package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Allowance lets a run call a tool that would otherwise wait.
type Allowance struct {
	api.Allowance
	Run string
	// Token is the id of the one that allowed it. It is empty in the embedded workspace.
	Token string
	Terms AllowanceTerms
}

// AllowanceTerms is what an allowance was given for.
type AllowanceTerms struct {
	Tool ToolTerms `json:"tool"`
	// URL is that of the call which was approved with it.
	URL string `json:"url"`
}

// ToolTerms is what must stay the same of a tool for an allowance to hold.
type ToolTerms struct {
	Digest string `json:"digest"`
	// Rule is why and when the team has it wait.
	Rule string `json:"rule"`
	// Personal says that it acts with its caller's own account.
	Personal bool `json:"personal"`
	// Overlaps lists the other operations that it can reach, if OverlapsKnown.
	Overlaps      []toolspec.Overlap `json:"overlaps,omitempty"`
	OverlapsKnown bool               `json:"overlapsKnown"`
}

func allowanceLabel(a *Allowance) []string { return []string{"allowance", a.Run, a.Tool} }

// PutAllowance stores an allowance, in place of any for its run and tool.
func (s *Store) PutAllowance(ctx context.Context, a *Allowance) error {
	plain, err := api.Marshal(a.Terms)
	if err != nil {
		return err
	}
	sealed, err := s.sealer.AppendSealed(nil, plain, allowanceLabel(a)...)
	if err != nil {
		return err
	}
	return s.exec(ctx, `
		INSERT INTO allowances (run, tool, allowed_by, token, allowed_at, sealed) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (run, tool) DO UPDATE SET allowed_by = excluded.allowed_by, token = excluded.token,
			allowed_at = excluded.allowed_at, sealed = excluded.sealed`,
		a.Run, a.Tool, a.By, a.Token, micros{&a.At}, sealed)
}

// RemoveAllowance removes an allowance.
func (s *Store) RemoveAllowance(ctx context.Context, a *Allowance) error {
	return s.exec(ctx, `DELETE FROM allowances WHERE run = $1 AND tool = $2`, a.Run, a.Tool)
}

// allowanceStands holds, at the time $2, while the run is live and the person could still give the allowance.
const allowanceStands = `runs.ends_at > $2
	AND people.scopes LIKE '%approve%' AND (people.team = runs.team OR people.scopes LIKE '%admin%')
	AND (token = '' OR EXISTS (SELECT 1 FROM tokens WHERE tokens.id = token AND expires_at NOT BETWEEN 1 AND $2))`

// Allowances lists those of a run's allowances that stand, by tool. If tool is given, it lists only that one's.
func (s *Store) Allowances(ctx context.Context, team, run, tool string, now time.Time) ([]Allowance, error) {
	q := selection{where: `runs.team = $1 AND ` + allowanceStands, args: []any{team, micros{&now}}}
	return s.allowances(ctx, q.and(`run = %s`, run).andGiven(`tool = %s`, tool))
}

// AllowancesFor lists the allowances for an integration's tools, of each run that is live or could yet be renewed.
func (s *Store) AllowancesFor(ctx context.Context, team, integration string) ([]Allowance, error) {
	q := selection{where: `runs.team = $1 AND run IN (SELECT id FROM tokens)`, args: []any{team}}
	return s.allowances(ctx, q.and(`tool LIKE %s ESCAPE '\'`, likePattern(integration+".*")))
}

// allowances gives no terms for one that was sealed under a lost key, so that it allows nothing.
func (s *Store) allowances(ctx context.Context, q selection) ([]Allowance, error) {
	type row struct {
		Allowance
		sealed []byte
	}
	fields := func(r *row) []any { return []any{&r.Run, &r.Tool, &r.By, &r.Token, micros{&r.At}, &r.sealed} }
	rows, err := queryAll(ctx, s, fields, `
		SELECT run, tool, allowed_by, token, allowed_at, sealed
		FROM allowances JOIN runs ON runs.id = run JOIN people ON people.name = allowed_by WHERE `+q.where, q.args...)
	if err != nil {
		return nil, err
	}
	found := make([]Allowance, len(rows))
	for i, r := range rows {
		found[i] = r.Allowance
		if plain, err := s.sealer.AppendOpened(nil, r.sealed, allowanceLabel(&r.Allowance)...); err == nil {
			if err := api.Unmarshal(plain, &found[i].Terms); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(found, func(a, b Allowance) int { return strings.Compare(a.Tool, b.Tool) })
	return found, nil
}

// RunWasAsked reports whether a call's run has the same call waiting, or has had it dismissed.
func (s *Store) RunWasAsked(ctx context.Context, c *Call) (bool, error) {
	// Appending an empty string keeps SQLite from the index of all the run's calls.
	return s.exists(ctx, `
		SELECT id FROM calls WHERE team = $1 AND run = $2 AND digest = $3 AND state = 'waiting'
		UNION ALL SELECT id FROM calls
		WHERE team = $1 AND decision <> 'allowed' AND decision = 'dismissed' AND run || '' = $2 AND digest = $3
			AND created_at >= (SELECT started_at FROM runs WHERE id = $2)`, c.Team, c.Run, c.Digest)
}

func overlapsLabel(integration string) []string { return []string{"overlaps", integration} }

// PutOverlapsIfFreed keeps [toolspec.Set.OverlapsIfFreed] with an integration.
func (s *Store) PutOverlapsIfFreed(ctx context.Context, team, id string, overlaps map[string][]toolspec.Overlap) error {
	var sealed []byte
	if len(overlaps) > 0 {
		plain, err := api.Marshal(overlaps)
		if err != nil {
			return err
		}
		if sealed, err = s.sealer.AppendSealed(nil, plain, overlapsLabel(id)...); err != nil {
			return err
		}
	}
	return s.exec(ctx, `UPDATE integrations SET overlaps_if_freed = $1 WHERE team = $2 AND id = $3`, sealed, team, id)
}

// OverlapsIfFreed returns what [Store.PutOverlapsIfFreed] kept. It returns none if that cannot be opened.
func (s *Store) OverlapsIfFreed(ctx context.Context, team, id string) (map[string][]toolspec.Overlap, error) {
	const query = `SELECT overlaps_if_freed FROM integrations WHERE team = $1 AND id = $2`
	sealed, err := queryOne(ctx, s, oneColumn[[]byte], query, team, id)
	if err != nil {
		return nil, err
	}
	overlaps := map[string][]toolspec.Overlap{}
	if plain, openErr := s.sealer.AppendOpened(nil, *sealed, overlapsLabel(id)...); openErr == nil {
		err = api.Unmarshal(plain, &overlaps)
	}
	return overlaps, err
}
