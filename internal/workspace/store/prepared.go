package store

import (
	"context"
	"database/sql"
	"sync"
)

// KeepWarm suits the store to a process that serves many requests: it keeps
// connections open and statements parsed. Call it before the store is shared.
func (s *Store) KeepWarm() {
	if s.postgres {
		return // Its driver does both already.
	}
	s.db.SetMaxIdleConns(maxConnections)
	s.db.SetMaxOpenConns(maxConnections)
	s.q = prepared{DB: s.db, statements: &sync.Map{}}
}

// within returns the querier for a transaction, which shares the store's parsed statements if it keeps any.
func (s *Store) within(tx *sql.Tx) querier {
	if p, ok := s.q.(prepared); ok {
		p.tx = tx
		return p
	}
	return tx
}

// prepared is a querier that parses each statement once for each connection.
type prepared struct {
	*sql.DB
	// tx is nil outside a transaction.
	tx         *sql.Tx
	statements *sync.Map
}

func (p prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	kept, ok := p.statements.Load(query)
	if !ok {
		stmt, err := p.DB.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		kept, ok = p.statements.LoadOrStore(query, stmt)
		if ok {
			_ = stmt.Close() // Another goroutine was first, so this one never ran.
		}
	}
	if p.tx != nil {
		return p.tx.StmtContext(ctx, kept.(*sql.Stmt)), nil
	}
	return kept.(*sql.Stmt), nil
}

func (p prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args...)
}

// QueryContext does not watch ctx, which would cost two goroutines for each brief query.
func (p prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(context.WithoutCancel(ctx), args...)
}

func (p prepared) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	if p.tx != nil {
		return p.tx.PrepareContext(ctx, query)
	}
	return p.DB.PrepareContext(ctx, query)
}
