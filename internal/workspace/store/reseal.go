package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Resealer takes values from one key to another.
type Resealer interface {
	// OldHeader is how each value starts that this release has sealed under the old key.
	OldHeader() []byte
	// Reseal returns a value under the new key, or nil for one that a lost key sealed.
	Reseal(sealed []byte, label ...string) ([]byte, error)
	// Refingerprint returns what a fingerprint under the old key is under the new one.
	Refingerprint(fingerprint string) string
	// SecretLabel returns the label of a team's secret.
	SecretLabel(team string, s *Secret) []string
}

// Resealed counts the values that [Store.Reseal] met.
type Resealed struct {
	// Values are under the new key. Unreadable ones are left as they were, under a key that is lost.
	Values, Unreadable int
}

// A batch of values is in memory together. It ends after this many rows, or bytes.
const (
	resealBatchRows  = 1000
	resealBatchBytes = 4 << 20
)

// retiredKey ends the name of each constraint by which PostgreSQL refuses a value under the last key.
const retiredKey = "_retired_key"

// Reseal puts every sealed value and every fingerprint under a new key. s is a transaction of all teams.
//
// On PostgreSQL, other servers may still have the old key, so the database is told to refuse what they seal.
// On SQLite, the caller must have the database to itself. See [Store.ExcludeOthers].
func (s *Store) Reseal(ctx context.Context, r Resealer, now time.Time) (count Resealed, err error) {
	if err := s.lockForReseal(ctx, now); err != nil {
		return count, err
	}
	if err := s.keepRevisions(ctx); err != nil {
		return count, err
	}
	for _, column := range sealedColumns() {
		if err := s.resealColumn(ctx, column, r, &count); err != nil {
			return count, fmt.Errorf("%s.%s: %w", column.table, column.name, err)
		}
	}
	if err := s.checkNoneStartsWith(ctx, r.OldHeader()); err != nil {
		return count, err
	}
	header := r.OldHeader()
	return count, s.alterSealedColumns(ctx, func(column string) string {
		return fmt.Sprintf(`ADD CONSTRAINT %s CHECK (substr(%s, 1, %d) <> decode('%x', 'hex')) NOT VALID`,
			column+retiredKey, column, len(header), header)
	})
}

// lockForReseal keeps PostgreSQL's other clients from the sealed tables. It refuses while one of them is about
// to store something that cannot be had again: a write's answer, or an account's new grant.
func (s *Store) lockForReseal(ctx context.Context, now time.Time) error {
	if !s.postgres {
		return nil
	}
	if err := s.lockEach(ctx, `SELECT id FROM teams`); err != nil {
		return err
	}
	dropConstraint := func(column string) string { return `DROP CONSTRAINT IF EXISTS ` + column + retiredKey }
	if err := s.alterSealedColumns(ctx, dropConstraint); err != nil {
		return err
	}
	busy, err := s.exists(ctx, `SELECT id FROM calls WHERE state = 'sending' AND NOT only_reads AND lease_until > $1
		UNION ALL SELECT id FROM connections WHERE renewing_until > $1`, micros{&now})
	if err != nil {
		return err
	}
	if busy {
		return errors.New("a server is sending a write or renewing an account; stop every server first")
	}
	// Each batch must be found by its keys. To scan the table for each would take quadratic time.
	return s.exec(ctx, `SELECT set_config('enable_seqscan', 'off', TRUE), set_config('enable_hashjoin', 'off', TRUE),
		set_config('enable_mergejoin', 'off', TRUE), set_config('jit', 'off', TRUE)`)
}

// alterSealedColumns alters the table of each sealed column, on PostgreSQL alone. That also locks the table.
func (s *Store) alterSealedColumns(ctx context.Context, action func(column string) string) error {
	if !s.postgres {
		return nil
	}
	for _, column := range sealedColumns() {
		if err := s.exec(ctx, `ALTER TABLE `+column.table+` `+action(column.name)); err != nil {
			return err
		}
	}
	return nil
}

// keepRevisions notes each secret's revision, so that Terraform does not take resealing for a new value.
func (s *Store) keepRevisions(ctx context.Context) error {
	secrets, err := s.EverySecret(ctx)
	for _, secret := range secrets {
		err := s.exec(ctx, `UPDATE secrets SET kept_revision = $3 WHERE team = $1 AND name = $2`,
			secret.Team, secret.Name, secret.Described().Revision)
		if err != nil {
			return err
		}
	}
	return err
}

// A sealedRow is one value of a [sealedColumn].
type sealedRow struct {
	key                 []any
	label, fingerprints []string
	sealed              []byte
}

func (s *Store) resealColumn(ctx context.Context, column sealedColumn, r Resealer, count *Resealed) error {
	var after []any
	for {
		batch, err := s.sealedBatch(ctx, column, after)
		if err != nil || len(batch) == 0 {
			return err
		}
		var updates [][]any
		for _, row := range batch {
			update, err := column.reseal(r, row)
			if err != nil {
				return fmt.Errorf("the row %v: %w", row.key, err)
			}
			if update != nil {
				updates = append(updates, update)
			}
		}
		count.Values += len(updates)
		count.Unreadable += len(batch) - len(updates)
		if err := s.putResealed(ctx, column, updates); err != nil {
			return err
		}
		after = batch[len(batch)-1].key
	}
}

