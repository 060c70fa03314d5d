package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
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
	// Version, if its reader has set it, is that of a [ToolState] that was read before it.
	Version string
}

// Tool returns the tool with that ID. It reads no other.
func (s *Store) Tool(ctx context.Context, team, id string) (*Tool, error) {
	integration, name, _ := strings.Cut(id, ".")
	var body, sources, types []byte
	fields := func(t *Tool) []any { return []any{&body, &sources, &t.Learned, inJSON(&t.Head), &types} }
	t, err := queryOne(ctx, s, fields, `
		SELECT t.body, t.id_sources, t.learned, i.head, CASE WHEN t.needs_types THEN i.types END
		FROM tools t JOIN integrations i ON i.team = t.team AND i.id = t.integration
		WHERE t.team = $1 AND t.integration = $2 AND t.name = $3`, team, integration, name)
	if err != nil {
		return nil, err
	}
	t.Tool = &toolspec.Tool{}
	if err := s.decodeTool(body, t.Tool); err != nil {
		return nil, err
	}
	if len(sources) > 0 {
		if err := api.Unmarshal(sources, &t.IDSources); err != nil {
			return nil, err
		}
	}
	t.Set = t.Head.Set(integration)
	t.Set.Types = string(types)
	t.Set.Tools = []toolspec.Tool{*t.Tool}
	return t, nil
}

// ToolRow is a tool in the form that is stored.
type ToolRow struct {
	name, hash, route string
	waits             bool
	// needsTypes says that calling the tool takes the types that its set shares.
	needsTypes bool
	// sealsOutline says that the outline may hold the path of an action, where there can be a key.
	sealsOutline bool
	// current says that a stored row is sealed, and under the present key.
	current bool
	// renamed says that a pattern may know the tool by another name.
	renamed       bool
	outline, body []byte
	// idSources is kept out of body and hash, since a change to other tools is no change to this one.
	idSources []byte
}

// ToolRows encodes tools, which is best done before a transaction holds others up.
func ToolRows(tools []toolspec.Tool) ([]ToolRow, error) {
	rows := make([]ToolRow, len(tools))
	errs := make([]error, len(tools))
	outlines := make([]toolspec.Tool, len(tools))
	parallel.Each(len(tools), func(i int) { outlines[i] = tools[i].Outline() })
	index := toolspec.NewIndex(outlines)
	parallel.Each(len(tools), func(i int) {
		rows[i], errs[i] = newToolRow(&tools[i], &outlines[i], index.IDSources(&tools[i]))
	})
	return rows, errors.Join(errs...)
}

func newToolRow(t, outline *toolspec.Tool, sources []toolspec.IDSource) (ToolRow, error) {
	body, bodyErr := api.Marshal(t)
	brief, briefErr := api.Marshal(outline)
	idSources, sourcesErr := api.Marshal(sources)
	sum := sha256.Sum256(body)
	return ToolRow{
		name:         t.Name,
		hash:         hex.EncodeToString(sum[:16]),
		route:        routeOf(t),
		waits:        t.Approval != nil,
		needsTypes:   t.NeedsTypes(),
		sealsOutline: t.Action != nil || len(t.Overlaps) > 0,
		renamed:      len(t.PlainNames) > 0,
		outline:      brief,
		body:         body,
		idSources:    idSources,
	}, errors.Join(bodyErr, briefErr, sourcesErr)
}

// operationOf is the operation of a tool's address, with nothing hidden.
func operationOf(t *toolspec.Tool) string {
	if t.Action == nil {
		return t.Address().Operation
	}
	return t.Action.Request.Method + " " + cmp.Or(urls.Split(t.Endpoint()).Path, "/")
}

