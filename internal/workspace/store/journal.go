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

// A selection is a condition on calls, with its arguments. The first argument is the team.
type selection struct {
	where string
	args  []any
}

// with returns the selection followed by some SQL, in which %s stands for arg.
func (q selection) with(sql string, arg any) selection {
	placeholder := "$" + strconv.Itoa(len(q.args)+1)
	return selection{
		where: q.where + fmt.Sprintf(sql, placeholder),
		args:  append(slices.Clip(q.args), arg),
	}
}

// and adds a condition, in which %s stands for arg.
func (q selection) and(condition string, arg any) selection {
	return q.with(" AND "+condition, arg)
}

// andGiven adds a condition unless its argument is empty.
func (q selection) andGiven(condition, arg string) selection {
	if arg == "" {
		return q
	}
	return q.and(condition, arg)
}

// newest lists the selected calls, the newest first. A limit of zero is none.
func (s *Store) newest(ctx context.Context, q selection, limit int) ([]Call, error) {
	return s.ordered(ctx, q, `created_at DESC, id DESC`, limit)
}

func (s *Store) ordered(ctx context.Context, q selection, order string, limit int) ([]Call, error) {
	q.where += ` ORDER BY ` + order
	if limit > 0 {
		q = q.with(` LIMIT %s`, limit)
	}
	return s.calls(ctx, q.where, q.args...)
}

// toolMatches holds for a call whose tool's ID, integration or name matches a pattern.
const toolMatches = `(tool LIKE %[1]s ESCAPE '\'
	OR tool LIKE %[1]s || '.%%' ESCAPE '\'
	OR tool LIKE '%%.' || %[1]s ESCAPE '\')`

