package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
)

// A cachingConnector makes connections to SQLite that parse each statement once. Parsing takes several times
// as long as running, and the driver keeps nothing. PostgreSQL's driver does this by itself.
type cachingConnector struct{ driver.Connector }

// sqliteConn is what database/sql uses of the driver's connection.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	whole, ok := conn.(sqliteConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("SQLite's driver gave a connection of the type %T", conn), conn.Close())
	}
	return &cachingConn{sqliteConn: whole, statements: map[string]sqliteStatement{}}, nil
}

// A cachingConn keeps every statement, since the store has a fixed number. None is ever used twice at once,
// because database/sql gives a connection to one user, and queryAll reads all its rows before it returns.
type cachingConn struct {
	sqliteConn
	statements map[string]sqliteStatement
}

func (c *cachingConn) statement(ctx context.Context, query string) (sqliteStatement, error) {
	if kept, ok := c.statements[query]; ok {
		return kept, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	whole, ok := prepared.(sqliteStatement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("SQLite's driver gave a statement of the type %T", prepared), prepared.Close())
	}
	c.statements[query] = whole
	return whole, nil
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

func (c *cachingConn) Close() (err error) {
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
