package store

import "context"

// Overlays returns the sealed overlays that were kept with an integration's definition, if any were.
func (s *Store) Overlays(ctx context.Context, team, id string) ([]byte, error) {
	const query = `SELECT overlays FROM integrations WHERE team = $1 AND id = $2`
	sealed, err := queryOne(ctx, s, oneColumn[[]byte], query, team, id)
	if err != nil {
		return nil, err
	}
	return *sealed, nil
}

// PutOverlays replaces a stored integration's sealed overlays.
func (s *Store) PutOverlays(ctx context.Context, team, id string, sealed []byte) error {
	return s.exec(ctx, `UPDATE integrations SET overlays = $1 WHERE team = $2 AND id = $3`, sealed, team, id)
}
