package store

import "context"

// Uncut returns the whole schemas of an integration's tools that are cut, if it has any.
func (s *Store) Uncut(ctx context.Context, team, id string) ([]byte, error) {
	const query = `SELECT uncut FROM integrations WHERE team = $1 AND id = $2`
	uncut, err := queryOne(ctx, s, oneColumn[[]byte], query, team, id)
	if err != nil || len(*uncut) == 0 {
		return nil, err
	}
	return *uncut, nil
}

// PutUncut replaces what [Store.Uncut] returns.
func (s *Store) PutUncut(ctx context.Context, team, id string, uncut []byte) error {
	return s.exec(ctx, `UPDATE integrations SET uncut = $1 WHERE team = $2 AND id = $3`, uncut, team, id)
}
