package store

import (
	"context"
	"encoding/json"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
)

// Detail is the whole of what a call sends. It is kept sealed, as the call's answer is.
type Detail struct {
	Request integration.Request
	// Inputs are redacted. If that changed them, Given holds them as they were given.
	Inputs, Given json.RawMessage
}

// The parts of a detail, as their labels name them.
const (
	requestPart = "request"
	inputsPart  = "inputs"
	answerPart  = "answer"
	bodyPart    = "body"
)

// SealedDetail is a [Detail] that is ready to be stored.
type SealedDetail struct {
	request, inputs, given []byte
}

// SealDetail seals a call's detail, which is best done before a transaction holds others up.
func (s *Store) SealDetail(c *Call, d Detail) (*SealedDetail, error) {
	request, err := api.Marshal(d.Request)
	if err != nil {
		return nil, err
	}
	var sealed SealedDetail
	if sealed.request, err = s.sealer.Seal(request, callLabel(c.ID, requestPart)...); err != nil {
		return nil, err
	}
	if sealed.inputs, err = s.sealer.Seal(d.Inputs, callLabel(c.ID, inputsPart)...); err != nil {
		return nil, err
	}
	if d.Given != nil {
		sealed.given, err = s.sealer.Seal(d.Given, callLabel(c.ID, inputsPart)...)
	}
	return &sealed, err
}

// PutDetail stores a call's request and inputs.
func (s *Store) PutDetail(ctx context.Context, c *Call, d *SealedDetail) error {
	return s.exec(ctx, `
		INSERT INTO call_details (call_id, team, request, inputs, given) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (call_id) DO UPDATE SET request = excluded.request, inputs = excluded.inputs, given = excluded.given`,
		c.ID, c.Team, d.request, d.inputs, d.given)
}

// PutAnswer adds the answer to a call's detail.
func (s *Store) PutAnswer(ctx context.Context, c *Call, answer integration.Answer) error {
	body, err := s.sealer.Seal(answer.Body, callLabel(c.ID, bodyPart)...)
	if err != nil {
		return err
	}
	answer.Body = nil
	plain, err := api.Marshal(answer)
	if err != nil {
		return err
	}
	head, err := s.sealer.Seal(plain, callLabel(c.ID, answerPart)...)
	if err != nil {
		return err
	}
	return s.exec(ctx, `UPDATE call_details SET answer = $1, answer_body = $2 WHERE team = $3 AND call_id = $4`, head, body, c.Team, c.ID)
}

// DetailSize is how many bytes the parts of a call's detail take.
type DetailSize struct {
	// Sent is of the request and the inputs. Answer is 0 if there is none.
	Sent, Answer int64
}

// DetailSize measures a call's detail without reading it.
func (s *Store) DetailSize(ctx context.Context, c *Call) (*DetailSize, error) {
	return one(ctx, s, func(size *DetailSize) []any { return []any{&size.Sent, &size.Answer} }, `
		SELECT length(request) + length(inputs), COALESCE(length(answer_body), 0)
		FROM call_details WHERE team = $1 AND call_id = $2`, c.Team, c.ID)
}

// Detail returns a call's request and its redacted inputs.
func (s *Store) Detail(ctx context.Context, c *Call) (*Detail, error) {
	request, err := s.detailPart(ctx, c, `request`, requestPart)
	if err != nil {
		return nil, err
	}
	var d Detail
	if err := api.Unmarshal(request, &d.Request); err != nil {
		return nil, err
	}
	d.Inputs, err = s.detailPart(ctx, c, `inputs`, inputsPart)
	return &d, err
}

// GivenInputs returns a call's inputs as they were given, which is how they are sent.
func (s *Store) GivenInputs(ctx context.Context, c *Call) (json.RawMessage, error) {
	return s.detailPart(ctx, c, `COALESCE(given, inputs)`, inputsPart)
}

// Answer returns the answer of a call that has one.
func (s *Store) Answer(ctx context.Context, c *Call) (*integration.Answer, error) {
	head, err := s.detailPart(ctx, c, `answer`, answerPart)
	if err != nil {
		return nil, err
	}
	var answer integration.Answer
	if err := api.Unmarshal(head, &answer); err != nil {
		return nil, err
	}
	answer.Body, err = s.detailPart(ctx, c, `answer_body`, bodyPart)
	return &answer, err
}

func (s *Store) detailPart(ctx context.Context, c *Call, column, part string) ([]byte, error) {
	sealed, err := one(ctx, s, itself[[]byte], `SELECT `+column+` FROM call_details WHERE team = $1 AND call_id = $2`, c.Team, c.ID)
	if err != nil {
		return nil, err
	}
	plain, err := s.sealer.Open(*sealed, callLabel(c.ID, part)...)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "the call's %s: %s", part, err)
	}
	return plain, nil
}
