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
	ErrFull    = errors.New("the database cannot be written: its disk is full, or failing")
	errLocked  = errors.New("the database is locked by another process; try again when that has finished")
	errDamaged = errors.New("the database is damaged, or is not Spotlight's; restore it from a backup")
	errAway    = errors.New("the database does not answer")
)

// Outage returns what is wrong with the database as a whole, if that is what err is about, or else nil.
func Outage(err error) error {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failed.Code() & 0xff {
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
			return ErrFull
		case sqlite3.SQLITE_BUSY:
			return errLocked
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return errDamaged
		}
	}
	if failed, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch code := failed.Code; { // as in Appendix A of PostgreSQL's manual
		case code == "53100":
			return ErrFull
		case code == "55P03":
			return errLocked
		case code == "XX001" || code == "XX002":
			return errDamaged
		case code == "53300" || strings.HasPrefix(code, "57P") || strings.HasPrefix(code, "08"):
			return errAway
		}
		return nil
	}
	_, unreached := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errLocked):
		return errLocked
	case unreached || cut || errors.Is(err, errAway) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF):
		return errAway
	}
	return nil
}

// MayPass reports whether err is about a outage that can end by itself.
func MayPass(err error) bool {
	return errors.Is(Outage(err), errAway) || errors.Is(Outage(err), errLocked)
}
