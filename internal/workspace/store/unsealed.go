package store

import (
	"context"
	"errors"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// This file finishes migration 10, which left the calls of earlier versions to be sealed.

// UnsealedCall is a call as it was kept in the clear.
type UnsealedCall struct {
	Call
	// Detail is nil for a call that only read or was refused, and Answer for one that got none.
	Detail *Detail
	Answer *integration.Answer
}

// A batch of calls is sealed in one transaction. It ends after this many calls, or bytes.
const (
	sealingBatchCalls = 2000
	sealingBatchBytes = 32 << 20
)

// SealJournal seals every call that is in the clear, once revise has brought it up to date, and then clears
// the space that they took. Any number of processes can run it at once, and one that is killed loses nothing.
func (s *Store) SealJournal(ctx context.Context, revise func(tx *Store, c *UnsealedCall) error) error {
	for more := true; more; {
		err := s.Atomically(ctx, api.AllTeams, func(tx *Store) (err error) {
			more, err = tx.sealBatch(ctx, revise)
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := s.clearFreeSpace(ctx); err != nil {
		return err
	}
	return s.exec(ctx, `UPDATE workspace SET journal_sealed = TRUE`)
}

func (s *Store) sealBatch(ctx context.Context, revise func(*Store, *UnsealedCall) error) (more bool, err error) {
	last, err := s.endOfBatch(ctx)
	if err != nil || last == "" {
		return false, err
	}
	fields := func(c *UnsealedCall) []any {
		return append(c.fields(),
			validText{&c.Intent}, validText{&c.Reason}, validText{&c.Problem},
			(*[]byte)(&c.Inputs), (*[]byte)(&c.Asked))
	}
	batch, err := queryAll(ctx, s, fields, `
		SELECT `+callColumns+`, intent, reason, problem, inputs, asked
		FROM unsealed_calls JOIN calls ON id = call_id WHERE call_id <= $1`, last)
	if err != nil {
		return false, err
	}
	for _, call := range batch {
		if err := s.readUnsealedDetail(ctx, &call); err != nil {
			return false, err
		}
		if err := revise(s, &call); err != nil {
			return false, err
		}
		if err := s.putSealed(ctx, &call); err != nil {
			return false, err
		}
	}
	if err := s.exec(ctx, `DELETE FROM unsealed_details WHERE call_id <= $1`, last); err != nil {
		return false, err
	}
	return true, s.exec(ctx, `DELETE FROM unsealed_calls WHERE call_id <= $1`, last)
}

// endOfBatch returns the id of the last call in the next batch, or "" if none is left.
func (s *Store) endOfBatch(ctx context.Context) (last string, err error) {
	type measured struct {
		id   string
		size int64
	}
	fields := func(m *measured) []any { return []any{&m.id, &m.size} }
	next, err := queryAll(ctx, s, fields, `
		SELECT u.call_id,
			COALESCE(length(u.inputs), 0) + COALESCE(length(d.inputs), 0) + COALESCE(length(d.answer_body), 0)
		FROM unsealed_calls u LEFT JOIN unsealed_details d ON d.call_id = u.call_id
		ORDER BY u.call_id LIMIT $1`, sealingBatchCalls)
	var size int64
	for _, call := range next {
		last = call.id
		size += call.size
		if size > sealingBatchBytes {
			break
		}
	}
	return last, err
}

func (s *Store) readUnsealedDetail(ctx context.Context, c *UnsealedCall) error {
	if c.OnlyReads {
		return nil
	}
	var given, body []byte
	detail, err := queryOne(ctx, s, func(d *Detail) []any {
		return []any{inJSON(&d.Request), (*[]byte)(&d.Inputs), &given, inJSON(&c.Answer), &body}
	}, `SELECT request, inputs, sealed, answer, answer_body FROM unsealed_details WHERE call_id = $1`, c.ID)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	c.Detail = detail
	if c.Answer != nil {
		c.Answer.Body = body
	}
	if len(given) > 0 {
		// If these were sealed under a key that is lost, the call's digest no longer fits, and it is never sent.
		detail.Given, _ = s.sealer.AppendOpened(nil, given, "inputs", c.Team, c.ID)
	}
	return nil
}

func (s *Store) putSealed(ctx context.Context, c *UnsealedCall) error {
	if err := s.sealCall(&c.Call); err != nil {
		return err
	}
	err := s.exec(ctx,
		`UPDATE calls SET sealed = $2, size = $3, digest = $4, asked_digest = $5, tool_digest = $6 WHERE id = $1`,
		c.ID, c.sealed, c.Size, c.Digest, c.AskedDigest, c.ToolDigest)
	if err != nil || c.Detail == nil {
		return err
	}
	if err := s.PutDetail(ctx, &c.Call, *c.Detail); err != nil || c.Answer == nil {
		return err
	}
	return s.PutAnswer(ctx, &c.Call, *c.Answer)
}

// clearFreeSpace writes the tables anew, since both databases leave the bytes of an old row where they were.
func (s *Store) clearFreeSpace(ctx context.Context) error {
	const query = `SELECT EXISTS (SELECT 1 FROM calls) OR EXISTS (SELECT 1 FROM integrations)`
	used, err := queryOne(ctx, s, oneColumn[bool], query)
	if err != nil || !*used {
		return err
	}
	return s.rewrite(ctx, "calls", "unsealed_calls", "unsealed_details", "integrations", "tools")
}
