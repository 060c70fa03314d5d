package store

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const progressLabel = "progress"

// PutProgress stores the progress of a call that is being sent. watch is its caller's key for it, or empty.
func (s *Store) PutProgress(ctx context.Context, callID, watch string, progress api.Progress) error {
	plain, err := api.Marshal(progress)
	if err != nil {
		return err
	}
	sealed, err := s.sealer.AppendSealed(nil, plain, progressLabel, callID)
	if err != nil {
		return err
	}
	return s.exec(ctx, `INSERT INTO call_progress (call_id, watch, sealed) VALUES ($1, $2, $3)
		ON CONFLICT (call_id) DO UPDATE SET sealed = excluded.sealed`, callID, watch, sealed)
}

// Progress returns the progress of one of the caller's own calls, by its id or by their key for it.
func (s *Store) Progress(ctx context.Context, caller api.Caller, key string) (*api.Progress, error) {
	type row struct {
		callID string
		sealed []byte
	}
	found, err := queryOne(ctx, s, func(r *row) []any { return []any{&r.callID, &r.sealed} }, `
		SELECT p.call_id, p.sealed FROM call_progress p
		WHERE $1 IN (p.call_id, p.watch) AND EXISTS (SELECT 1 FROM calls
			WHERE id = p.call_id AND `+ofTeam+` = $2 AND caller || '' = $3 AND run || '' = $4)`,
		key, caller.Team, caller.Person, caller.Run)
	if err != nil {
		return nil, err
	}
	plain, err := s.sealer.AppendOpened(nil, found.sealed, progressLabel, found.callID)
	if err != nil {
		return nil, err
	}
	var progress api.Progress
	return &progress, api.Unmarshal(plain, &progress)
}

// RemoveProgress removes a call's progress, with any that a sender left behind when it died.
func (s *Store) RemoveProgress(ctx context.Context, callID string) error {
	return s.exec(ctx, `DELETE FROM call_progress WHERE call_id = $1
		OR NOT EXISTS (SELECT 1 FROM calls WHERE id = call_id AND state || '' = 'sending')`, callID)
}
