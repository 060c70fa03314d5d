package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Call is a row of the journal. Its whole inputs, its request and its answer are kept apart; see [Detail].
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
	// ChargedTo is the token whose share of the inbox it takes while it waits. See [Store.ChargedToken].
	ChargedTo string
	// Private says that its detail holds a credential, and so is only for those who may decide it.
	Private bool

	sealed []byte
}

// sealedCall is what a row keeps sealed: all that a caller, a person or an API wrote.
type sealedCall struct {
	Intent      string          `json:"intent,omitempty"`
	Reason      string          `json:"reason,omitempty"`
	Problem     string          `json:"problem,omitempty"`
	ProblemCode api.Code        `json:"problemCode,omitempty"`
	Notice      string          `json:"notice,omitempty"`
	Condition   string          `json:"condition,omitempty"`
	Inputs      json.RawMessage `json:"inputs,omitzero"`
	Asked       json.RawMessage `json:"asked,omitzero"`
	Private     bool            `json:"private,omitzero"`
	ForRun      bool            `json:"forRun,omitzero"`
}

// callLabel has no team, since the id is unique and a removed team's calls are set aside under another.
func callLabel(c *Call) []string { return []string{"call", c.ID} }

func (s *Store) sealCall(c *Call) error {
	plain, err := api.Marshal(sealedCall{
		Intent:      c.Intent,
		Reason:      c.Reason,
		Problem:     c.Problem,
		ProblemCode: c.ProblemCode,
		Notice:      c.Notice,
		Condition:   c.Condition,
		Inputs:      c.Inputs,
		Asked:       c.Asked,
		Private:     c.Private,
		ForRun:      c.ForRun,
	})
	if err != nil {
		return err
	}
	c.sealed, err = s.sealer.AppendSealed(nil, plain, callLabel(c)...)
	return err
}

// openCall leaves the rest of a row readable when its sealed part is not, as after a key was lost.
func (s *Store) openCall(c *Call) error {
	plain, err := s.sealer.AppendOpened(nil, c.sealed, callLabel(c)...)
	if err != nil {
		c.Problem = "its inputs and its answer were sealed under another key"
		return nil //nolint:nilerr // the row says so
	}
	var opened sealedCall
	if err := api.Unmarshal(plain, &opened); err != nil {
		return err
	}
	c.Intent = opened.Intent
	c.Reason = opened.Reason
	c.Problem = opened.Problem
	c.ProblemCode = opened.ProblemCode
	c.Notice = opened.Notice
	c.Condition = opened.Condition
	c.Inputs = opened.Inputs
	c.Asked = opened.Asked
	c.Private = opened.Private
	c.ForRun = opened.ForRun
	return nil
}

const (
	// ofTeam is the team of a call that is sought by its id. Given the bare column, PostgreSQL
	// walks the whole of an index that starts with it, until the table has been analysed.
	ofTeam = `team || ''`
	// stepColumns are those that can change when a call moves to its next state.
	stepColumns = `state, decision, decided_by, status, decided_at, ended_at,
		lease_until, digest, put_to, agreed_by, size, sealed`
	callColumns = `id, team, ` + stepColumns + `,
		caller, run, connection, tool, tool_digest, asked_digest, only_reads, created_at, because, charged_to`
)

// stepFields are a call's id and team, and then its stepColumns.
func (c *Call) stepFields() []any {
	return []any{
		&c.ID, &c.Team,
		(*string)(&c.State), (*string)(&c.Decision), &c.DecidedBy, &c.Status, micros{&c.DecidedAt}, micros{&c.EndedAt},
		micros{&c.LeaseUntil}, &c.Digest, &c.PutTo, &c.AgreedBy, &c.Size, &c.sealed,
	}
}

func (c *Call) fields() []any {
	return append(c.stepFields(),
		&c.Caller, &c.Run, &c.Connection, &c.Tool, &c.ToolDigest, &c.AskedDigest, &c.OnlyReads,
		micros{&c.CreatedAt}, validText{&c.Because}, &c.ChargedTo)
}

