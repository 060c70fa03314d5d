package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// changed runs a statement, and reports whether it changed a row. Outside a transaction it takes no team's lock.
func (s *Store) changed(ctx context.Context, query string, args ...any) (bool, error) {
	if s.tx == nil && !s.postgres {
		return s.changedInTeam(ctx, noTeam, query, args...)
	}
	result, err := s.q.ExecContext(ctx, query, withValidText(args)...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// changedInTeam is changed under a team's lock. It is for rows that the team's transactions read and then write.
func (s *Store) changedInTeam(ctx context.Context, team, query string, args ...any) (changed bool, err error) {
	err = s.Atomically(ctx, team, func(tx *Store) error {
		changed, err = tx.changed(ctx, query, args...)
		return err
	})
	return changed && err == nil, err
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.changed(ctx, query, args...)
	return err
}

// queryAll scans each row of a query into the places that fields gives.
func queryAll[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	if !s.postgres {
		ctx = context.WithoutCancel(ctx) // To watch it would cost two goroutines for each brief query.
	}
	rows, err := s.q.QueryContext(ctx, query, withValidText(args)...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err reports what matters.
	var found []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// queryOne returns the first row of a query, or [ErrNotFound].
func queryOne[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) (*T, error) {
	found, err := queryAll(ctx, s, fields, query, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return &found[0], nil
}

// valuesPerQuery is how many values queryIn asks for at a time. It is fixed so that one parsed statement serves
// a list of any length.
const valuesPerQuery = 16

// queryIn is queryAll for a query in which %[1]s stands for a list of values.
func queryIn[T any](
	ctx context.Context, s *Store, fields func(*T) []any, query string, values []string, args ...any,
) ([]T, error) {
	placeholders := make([]string, valuesPerQuery)
	for i := range placeholders {
		placeholders[i] = "$" + strconv.Itoa(len(args)+i+1)
	}
	query = fmt.Sprintf(query, strings.Join(placeholders, ", "))

	var found []T
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	for chunk := range slices.Chunk(distinct, valuesPerQuery) {
		chunkArgs := slices.Clone(args)
		for i := range valuesPerQuery {
			// A short chunk is padded with its last value.
			chunkArgs = append(chunkArgs, chunk[min(i, len(chunk)-1)])
		}
		rows, err := queryAll(ctx, s, fields, query, chunkArgs...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

// oneColumn is the fields function of a query that has a single column.
func oneColumn[T any](value *T) []any { return []any{value} }

// queryStrings returns the single text column of each row.
func (s *Store) queryStrings(ctx context.Context, query string, args ...any) ([]string, error) {
	return queryAll(ctx, s, oneColumn[string], query, args...)
}

// exists reports whether a query with a single text column has a row.
func (s *Store) exists(ctx context.Context, query string, args ...any) (bool, error) {
	found, err := s.queryStrings(ctx, query, args...)
	return len(found) > 0, err
}
