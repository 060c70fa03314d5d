package store

import (
	"context"
	"slices"
	"strings"
)

// AuthoritiesFor returns, as PEM text, the authorities that are trusted
// by those of a team's integrations that use any of these secrets.
func (s *Store) AuthoritiesFor(ctx context.Context, team string, secrets []string) (string, error) {
	heads, err := queryAll(ctx, s, jsonColumn[Head], `SELECT head FROM integrations WHERE team = $1 ORDER BY id`, team)
	var authorities strings.Builder
	for _, head := range heads {
		uses := func(name string) bool { return slices.Contains(head.Secrets, name) }
		if head.TLS != nil && slices.ContainsFunc(secrets, uses) {
			authorities.WriteString(head.TLS.CA)
		}
	}
	return authorities.String(), err
}