// sealedBatch returns the rows that follow a key, or the first ones for nil.
func (s *Store) sealedBatch(ctx context.Context, column sealedColumn, after []any) ([]sealedRow, error) {
	key := strings.Join(column.key, ", ")
	// A column may also hold JSON, which starts with no control character.
	from := ` FROM ` + column.table + ` WHERE substr(` + column.name + `, 1, 1) BETWEEN $1 AND $2`
	args := append([]any{[]byte{1}, []byte{8}}, after...)
	if after != nil {
		from += ` AND (` + key + `) > (` + parameters(3, len(after)) + `)`
	}
	from += ` ORDER BY ` + key + ` LIMIT ` + parameters(len(args)+1, 1)

	sizes, err := queryAll(ctx, s, oneColumn[int], `SELECT length(`+column.name+`)`+from,
		append(args, resealBatchRows)...)
	if err != nil {
		return nil, err
	}
	var rows, size int
	for ; rows < len(sizes) && size < resealBatchBytes; rows++ {
		size += sizes[rows]
	}
	selected := slices.Concat(column.key, column.label, column.fingerprints, []string{column.name})
	return queryAll(ctx, s, column.fields, `SELECT `+strings.Join(selected, ", ")+from, append(args, rows)...)
}

// parameters returns a list of count parameters, of which the first has the number first.
func parameters(first, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprint("$", first+i)
	}
	return strings.Join(list, ", ")
}

func (c sealedColumn) fields(row *sealedRow) []any {
	row.key = make([]any, len(c.key))
	row.label = make([]string, len(c.label))
	row.fingerprints = make([]string, len(c.fingerprints))
	return slices.Concat(pointersTo(row.key), pointersTo(row.label), pointersTo(row.fingerprints), []any{&row.sealed})
}

func pointersTo[T any](values []T) []any {
	pointers := make([]any, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}

// reseal returns a row's new value, then its new fingerprints and then its key. It returns nil for an unreadable row.
func (c sealedColumn) reseal(r Resealer, row sealedRow) (update []any, err error) {
	label := append([]string{c.kind}, row.label...)
	if c.relabel != nil {
		if label, err = c.relabel(r, label); err != nil {
			return nil, err
		}
	}
	sealed, err := r.Reseal(row.sealed, label...)
	if sealed == nil {
		return nil, err
	}
	update = []any{sealed}
	for _, fingerprint := range row.fingerprints {
		update = append(update, r.Refingerprint(fingerprint))
	}
	return append(update, row.key...), nil
}

// putResealed stores what [sealedColumn.reseal] returned. PostgreSQL takes them all in one round trip.
func (s *Store) putResealed(ctx context.Context, column sealedColumn, updates [][]any) error {
	if len(updates) == 0 {
		return nil
	}
	changed := append([]string{column.name}, column.fingerprints...)
	var names, equations []string
	for i, name := range slices.Concat(changed, column.key) {
		names = append(names, "new_"+name)
		if s.postgres {
			equations = append(equations, name+" = new_"+name)
		} else {
			equations = append(equations, name+" = "+parameters(i+1, 1))
		}
	}
	set := `UPDATE ` + column.table + ` SET ` + strings.Join(equations[:len(changed)], ", ")
	where := ` WHERE ` + strings.Join(equations[len(changed):], " AND ")
	if s.postgres {
		source, arrays, err := asArrays(updates)
		if err != nil {
			return err
		}
		return s.exec(ctx, set+` FROM (`+source+`) batch (`+strings.Join(names, ", ")+`)`+where, arrays...)
	}
	// The transaction ends with ctx, so no row needs a goroutine to watch it.
	unwatched := context.WithoutCancel(ctx)
	for _, update := range updates {
		if err := s.exec(unwatched, set+where, update...); err != nil {
			return err
		}
	}
	return nil
}

// checkNoneStartsWith looks for a header in every column of bytes that the database has, listed as sealed or not.
func (s *Store) checkNoneStartsWith(ctx context.Context, header []byte) error {
	query := `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND c.type = 'BYTEA'`
	if s.postgres {
		query = `SELECT table_name, column_name FROM information_schema.columns
			WHERE table_schema = current_schema() AND data_type = 'bytea'`
	}
	type column struct{ table, name string }
	columns, err := queryAll(ctx, s, func(c *column) []any { return []any{&c.table, &c.name} }, query)
	for _, c := range columns {
		query := fmt.Sprintf(`SELECT '' FROM %s WHERE substr(%s, 1, %d) = $1 LIMIT 1`,
			pgx.Identifier{c.table}.Sanitize(), pgx.Identifier{c.name}.Sanitize(), len(header))
		left, err := s.exists(ctx, query, header)
		if err != nil {
			return err
		}
		if left {
			return fmt.Errorf("%s.%s holds a sealed value that this release cannot seal again", c.table, c.name)
		}
	}
	return err
}

// ClearOldValues writes the sealed tables anew, since both databases leave the bytes of an old row where they were.
func (s *Store) ClearOldValues(ctx context.Context) error { return s.rewrite(ctx, sealedTables()...) }

// rewrite leaves no trace of old rows in the files of some tables. PostgreSQL's statistics hold samples of them too.
func (s *Store) rewrite(ctx context.Context, tables ...string) error {
	statement := `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`
	if s.postgres {
		statement = `VACUUM (FULL, ANALYZE) ` + strings.Join(tables, ", ")
	}
	_, err := s.db.ExecContext(ctx, statement)
	return err
}

// ExcludeOthers keeps every other process from a SQLite database until s is closed, and refuses if one has it open.
// s then has a single connection. On PostgreSQL it does nothing.
func (s *Store) ExcludeOthers(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	s.db.SetMaxOpenConns(1)
	// Each connection to a database in WAL mode holds a shared lock on the file for as long as it is open.
	_, err := s.db.ExecContext(ctx,
		`PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT`)
	if errors.Is(Outage(err), errLocked) {
		return errors.New("another process has the workspace open; " +
			"stop the server, and any spotlight command that still runs, such as one that delivers hooks' events")
	}
	return err
}