// routeOf stands for a tool's operation. It is only compared, so that of an action, which may hold a key, is a hash.
func routeOf(t *toolspec.Tool) string {
	if t.Action == nil {
		return operationOf(t)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(operationOf(t))))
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
	header, err := s.sealer.Header()
	if err != nil {
		return nil, err
	}
	fields := func(r *ToolRow) []any { return []any{&r.name, &r.hash, &r.route, &r.waits, &r.idSources, &r.current} }
	stored, err := queryAll(ctx, s, fields, `
		SELECT name, hash, route, waits, id_sources, substr(body, 1, $3) = $4
		FROM tools WHERE team = $1 AND integration = $2`, team, integration, len(header), header)
	if err != nil {
		return nil, err
	}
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
		case old.current && bytes.Equal(old.idSources, row.idSources):
			continue
		}
		p.put = append(p.put, row)
		if old.waits && !row.waits {
			p.Freed = append(p.Freed, row.name)
		}
	}
	p.addFreedByRename(rows)
	p.Added = len(p.AddedNames)
	p.Changed = len(p.ChangedNames)
	p.Removed = len(p.remove)
	return p, nil
}

// addFreedByRename completes Freed with each new name under which an operation that waited now runs without asking.
func (p *ToolPlan) addFreedByRename(rows []ToolRow) {
	waited := map[string]bool{}
	for _, old := range p.remove {
		waited[old.route] = waited[old.route] || old.waits
	}
	added := make(map[string]bool, len(p.AddedNames))
	for _, name := range p.AddedNames {
		added[name] = true
	}
	for _, row := range rows {
		if added[row.name] && !row.waits && waited[row.route] {
			p.Freed = append(p.Freed, row.name)
		}
	}
	slices.Sort(p.Freed)
}

// ChangesTools reports whether the plan adds, changes or removes any tool.
func (p *ToolPlan) ChangesTools() bool { return p.Added+p.Changed+p.Removed > 0 }

// RemovedNames names the tools that the plan removes, in order.
func (p *ToolPlan) RemovedNames() []string { return slices.Sorted(maps.Keys(p.remove)) }

// PutTools carries out a plan, in the transaction that made it. A tool keeps what
// was learned of it for as long as it keeps its route.
func (s *Store) PutTools(ctx context.Context, p *ToolPlan) error {
	// A tool that is only sealed again counts, since listings left it out while a lost key sealed it.
	if len(p.put)+len(p.remove) > 0 {
		if err := s.renewToolsVersion(ctx, p.team); err != nil {
			return err
		}
	}
	const remove = `DELETE FROM tools WHERE team = $1 AND integration = $2 AND name IN (%[1]s) RETURNING name`
	if _, err := queryIn(ctx, s, oneColumn[string], remove, p.RemovedNames(), p.team, p.integration); err != nil {
		return err
	}
	const put = `
		INSERT INTO tools
			(team, integration, name, hash, route, waits, needs_types, outline, body, renamed, id_sources, learned)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, '')
		ON CONFLICT (team, integration, name) DO UPDATE SET
			hash = excluded.hash, route = excluded.route, waits = excluded.waits, needs_types = excluded.needs_types,
			outline = excluded.outline, body = excluded.body, renamed = excluded.renamed, id_sources = excluded.id_sources,
			learned = CASE WHEN tools.route = excluded.route OR tools.hash = excluded.hash THEN tools.learned ELSE '' END`
	// The transaction ends with ctx, so no row needs a goroutine to watch it.
	unwatched := context.WithoutCancel(ctx)
	for _, r := range p.put {
		if err := s.sealTool(&r); err != nil {
			return err
		}
		_, err := s.q.ExecContext(unwatched, put, p.team, p.integration,
			r.name, r.hash, validText{&r.route}, r.waits, r.needsTypes, r.outline, r.body, r.renamed, r.idSources)
		if err != nil {
			return err
		}
	}
	return nil
}

// Learn replaces the shape that t was read with. If another call has changed it
// since, that one stands, and a later answer adds what is missing.
func (s *Store) Learn(ctx context.Context, team string, t *Tool, shape string) error {
	return s.putSettings(ctx, team, `
		UPDATE tools SET learned = $1 WHERE team = $2 AND integration = $3 AND name = $4 AND learned = $5`,
		shape, team, t.Set.Integration, t.Name, t.Learned)
}