// likePattern turns a pattern of tools, in which * stands for anything, into one for LIKE.
func likePattern(pattern string) string {
	return strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`).Replace(strings.ToLower(pattern))
}

// Calls lists the calls that a filter picks.
//
// SQLite has no statistics to choose an index by, so the query lets it use only that of the narrowest
// filter. Appending an empty string to a column keeps SQLite from using an index for that column.
func (s *Store) Calls(ctx context.Context, team string, f api.Filter) ([]Call, error) {
	narrowest := narrowestIndex(f)
	byCaller := `caller = %s`
	if narrowest != "" || f.Tool != "" {
		byCaller = `caller || '' = %s`
	}
	q := selection{where: cmp.Or(narrowest, `team = $1`), args: []any{team}}
	if f.State != api.Waiting && f.State != api.Sending {
		q = q.andGiven(`state = %s`, string(f.State))
	}
	q = q.andGiven(`decision = %s`, string(f.Decision))
	q = q.andGiven(byCaller, f.Caller)
	q = q.andGiven(`put_to IN ('', %s)`, f.For)
	q = q.andGiven(`run = %s`, f.Run)
	q = q.andGiven(`(created_at, id) < (SELECT created_at, id FROM calls WHERE `+ofTeam+` = $1 AND id = %s)`, f.Before)
	q = q.andGiven(`(created_at, id) > (SELECT created_at, id FROM calls WHERE `+ofTeam+` = $1 AND id = %s)`, f.After)
	if f.Tool != "" && narrowest == "" && f.Limit > 0 && !f.Oldest {
		return s.callsTo(ctx, team, q, f)
	}
	q = q.since(f.Since).andGiven(toolMatches, likePattern(f.Tool))
	if f.Oldest {
		return s.ordered(ctx, q, `created_at, id`, f.Limit)
	}
	return s.newest(ctx, q, f.Limit)
}

// narrowestIndex spells out the condition of the smallest partial index that serves a filter, since SQLite
// uses such an index only then. It returns "" if none does.
func narrowestIndex(f api.Filter) string {
	switch {
	case f.State == api.Sending:
		// Their index is not in the order of time, but they are few.
		return `id IN (SELECT id FROM calls WHERE team = $1 AND state = 'sending' AND lease_until >= 0)`
	case f.State == api.Waiting:
		return `team = $1 AND state = 'waiting'`
	case f.Run != "":
		return `team = $1 AND run <> ''`
	case f.State != "" && f.State != api.Done:
		return `team = $1 AND state <> 'done' AND state <> 'sending' AND state <> 'waiting'`
	case f.Decision != "" && f.Decision != api.Allowed:
		return `team = $1 AND decision <> 'allowed'`
	}
	return ""
}

func (q selection) since(t time.Time) selection {
	if t.IsZero() {
		return q
	}
	return q.and(`created_at >= %s`, micros{&t})
}

// recentCalls is how many of the newest calls are searched for a pattern, before each tool's own index is.
const recentCalls = 2000

// callsTo lists the newest calls to the tools that match a pattern, which no index can answer.
// Its cost grows with the number of tools that were ever called, and not with the journal.
func (s *Store) callsTo(ctx context.Context, team string, q selection, f api.Filter) ([]Call, error) {
	pattern := likePattern(f.Tool)
	recentFrom, err := s.startOfRecent(ctx, team, f)
	if errors.Is(err, ErrNotFound) {
		return s.newest(ctx, q.since(f.Since).and(toolMatches, pattern), f.Limit)
	}
	if err != nil {
		return nil, err
	}
	found, err := s.newest(ctx, q.since(*recentFrom).and(toolMatches, pattern), f.Limit)
	if err != nil || len(found) == f.Limit {
		return found, err
	}

	tools, err := s.calledTools(ctx, team, pattern)
	if err != nil {
		return nil, err
	}
	older := q.and(`created_at < %s`, micros{recentFrom})
	for _, tool := range tools {
		more, err := s.newest(ctx, older.since(f.Since).and(`tool = %s`, tool), f.Limit)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
		slices.SortFunc(found, newestFirst)
		if len(found) >= f.Limit {
			found = found[:f.Limit]
			f.Since = found[f.Limit-1].CreatedAt // Nothing older can now be among them.
		}
	}
	return found, nil
}

func newestFirst(a, b Call) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), strings.Compare(b.ID, a.ID))
}

// startOfRecent returns when the newest recentCalls calls within a filter's times begin. It returns
// [ErrNotFound] if there are no more than that.
func (s *Store) startOfRecent(ctx context.Context, team string, f api.Filter) (*time.Time, error) {
	q := selection{where: `team = $1`, args: []any{team}}
	q = q.andGiven(`created_at <= (SELECT created_at FROM calls WHERE `+ofTeam+` = $1 AND id = %s)`, f.Before)
	q = q.since(f.Since)
	fields := func(t *time.Time) []any { return []any{micros{t}} }
	return queryOne(ctx, s, fields, `SELECT created_at FROM calls WHERE `+q.where+`
		ORDER BY created_at DESC LIMIT 1 OFFSET `+strconv.Itoa(recentCalls), q.args...)
}

// calledTools lists the tools that were ever called and that match a pattern for LIKE. It skips through the
// index from one tool to the next, where DISTINCT would read every call.
func (s *Store) calledTools(ctx context.Context, team, pattern string) ([]string, error) {
	return s.queryStrings(ctx, `
		WITH RECURSIVE called (tool) AS (
			SELECT MIN(tool) FROM calls WHERE team = $1
			UNION ALL SELECT (SELECT MIN(tool) FROM calls WHERE team = $1 AND tool > called.tool)
			FROM called WHERE called.tool IS NOT NULL)
		SELECT tool FROM called WHERE `+fmt.Sprintf(toolMatches, "$2"), team, pattern)
}

// Repeats finds, for each of some digests, the last call that has it and was approved, or allowed for its run,
// after a time. An edited one also stands for what was asked, which an agent is apt to ask again.
func (s *Store) Repeats(
	ctx context.Context, team string, digests []string, since time.Time,
) (map[string]*api.Repeat, error) {
	type sent struct {
		digest string
		api.Repeat
	}
	fields := func(r *sent) []any { return []any{&r.digest, &r.ID, (*string)(&r.State), micros{&r.SentAt}} }
	rows, err := queryIn(ctx, s, fields, `
		SELECT digest, id, state, decided_at FROM calls
		WHERE team = $1 AND decision IN ('approved', 'edited', 'allowed-for-run') AND decided_at > $2 AND digest IN (%[1]s)
		UNION ALL SELECT asked_digest, id, state, decided_at FROM calls
		WHERE team = $1 AND decision = 'edited' AND decided_at > $2 AND asked_digest IN (%[1]s)
		UNION ALL SELECT digest, id, state, ended_at FROM calls
		WHERE team = $1 AND state = 'unknown' AND decision = '' AND ended_at > $2 AND digest IN (%[1]s)`,
		digests, team, micros{&since})
	repeats := map[string]*api.Repeat{}
	for _, r := range rows {
		last := repeats[r.digest]
		if last == nil || !r.SentAt.Before(last.SentAt) {
			repeats[r.digest] = &r.Repeat
		}
	}
	return repeats, err
}
