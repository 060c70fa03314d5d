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
	return s.changeAndRenew(ctx, team, `UPDATE teams SET secrets_stamp = $2 WHERE id = $1`, query, args...)
}

func (s *Store) changeAndRenew(ctx context.Context, team, renew, query string, args ...any) (changed bool, err error) {
	err = s.Atomically(ctx, team, func(tx *Store) error {
		changed, err = tx.changed(ctx, query, args...)
		if !changed {
			return err
		}
		return tx.exec(ctx, renew, team, rand.Text())
	})
	return changed && err == nil, err
}

// ToolsVersion returns a text that is new whenever a team's tools or their types change,
// or an integration comes, goes or is renamed.
func (s *Store) ToolsVersion(ctx context.Context, team string) (string, error) {
	versions, err := s.queryStrings(ctx, `SELECT tools_stamp FROM teams WHERE id = $1`, team)
	return strings.Join(versions, ""), err
}

// ToolState is what a call must read afresh of its tool and its team. Its slices are shared.
type ToolState struct {
	// Version is new whenever [Store.Tool] would give anything new for a call.
	Version string
	// SecretsVersion is that of [Store.SecretsVersion].
	SecretsVersion string
	// Hooks are the team's. Only what each watches, and whether it has stopped, is sure to be current.
	Hooks []Hook
	// Connected says that the team may have connections.
	Connected bool
	// Relisted says that the tools of its integration are listed again from time to time.
	Relisted bool
}

func (t ToolState) weight() int { return len(t.Hooks) }

// teamVersion is an expression that is new whenever any [ToolState] of the team whose row is m would be.
const teamVersion = `m.tools_stamp || m.secrets_stamp || m.settings_stamp ||
	(SELECT secrets_stamp FROM teams WHERE id = '` + api.AllTeams + `') || (` + versionQuery + `)`

// ToolState returns the state of the tool with that ID, or [ErrNewer].
func (s *Store) ToolState(ctx context.Context, team, id string) (*ToolState, error) {
	return lookUp(ctx, s, "tool "+team+" "+id, func(ctx context.Context) (*ToolState, error) {
		return s.toolState(ctx, team, id)
	})
}

// ToolStateAt is [Store.ToolState] for one who has just read a [Bearer.TeamVersion]. It needs no query for as
// long as that stays the same.
func (s *Store) ToolStateAt(ctx context.Context, team, id, version string) (*ToolState, error) {
	return s.toolStates.Get(team+" "+id, version, func() (*ToolState, int, error) {
		state, err := s.ToolState(ctx, team, id)
		if err != nil {
			return nil, 0, err
		}
		return state, state.weight(), nil
	})
}

func (s *Store) toolState(ctx context.Context, team, id string) (*ToolState, error) {
	integration, name, _ := strings.Cut(id, ".")
	var tools, head, learned string
	var hooked bool
	var migrated int
	fields := func(t *ToolState) []any {
		return []any{&tools, &head, &learned, &t.SecretsVersion, &hooked, &t.Connected, &t.Relisted, &migrated}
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
	if hooked {
		state.Hooks, err = s.Hooks(ctx, team)
	}
	return state, err
}

// renewSettings changes a team's [Bearer.TeamVersion].
const renewSettings = `UPDATE teams SET settings_stamp = $2 WHERE id = $1`

// changeSettings runs a statement that writes what a [ToolState] is read from, other than tools and secrets.
// If that changes a row, it renews the team's version.
func (s *Store) changeSettings(ctx context.Context, team, query string, args ...any) (changed bool, err error) {
	return s.changeAndRenew(ctx, team, renewSettings, query, args...)
}

// putSettings is changeSettings for one who need not know whether a row changed.
func (s *Store) putSettings(ctx context.Context, team, query string, args ...any) error {
	_, err := s.changeSettings(ctx, team, query, args...)
	return err
}

// renewToolsVersion changes [Store.ToolsVersion]. It belongs in the transaction that changes the tools.
func (s *Store) renewToolsVersion(ctx context.Context, team string) error {
	return s.exec(ctx, `UPDATE teams SET tools_stamp = $2 WHERE id = $1`, team, rand.Text())
}
