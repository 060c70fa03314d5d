package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// secretsVersion is an expression for the version of the secrets that the team $1 can use: its own, and the shared.
const secretsVersion = `COALESCE((SELECT secrets_stamp FROM teams WHERE id = $1), '') || ' ' ||
	(SELECT secrets_stamp FROM teams WHERE id = '` + api.AllTeams + `')`

// SecretsVersion returns a text that is new whenever [Store.Secrets] would give anything new.
func (s *Store) SecretsVersion(ctx context.Context, team string) (*string, error) {
	return queryOne(ctx, s, oneColumn[string], `SELECT `+secretsVersion, team)
}

// changeSecrets runs a statement that writes a team's secrets. If that changes a row, it renews their version.
func (s *Store) changeSecrets(ctx context.Context, team, query string, args ...any) (changed bool, err error) {
	err = s.Atomically(ctx, team, func(tx *Store) error {
		changed, err = tx.changed(ctx, query, args...)
		if !changed {
			return err
		}
		return tx.exec(ctx, `UPDATE teams SET secrets_stamp = $2 WHERE id = $1`, team, rand.Text())
	})
	return changed && err == nil, err
}

// ToolsVersion returns a text that is new whenever a team's tools or their types change,
// or an integration comes, goes or is renamed.
func (s *Store) ToolsVersion(ctx context.Context, team string) (string, error) {
	versions, err := s.queryStrings(ctx, `SELECT tools_stamp FROM teams WHERE id = $1`, team)
	return strings.Join(versions, ""), err
}

// ToolState is what a call must read afresh of its tool and its team. It takes one small query.
type ToolState struct {
	// Version is new whenever [Store.Tool] would give anything new for a call.
	Version string
	// SecretsVersion is that of [Store.SecretsVersion].
	SecretsVersion string
	// Hooked and Connected say whether the team has any hooks and any connections.
	Hooked, Connected bool
	// Relisted says that the tools of its integration are listed again from time to time.
	Relisted bool
}

func (ToolState) weight() int { return 0 }

// ToolState returns the state of the tool with that ID, or [ErrNewer].
func (s *Store) ToolState(ctx context.Context, team, id string) (*ToolState, error) {
	return lookUp(ctx, s, "tool "+team+" "+id, func(ctx context.Context) (*ToolState, error) {
		return s.toolState(ctx, team, id)
	})
}

func (s *Store) toolState(ctx context.Context, team, id string) (*ToolState, error) {
	integration, name, _ := strings.Cut(id, ".")
	var tools, head, learned string
	var migrated int
	fields := func(t *ToolState) []any {
		return []any{&tools, &head, &learned, &t.SecretsVersion, &t.Hooked, &t.Connected, &t.Relisted, &migrated}
	}
	state, err := queryOne(ctx, s, fields, `
		SELECT (SELECT tools_stamp FROM teams WHERE id = $1), i.head, t.learned, `+secretsVersion+`,
			EXISTS (SELECT 1 FROM hooks WHERE team = $1),
			EXISTS (SELECT 1 FROM connections WHERE team = $1),
			EXISTS (SELECT 1 FROM listings WHERE team = $1 AND integration = $2),
			(`+versionQuery+`)
		FROM tools t JOIN integrations i ON i.team = t.team AND i.id = t.integration
		WHERE t.team = $1 AND t.integration = $2 AND t.name = $3`, team, integration, name)
	if err != nil {
		return nil, err
	}
	if err := s.refuseNewer(migrated); err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(tools + head + learned))
	state.Version = hex.EncodeToString(sum[:16])
	return state, nil
}

// renewToolsVersion changes [Store.ToolsVersion]. It belongs in the transaction that changes the tools.
func (s *Store) renewToolsVersion(ctx context.Context, team string) error {
	return s.exec(ctx, `UPDATE teams SET tools_stamp = $2 WHERE id = $1`, team, rand.Text())
}
