package store

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
)

// putCalls returns one statement that stores rows of callColumns, each a new call or the outcome of one that is there.
func (d *database) putCalls(rows [][]any, lasts durability) (statement string, args []any, err error) {
	var source string
	if d.postgres {
		source, args, err = asArrays(rows)
	} else {
		// These parameters have no numbers, since SQLite searches a list for each that has one.
		row := "(?" + strings.Repeat(",?", len(rows[0])-1) + ")"
		source = "VALUES " + row + strings.Repeat(","+row, len(rows)-1)
		args = slices.Concat(rows...)
	}
	if lasts == outlivesProcess {
		// As a subquery, it is evaluated once, and not for each row.
		source += d.onPostgres(`WHERE (SELECT set_config('synchronous_commit', 'off', TRUE)) = 'off'`)
	}
	return `INSERT INTO calls (` + callColumns + `) ` + source + ` ON CONFLICT (id) DO UPDATE SET
		state = excluded.state, status = excluded.status, ended_at = excluded.ended_at, sealed = excluded.sealed`,
		args, err
}

// asArrays returns a query that gives the rows from an array of each column. It is the same for any
// number of rows, so PostgreSQL plans it once.
func asArrays(rows [][]any) (query string, arrays []any, err error) {
	parameters := make([]string, len(rows[0]))
	arrays = make([]any, len(rows[0]))
	for column := range rows[0] {
		values := make([]any, len(rows))
		for i, row := range rows {
			if values[i], err = driver.DefaultParameterConverter.ConvertValue(row[column]); err != nil {
				return "", nil, err
			}
		}
		var kind string
		switch values[0].(type) {
		case string:
			kind, arrays[column] = "TEXT", arrayOf[string](values)
		case int64:
			kind, arrays[column] = "BIGINT", arrayOf[int64](values)
		case bool:
			kind, arrays[column] = "BOOLEAN", arrayOf[bool](values)
		case []byte:
			kind, arrays[column] = "BYTEA", arrayOf[[]byte](values)
		default:
			return "", nil, fmt.Errorf("a column cannot hold a %T", values[0])
		}
		parameters[column] = fmt.Sprintf("unnest($%d::%s[])", column+1, kind)
	}
	// In a FROM clause, each array would first be copied into a table of its own.
	return `SELECT ` + strings.Join(parameters, ", "), arrays, nil
}

// arrayOf takes values that are all of the type T.
func arrayOf[T any](values []any) []T {
	array := make([]T, len(values))
	for i, value := range values {
		array[i], _ = value.(T)
	}
	return array
}
