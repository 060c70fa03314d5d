package store

import "context"

// Retie gives a call that still waits the digests that it has under a new form of its tool.
func (s *Store) Retie(ctx context.Context, c *Call, digest, toolDigest string) error {
	return s.exec(ctx, `
		UPDATE calls SET digest = $1, tool_digest = $2,
			asked_digest = CASE WHEN asked_digest = digest THEN $1 ELSE asked_digest END
		WHERE id = $3 AND state = 'waiting'`, digest, toolDigest, c.ID)
}
