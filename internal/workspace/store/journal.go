package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A selection is a condition on calls, with its arguments. The first is the team.
type selection struct {
	where string
	args  []any
}

// and adds a condition, in which %s stands for arg, if it is given.
func (q selection) and(given bool, condition string, arg any) selection {
	if !given {
		return q
	}
	return selection{q.where + " AND " + fmt.Sprintf(condition, "$"+strconv.Itoa(len(q.args)+1)), append(slices.Clip(q.args), arg)}
}

func (s *Store) newest(ctx context.Context, q selection, limit int) ([]Call, error) {
	if q.where += ` ORDER BY created_at DESC, id DESC`; limit > 0 {
		q.where, q.args = q.where+" LIMIT $"+strconv.Itoa(len(q.args)+1), append(slices.Clip(q.args), limit)
	}
	return s.calls(ctx, q.where, q.args...)
}

const toolMatches = `(tool LIKE %[1]s ESCAPE '\' OR tool LIKE %[1]s || '.%%' ESCAPE '\' OR tool LIKE '%%.' || %[1]s ESCAPE '\')`

// Calls lists those that the filter picks, the newest first.
//
// SQLite has no statistics to choose an index by, so the query lets it use only that of the narrowest
// filter. A partial index is used only if its condition is spelled out, and || ” keeps a column from any.
func (s *Store) Calls(ctx context.Context, team string, f api.Filter) ([]Call, error) {
	var narrowest string
	switch {
	case f.State == api.Sending: // their index is not in order, but they are few
		narrowest = `id IN (SELECT id FROM calls WHERE team = $1 AND state = 'sending' AND lease_until >= 0)`
	case f.State == api.Waiting:
		narrowest = `team = $1 AND state = 'waiting'`
	case f.Run != "":
		narrowest = `team = $1 AND run <> ''`
	case f.State != "" && f.State != api.Done:
		narrowest = `team = $1 AND state <> 'done' AND state <> 'sending' AND state <> 'waiting'`
	case f.Decision != "" && f.Decision != api.Allowed:
		narrowest = `team = $1 AND decision <> 'allowed'`
	}
	byCaller := `caller = %s`
	if narrowest != "" || f.Tool != "" {
		byCaller = `caller || '' = %s`
	}
	q := selection{cmp.Or(narrowest, `team = $1`), []any{team}}.
		and(f.State != "" && f.State != api.Waiting && f.State != api.Sending, `state = %s`, string(f.State)).
		and(f.Decision != "", `decision = %s`, string(f.Decision)).
		and(f.Caller != "", byCaller, f.Caller).
		and(f.For != "", `put_to IN ('', %s)`, f.For).
		and(f.Run != "", `run = %s`, f.Run).
		and(f.Before != "", `(created_at, id) < (SELECT created_at, id FROM calls WHERE `+ofTeam+` = $1 AND id = %s)`, f.Before)
	pattern := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`).Replace(strings.ToLower(f.Tool))
	if f.Tool != "" && narrowest == "" && f.Limit > 0 {
		return s.callsTo(ctx, q, pattern, f)
	}
	return s.newest(ctx, q.since(f.Since).and(f.Tool != "", toolMatches, pattern), f.Limit)
}

func (q selection) since(t time.Time) selection {
	return q.and(!t.IsZero(), `created_at >= %s`, micros{&t})
}

// latelyCalled is how many of the newest calls are looked through for a pattern, before each tool's are sought.
const latelyCalled = 2000

// callsTo lists the newest calls to the tools that match a pattern, which no index can answer.
// Its cost grows with the number of tools that were ever called, and not with the journal.
func (s *Store) callsTo(ctx context.Context, q selection, pattern string, f api.Filter) ([]Call, error) {
	team := selection{`team = $1`, q.args[:1:1]}
	page := team.and(f.Before != "", `created_at <= (SELECT created_at FROM calls WHERE `+ofTeam+` = $1 AND id = %s)`, f.Before).since(f.Since)
	lately, err := one(ctx, s, func(t *time.Time) []any { return []any{micros{t}} },
		`SELECT created_at FROM calls WHERE `+page.where+` ORDER BY created_at DESC LIMIT 1 OFFSET `+strconv.Itoa(latelyCalled), page.args...)
	whole := errors.Is(err, ErrNotFound)
	if whole {
		lately = &f.Since
	} else if err != nil {
		return nil, err
	}
	found, err := s.newest(ctx, q.since(*lately).and(true, toolMatches, pattern), f.Limit)
	if err != nil || whole || len(found) == f.Limit {
		return found, err
	}

	tools, err := all(ctx, s, itself[string], `
		WITH RECURSIVE called (tool) AS (
			SELECT MIN(tool) FROM calls WHERE team = $1
			UNION ALL SELECT (SELECT MIN(tool) FROM calls WHERE team = $1 AND tool > called.tool) FROM called WHERE called.tool IS NOT NULL)
		SELECT tool FROM called WHERE `+fmt.Sprintf(toolMatches, "$2"), q.args[0], pattern)
	q = q.and(true, `created_at < %s`, micros{lately})
	for i := 0; i < len(tools) && err == nil; i++ {
		var more []Call
		more, err = s.newest(ctx, q.since(f.Since).and(true, `tool = %s`, tools[i]), f.Limit)
		found = append(found, more...)
		slices.SortFunc(found, func(a, b Call) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), strings.Compare(b.ID, a.ID)) })
		if len(found) >= f.Limit {
			found, f.Since = found[:f.Limit], found[f.Limit-1].CreatedAt // nothing older can now be among them
		}
	}
	return found, err
}

// Repeats finds, for each of some digests, the last call that was approved after a time and
// has it. An edited one also stands for what was asked, which an agent is apt to ask again.
func (s *Store) Repeats(ctx context.Context, team string, digests []string, since time.Time) (map[string]*api.Repeat, error) {
	type sent struct {
		digest string
		api.Repeat
	}
	rows, err := among(ctx, s, func(r *sent) []any { return []any{&r.digest, &r.ID, (*string)(&r.State), micros{&r.SentAt}} }, `
		SELECT digest, id, state, decided_at FROM calls
		WHERE team = $1 AND decision IN ('approved', 'edited') AND decided_at > $2 AND digest IN (%[1]s)
		UNION ALL SELECT asked_digest, id, state, decided_at FROM calls
		WHERE team = $1 AND decision = 'edited' AND decided_at > $2 AND asked_digest IN (%[1]s)`, digests, team, micros{&since})
	repeats := map[string]*api.Repeat{}
	for _, r := range rows {
		if last := repeats[r.digest]; last == nil || !r.SentAt.Before(last.SentAt) {
			repeats[r.digest] = &r.Repeat
		}
	}
	return repeats, err
}
