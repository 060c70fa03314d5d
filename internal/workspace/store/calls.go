package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
)

// Call is a row of the journal. Its Request and Answer are kept in a [Detail].
type Call struct {
	api.Call
	Team string
	// Connection is whose account the call uses. It is empty for the team's.
	Connection string
	ToolDigest string
	// Digest is of what runs, and AskedDigest of what the caller asked for.
	Digest, AskedDigest string
	// OnlyReads says that the call changes nothing and needs no approval.
	OnlyReads bool
	// LeaseUntil is when a call that is still being sent counts as lost.
	LeaseUntil time.Time
}

const (
	// ofTeam is the team of a call that is sought by its id. Given the bare column, PostgreSQL
	// walks the whole of an index that starts with it, until the table has been analysed.
	ofTeam = `team || ''`
	// moving are the columns that a step can change.
	moving      = `state, decision, decided_by, reason, status, problem, decided_at, ended_at, lease_until, digest, inputs, asked, put_to, agreed_by`
	callColumns = `id, team, ` + moving + `, caller, run, connection, tool, tool_digest, asked_digest, only_reads, created_at, because, intent`
)

func (c *Call) movingFields() []any {
	return []any{
		&c.ID, &c.Team, (*string)(&c.State), (*string)(&c.Decision), &c.DecidedBy, prose{&c.Reason}, &c.Status, prose{&c.Problem},
		micros{&c.DecidedAt}, micros{&c.EndedAt}, micros{&c.LeaseUntil}, &c.Digest, (*[]byte)(&c.Inputs), (*[]byte)(&c.Asked),
		&c.PutTo, &c.AgreedBy,
	}
}

func (c *Call) fields() []any {
	return append(c.movingFields(), &c.Caller, &c.Run, &c.Connection, &c.Tool, &c.ToolDigest, &c.AskedDigest, &c.OnlyReads,
		micros{&c.CreatedAt}, prose{&c.Because}, prose{&c.Intent})
}

// AddCall stores a new call. If it waits and the same call waits already, it
// stores nothing and reports false.
func (s *Store) AddCall(ctx context.Context, c *Call) (bool, error) {
	return s.changed(ctx, `
		INSERT INTO calls (`+callColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26)
		ON CONFLICT (team, run, caller, connection, digest) WHERE state = 'waiting' DO NOTHING`, c.fields()...)
}

// MoveCall stores c if it is still in the state from, and reports whether it was.
func (s *Store) MoveCall(ctx context.Context, c *Call, from api.State) (bool, error) {
	return s.changed(ctx, `
		UPDATE calls SET (`+moving+`) = ($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
		WHERE id = $1 AND `+ofTeam+` = $2 AND state || '' = $17`, append(c.movingFields(), string(from))...)
}

// RenewLease extends the lease of a call that is being sent.
func (s *Store) RenewLease(ctx context.Context, team, id string, until time.Time) error {
	return s.exec(ctx, `UPDATE calls SET lease_until = $1 WHERE `+ofTeam+` = $2 AND id = $3 AND state || '' = 'sending'`, micros{&until}, team, id)
}

func (s *Store) calls(ctx context.Context, where string, args ...any) ([]Call, error) {
	return all(ctx, s, (*Call).fields, `SELECT `+callColumns+` FROM calls WHERE `+where, args...)
}

// Call returns one.
func (s *Store) Call(ctx context.Context, team, id string) (*Call, error) {
	return one(ctx, s, (*Call).fields, `SELECT `+callColumns+` FROM calls WHERE `+ofTeam+` = $1 AND id = $2`, team, id)
}

// Twin returns the waiting call that kept c from being added.
func (s *Store) Twin(ctx context.Context, c *Call) (*Call, error) {
	return one(ctx, s, (*Call).fields, `
		SELECT `+callColumns+` FROM calls WHERE team = $1 AND run = $2 AND connection = $3 AND digest = $4 AND caller = $5 AND state = 'waiting'`,
		c.Team, c.Run, c.Connection, c.Digest, c.Caller)
}

// Waiting counts the calls that wait in a team, and those of one of its runs.
func (s *Store) Waiting(ctx context.Context, team, run string) (inTeam, inRun int, err error) {
	_, err = one(ctx, s, func(*struct{}) []any { return []any{&inTeam, &inRun} }, `SELECT
		(SELECT COUNT(*) FROM calls WHERE team = $1 AND state = 'waiting'),
		(SELECT COUNT(*) FROM calls WHERE team = $1 AND state = 'waiting' AND run = $2 AND $2 <> '')`, team, run)
	return inTeam, inRun, err
}

// Lapsed lists the calls that are being sent and whose lease has run out.
func (s *Store) Lapsed(ctx context.Context, team string, now time.Time) ([]Call, error) {
	return s.calls(ctx, `team = $1 AND state = 'sending' AND lease_until < $2`, team, micros{&now})
}

// Detail is the whole of what a call sends and gets.
type Detail struct {
	Request integration.Request
	// Inputs are redacted. If that changed them, Sealed holds them as they were given.
	Inputs json.RawMessage
	Sealed []byte
	Answer *integration.Answer
}

// PutDetail stores a call's request and inputs.
func (s *Store) PutDetail(ctx context.Context, c *Call, d *Detail) error {
	return s.exec(ctx, `
		INSERT INTO call_details (call_id, team, request, inputs, sealed) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (call_id) DO UPDATE SET request = excluded.request, inputs = excluded.inputs, sealed = excluded.sealed`,
		c.ID, c.Team, inJSON(&d.Request), []byte(d.Inputs), d.Sealed)
}

// PutAnswer adds the answer to a call's detail.
func (s *Store) PutAnswer(ctx context.Context, c *Call, answer integration.Answer) error {
	body := answer.Body
	answer.Body = nil
	return s.exec(ctx, `UPDATE call_details SET answer = $1, answer_body = $2 WHERE team = $3 AND call_id = $4`, inJSON(&answer), body, c.Team, c.ID)
}

// Detail returns a call's detail.
func (s *Store) Detail(ctx context.Context, c *Call) (*Detail, error) {
	var body []byte
	d, err := one(ctx, s, func(d *Detail) []any {
		return []any{inJSON(&d.Request), (*[]byte)(&d.Inputs), &d.Sealed, inJSON(&d.Answer), &body}
	},
		`SELECT request, inputs, sealed, answer, answer_body FROM call_details WHERE team = $1 AND call_id = $2`, c.Team, c.ID)
	if err == nil && d.Answer != nil {
		d.Answer.Body = body
	}
	return d, err
}
