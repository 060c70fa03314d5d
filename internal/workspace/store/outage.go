package store

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The outages of a database as a whole, which are no fault of a request. They name no host or file.
var (
	ErrFull        = errors.New("the database cannot be written: its disk is full, or failing")
	errLocked      = errors.New("the database is locked by another process; try again when that has finished")
	errDamaged     = errors.New("the database is damaged, or is not Spotlight's; restore it from a backup")
	errUnreachable = errors.New("the database does not answer")
	ErrKeyChanged  = errors.New("the workspace's key has changed; start the server again with the new one")
)

// Outage returns what is wrong with the database as a whole, if that is what err is about, or else nil.
func Outage(err error) error {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteOutage(failed)
	}
	if failed, ok := errors.AsType[*pgconn.PgError](err); ok {
		if strings.HasSuffix(failed.ConstraintName, retiredKey) {
			return ErrKeyChanged
		}
		return postgresOutage(failed.Code)
	}
	if errors.Is(err, errLocked) {
		return errLocked
	}
	if IsOutdated(err) {
		return err
	}
	if isBrokenConnection(err) {
		return errUnreachable
	}
	return nil
}

func sqliteOutage(failed *sqlite.Error) error {
	primaryCode := failed.Code() & 0xff
	switch primaryCode {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return ErrFull
	case sqlite3.SQLITE_BUSY:
		return errLocked
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return errDamaged
	}
	return nil
}

// postgresOutage reads the codes of Appendix A of PostgreSQL's manual.
func postgresOutage(code string) error {
	switch {
	case code == "53100":
		return ErrFull
	case code == "55P03" || code == "40P01":
		return errLocked
	case code == "XX001" || code == "XX002":
		return errDamaged
	case code == "53300" || strings.HasPrefix(code, "57P") || strings.HasPrefix(code, "08"):
		return errUnreachable
	}
	return nil
}

func isBrokenConnection(err error) bool {
	_, neverConnected := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	return neverConnected || cut ||
		errors.Is(err, errUnreachable) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF)
}

// IsOutdated reports whether err says that this process must make way for another.
func IsOutdated(err error) bool { return errors.Is(err, ErrNewer) || errors.Is(err, ErrReplaced) }

// MayPass reports whether err is about an outage that can end by itself.
func MayPass(err error) bool {
	return errors.Is(Outage(err), errUnreachable) || errors.Is(Outage(err), errLocked)
}
