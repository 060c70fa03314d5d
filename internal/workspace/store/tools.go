package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Tool is one tool, with all that calling it needs.
type Tool struct {
	*toolspec.Tool
	// Set holds this tool alone.
	Set  *toolspec.Set
	Head Head
	// Learned is the shape of its answers so far.
	Learned string
	// Hooked and Connected say that its team has hooks, and connections, so that a call in any other need not ask.
	Hooked, Connected bool
	// SecretsVersion saves a call from asking [Store.SecretsVersion].
	SecretsVersion string
}

// Tool returns the tool with that ID. It reads no other.
func (s *Store) Tool(ctx context.Context, team, id string) (*Tool, error) {
	integration, name, _ := strings.Cut(id, ".")
	var body, types []byte
	t, err := one(ctx, s, func(t *Tool) []any {
		return []any{&body, &t.Learned, inJSON(&t.Head), &types, &t.Hooked, &t.Connected, &t.SecretsVersion}
	}, `
		SELECT t.body, t.learned, i.head, CASE WHEN t.needs_types THEN i.types END,
			EXISTS (SELECT 1 FROM hooks WHERE team = $1), EXISTS (SELECT 1 FROM connections WHERE team = $1), `+secretsVersion+`
		FROM tools t JOIN integrations i ON i.team = t.team AND i.id = t.integration
		WHERE t.team = $1 AND t.integration = $2 AND t.name = $3`, team, integration, name)
	if err != nil {
		return nil, err
	}
	t.Tool = &toolspec.Tool{}
	if err := s.decodeTool(body, t.Tool); err != nil {
		return nil, err
	}
	t.Set = t.Head.Set(integration)
	t.Set.Types, t.Set.Tools = string(types), []toolspec.Tool{*t.Tool}
	return t, nil
}

// ToolRow is a tool in the form that is stored.
type ToolRow struct {
	name, hash, route                  string
	waits, needsTypes, sealed, renamed bool
	outline, body                      []byte
}

// ToolRows encodes tools, which is best done before a transaction holds others up.
func ToolRows(tools []toolspec.Tool) ([]ToolRow, error) {
	rows, errs := make([]ToolRow, len(tools)), make([]error, len(tools))
	parallel.Each(len(tools), func(i int) {
		t := &tools[i]
		body, err := api.Marshal(t)
		brief, briefErr := api.Marshal(outline(*t))
		sum := sha256.Sum256(body)
		rows[i] = ToolRow{t.Name, hex.EncodeToString(sum[:16]), t.Address().Operation, t.Approval != nil, t.GraphQL != nil, PublicEndpoint(t) != t.Endpoint(), len(t.PlainNames) > 0, brief, body}
		errs[i] = errors.Join(err, briefErr)
	})
	return rows, errors.Join(errs...)
}

// ToolPlan is what must be written for an integration to have certain tools.
type ToolPlan struct {
	api.Changes
	// AddedNames and ChangedNames name the tools that Changes counts.
	AddedNames, ChangedNames []string

	team, integration string
	put               []ToolRow
	remove            map[string]ToolRow
}

// PlanTools compares rows with the tools that are stored.
func (s *Store) PlanTools(ctx context.Context, team, integration string, rows []ToolRow) (*ToolPlan, error) {
	stored, err := all(ctx, s, func(r *ToolRow) []any { return []any{&r.name, &r.hash, &r.waits} },
		`SELECT name, hash, waits FROM tools WHERE team = $1 AND integration = $2`, team, integration)
	p := &ToolPlan{team: team, integration: integration, remove: make(map[string]ToolRow, len(stored))}
	for _, row := range stored {
		p.remove[row.name] = row
	}
	for _, row := range rows {
		old, had := p.remove[row.name]
		delete(p.remove, row.name)
		switch {
		case !had:
			p.AddedNames = append(p.AddedNames, row.name)
		case old.hash != row.hash:
			p.ChangedNames = append(p.ChangedNames, row.name)
		case !row.sealed: // one that is may be under a key that has been lost
			continue
		}
		if p.put = append(p.put, row); old.waits && !row.waits {
			p.Freed = append(p.Freed, row.name)
		}
	}
	p.Added, p.Changed, p.Removed = len(p.AddedNames), len(p.ChangedNames), len(p.remove)
	return p, err
}

// RemovedNames names the tools that the plan removes, in order.
func (p *ToolPlan) RemovedNames() []string { return slices.Sorted(maps.Keys(p.remove)) }

// PutTools carries out a plan, in the transaction that made it. A tool keeps what
// was learned of it for as long as it keeps its route.
func (s *Store) PutTools(ctx context.Context, p *ToolPlan) error {
	if p.Added+p.Changed+p.Removed > 0 {
		if err := s.renewToolsVersion(ctx, p.team); err != nil {
			return err
		}
	}
	_, err := among(ctx, s, itself[string], `DELETE FROM tools WHERE team = $1 AND integration = $2 AND name IN (%[1]s) RETURNING name`, p.RemovedNames(), p.team, p.integration)
	if err != nil {
		return err
	}
	put, err := s.q.PrepareContext(ctx, `
		INSERT INTO tools (team, integration, name, hash, route, waits, needs_types, outline, body, renamed, learned)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '')
		ON CONFLICT (team, integration, name) DO UPDATE SET hash = excluded.hash, route = excluded.route, waits = excluded.waits,
			needs_types = excluded.needs_types, outline = excluded.outline, body = excluded.body, renamed = excluded.renamed,
			learned = CASE WHEN tools.route = excluded.route THEN tools.learned ELSE '' END`)
	if err != nil {
		return err
	}
	defer func() { _ = put.Close() }() // each run has reported its own error
	// The transaction ends with ctx, so no row needs a goroutine to watch it.
	unwatched := context.WithoutCancel(ctx)
	for _, r := range p.put {
		if r.sealed {
			if r.body, err = s.sealer.Seal(r.body, toolLabel); err != nil {
				return err
			}
		}
		if _, err := put.ExecContext(unwatched, p.team, p.integration, r.name, r.hash, prose{&r.route}, r.waits, r.needsTypes, r.outline, r.body, r.renamed); err != nil {
			return err
		}
	}
	return nil
}

// Learn replaces the shape that t was read with. If another call has changed it
// since, that one stands, and a later answer adds what is missing.
func (s *Store) Learn(ctx context.Context, team string, t *Tool, shape string) error {
	return s.exec(ctx, `UPDATE tools SET learned = $1 WHERE team = $2 AND integration = $3 AND name = $4 AND learned = $5`,
		shape, team, t.Set.Integration, t.Name, t.Learned)
}
