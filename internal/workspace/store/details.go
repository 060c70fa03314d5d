package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Detail is the whole of what a call sends. It is kept sealed, as the call's answer is.
type Detail struct {
	Request integration.Request
	// Inputs are redacted. If that changed them, Given holds them as they were given.
	Inputs, Given json.RawMessage
}

// A part is one value of a call that is kept apart from its row.
type part string

// A body is apart from the rest of its request or answer, so that it need not be written as JSON.
const (
	inputsPart      part = "inputs"
	givenPart       part = "given"
	requestPart     part = "request"
	requestBodyPart part = "request body"
	answerPart      part = "answer"
	answerBodyPart  part = "answer body"
)

// pieceSize is the most bytes of a part that one row holds.
const pieceSize = 1 << 20

// PutDetail stores a call's request and inputs, in place of any that it had.
func (s *Store) PutDetail(ctx context.Context, c *Call, d Detail) error {
	body := []byte(d.Request.Body)
	d.Request.Body = ""
	request, err := api.Marshal(d.Request)
	if err != nil {
		return err
	}
	return s.Atomically(ctx, c.Team, func(tx *Store) error {
		if err := tx.exec(ctx, `DELETE FROM call_parts WHERE call_id = $1`, c.ID); err != nil {
			return err
		}
		return tx.putParts(ctx, c, map[part][]byte{
			inputsPart:      d.Inputs,
			givenPart:       d.Given,
			requestPart:     request,
			requestBodyPart: body,
		})
	})
}

// PutAnswer adds the answer to a call's detail.
func (s *Store) PutAnswer(ctx context.Context, c *Call, answer integration.Answer) error {
	body := answer.Body
	answer.Body = nil
	head, err := api.Marshal(answer)
	if err != nil {
		return err
	}
	return s.Atomically(ctx, c.Team, func(tx *Store) error {
		return tx.putParts(ctx, c, map[part][]byte{answerPart: head, answerBodyPart: body})
	})
}

// putParts stores nothing for a part that is empty. A part that is stored already stays as it is, so a commit
// whose outcome was lost can be tried again.
func (s *Store) putParts(ctx context.Context, c *Call, parts map[part][]byte) (err error) {
	var sealed []byte
	for name, value := range parts {
		for piece := 0; len(value) > 0; piece++ {
			size := min(len(value), pieceSize)
			sealed, err = s.sealer.AppendSealed(sealed[:0], value[:size], pieceLabel(c, name, piece)...)
			if err != nil {
				return err
			}
			err = s.exec(ctx, `
				INSERT INTO call_parts (call_id, part, piece, size, sealed) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT DO NOTHING`,
				c.ID, string(name), piece, size, sealed)
			if err != nil {
				return err
			}
			value = value[size:]
		}
	}
	return nil
}

func pieceLabel(c *Call, name part, piece int) []string {
	return []string{"call", c.ID, string(name), strconv.Itoa(piece)}
}

// DetailSize is how many bytes a call's detail takes. Both are 0 for a call that has none.
type DetailSize struct {
	// Sent is of the request and the inputs, and Answer of the answer.
	Sent, Answer int64
}

// DetailSize measures a call's detail without reading it.
func (s *Store) DetailSize(ctx context.Context, c *Call) (DetailSize, error) {
	type measured struct {
		name part
		size int64
	}
	pieces, err := queryAll(ctx, s, func(m *measured) []any { return []any{(*string)(&m.name), &m.size} },
		`SELECT part, size FROM call_parts WHERE call_id = $1`, c.ID)
	var total DetailSize
	for _, piece := range pieces {
		if piece.name == answerPart || piece.name == answerBodyPart {
			total.Answer += piece.size
		} else if piece.name != givenPart {
			total.Sent += piece.size
		}
	}
	return total, err
}

// Detail returns the request and the redacted inputs of a call that has them.
func (s *Store) Detail(ctx context.Context, c *Call) (*Detail, error) {
	parts, err := s.parts(ctx, c, inputsPart, requestPart, requestBodyPart)
	if err != nil {
		return nil, err
	}
	d := &Detail{Inputs: parts[inputsPart]}
	err = api.Unmarshal(parts[requestPart], &d.Request)
	d.Request.Body = string(parts[requestBodyPart])
	return d, err
}

// GivenInputs returns a call's inputs as they were given, which is how they are sent.
func (s *Store) GivenInputs(ctx context.Context, c *Call) (json.RawMessage, error) {
	parts, err := s.parts(ctx, c, givenPart)
	if errors.Is(err, ErrNotFound) {
		parts, err = s.parts(ctx, c, inputsPart)
		return parts[inputsPart], err
	}
	return parts[givenPart], err
}

// Answer returns the answer of a call that has one.
func (s *Store) Answer(ctx context.Context, c *Call) (*integration.Answer, error) {
	parts, err := s.parts(ctx, c, answerPart, answerBodyPart)
	if err != nil {
		return nil, err
	}
	var answer integration.Answer
	err = api.Unmarshal(parts[answerPart], &answer)
	answer.Body = parts[answerBodyPart]
	return &answer, err
}

// parts reads some of a call's parts in one query, so that an edit cannot come between two of them.
func (s *Store) parts(ctx context.Context, c *Call, wanted ...part) (map[part][]byte, error) {
	var names []string
	for _, name := range wanted {
		names = append(names, string(name))
	}
	r := &partReader{sealer: s.sealer, call: c, parts: map[part][]byte{}}
	fields := func(*struct{}) []any { return []any{(*string)(&r.name), &r.piece, &r.size, r} }
	_, err := queryIn(ctx, s, fields, `
		SELECT part, piece,
			(SELECT CAST(SUM(size) AS BIGINT) FROM call_parts other WHERE other.call_id = $1 AND other.part = one.part),
			sealed
		FROM call_parts one WHERE call_id = $1 AND part IN (%[1]s) ORDER BY part, piece`, names, c.ID)
	if err := cmp.Or(r.problem, err); err != nil {
		return nil, err
	}
	if len(r.parts) == 0 {
		return nil, ErrNotFound
	}
	return r.parts, nil
}

// A partReader opens each piece as its row is scanned, straight into its part, so that a large one is in memory once.
type partReader struct {
	sealer Sealer
	call   *Call
	// These are the row's earlier columns. size is that of the whole part.
	name        part
	piece, size int

	parts   map[part][]byte
	problem error
}

// Scan implements [sql.Scanner].
func (r *partReader) Scan(column any) error {
	if r.piece == 0 {
		r.parts[r.name] = make([]byte, 0, r.size)
	}
	sealed, _ := column.([]byte) // Anything else does not open either.
	var err error
	r.parts[r.name], err = r.sealer.AppendOpened(r.parts[r.name], sealed, pieceLabel(r.call, r.name, r.piece)...)
	if err != nil {
		r.problem = api.Errorf(api.Unusable, "the call's %s: %s", r.name, err)
	}
	return r.problem
}