// AddCall stores a new call. A call that waits must not repeat another that does; see [Store.SameWaitingCall].
func (s *Store) AddCall(ctx context.Context, c *Call) error {
	if err := s.sealCall(c); err != nil {
		return err
	}
	return s.exec(ctx, `
		INSERT INTO calls (`+callColumns+`) VALUES (
			$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12,
			$13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24)`,
		c.fields()...)
}

// MoveCall stores c if it is still in the state from, and reports whether it was.
func (s *Store) MoveCall(ctx context.Context, c *Call, from api.State) (bool, error) {
	if err := s.sealCall(c); err != nil {
		return false, err
	}
	moved, err := s.changedInTeam(ctx, c.Team, `
		UPDATE calls SET (`+stepColumns+`) = ($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		WHERE id = $1 AND `+ofTeam+` = $2 AND state || '' = $15`, append(c.stepFields(), string(from))...)
	if moved && !from.Ended() {
		s.reportEnd(c)
	}
	return moved, err
}

// IsSending reports whether a call is stored as being sent.
func (s *Store) IsSending(ctx context.Context, c *Call) (bool, error) {
	return s.exists(ctx, `SELECT id FROM calls WHERE id = $1 AND state || '' = 'sending'`, c.ID)
}

// RenewLease extends the lease of a call that is being sent.
func (s *Store) RenewLease(ctx context.Context, team, id string, until time.Time) error {
	return s.renewCallLease(ctx, team, id, api.Sending, until)
}

// RenewAsk extends the lease of a harness's request that still waits.
func (s *Store) RenewAsk(ctx context.Context, c *Call, until time.Time) error {
	return s.renewCallLease(ctx, c.Team, c.ID, api.Waiting, until)
}

func (s *Store) renewCallLease(ctx context.Context, team, id string, state api.State, until time.Time) error {
	return s.exec(ctx, `UPDATE calls SET lease_until = $1 WHERE `+ofTeam+` = $2 AND id = $3 AND state || '' = $4`,
		micros{&until}, team, id, string(state))
}

// Abandoned lists the harnesses' requests that wait though their lease or their run has ended.
func (s *Store) Abandoned(ctx context.Context, team string, now time.Time) ([]Call, error) {
	return s.calls(ctx, `team = $1 AND state = 'waiting' AND lease_until > 0
		AND (lease_until < $2 OR NOT EXISTS (SELECT 1 FROM tokens WHERE tokens.id = calls.run))`, team, micros{&now})
}

func (s *Store) calls(ctx context.Context, where string, args ...any) ([]Call, error) {
	found, err := queryAll(ctx, s, (*Call).fields, `SELECT `+callColumns+` FROM calls WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	for i := range found {
		if err := s.openCall(&found[i]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *Store) oneCall(ctx context.Context, where string, args ...any) (*Call, error) {
	found, err := s.calls(ctx, where, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return &found[0], nil
}

// Call returns a team's call by its id.
func (s *Store) Call(ctx context.Context, team, id string) (*Call, error) {
	return s.oneCall(ctx, ofTeam+` = $1 AND id = $2`, team, id)
}

// SameWaitingCall returns the waiting call that c repeats, from the same caller and with the same account.
func (s *Store) SameWaitingCall(ctx context.Context, c *Call) (*Call, error) {
	const where = `team = $1 AND run = $2 AND connection = $3 AND digest = $4 AND caller = $5 AND state = 'waiting'`
	return s.oneCall(ctx, where, c.Team, c.Run, c.Connection, c.Digest, c.Caller)
}

// Lapsed lists the calls that are being sent and whose lease has run out.
func (s *Store) Lapsed(ctx context.Context, team string, now time.Time) ([]Call, error) {
	return s.calls(ctx, `team = $1 AND state = 'sending' AND lease_until < $2`, team, micros{&now})
}
