package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Head is the small part of an integration, which every call reads.
type Head struct {
	Name        string               `json:"name"`
	Connection  *toolspec.Connection `json:"connection,omitzero"`
	TLS         *toolspec.TLS        `json:"tls,omitzero"`
	TokenOrigin string               `json:"tokenOrigin,omitempty"`
	Audience    string               `json:"audience,omitempty"`
	Described   *toolspec.Described  `json:"described,omitzero"`
	Source      string               `json:"source,omitempty"`
	Tools       int                  `json:"tools"`
	Waiting     int                  `json:"waiting"`
	Hosts       []string             `json:"hosts,omitempty"`
	Secrets     []string             `json:"secrets,omitempty"`
	Limits      api.Limits           `json:"limits,omitzero"`
	Security    api.Security         `json:"security,omitzero"`
	// Rules is a digest of the definition, apart from where its source is read.
	Rules string `json:"rules,omitempty"`
	// Headers is a digest of the headers that go on every request to the source, if there are any.
	Headers string `json:"headers,omitempty"`
	// Indirect lists those of Secrets that no tool's auth names, such as a client secret or one that fills an input.
	Indirect []string `json:"indirect,omitempty"`
}

// Set returns the integration's tool set, with no tools yet.
func (h *Head) Set(id string) *toolspec.Set {
	set := toolspec.NewSet(id, h.Name)
	set.Connection = h.Connection
	set.TLS = h.TLS
	set.TokenOrigin = h.TokenOrigin
	set.Audience = h.Audience
	set.Schemes = h.Security.Schemes
	set.Described = h.Described
	return set
}

// Integration is an integration without its tools.
type Integration struct {
	ID        string
	AppliedBy string
	AppliedAt time.Time
	Head
	Warnings []toolspec.Warning
}

const integrationColumns = `id, applied_by, applied_at, head, warnings`

func (i *Integration) fields() []any {
	return []any{&i.ID, &i.AppliedBy, micros{&i.AppliedAt}, inJSON(&i.Head), inJSON(&i.Warnings)}
}

// Integrations lists a team's integrations, by ID.
func (s *Store) Integrations(ctx context.Context, team string) ([]Integration, error) {
	const query = `SELECT ` + integrationColumns + ` FROM integrations WHERE team = $1`
	found, err := queryAll(ctx, s, (*Integration).fields, query, team)
	slices.SortFunc(found, func(a, b Integration) int { return strings.Compare(a.ID, b.ID) })
	return found, err
}

// Integration returns a team's integration by its ID.
func (s *Store) Integration(ctx context.Context, team, id string) (*Integration, error) {
	const query = `SELECT ` + integrationColumns + ` FROM integrations WHERE team = $1 AND id = $2`
	return queryOne(ctx, s, (*Integration).fields, query, team, id)
}

// IntegrationIDs lists the IDs of a team's integrations, in order.
func (s *Store) IntegrationIDs(ctx context.Context, team string) ([]string, error) {
	ids, err := s.queryStrings(ctx, `SELECT id FROM integrations WHERE team = $1`, team)
	slices.Sort(ids)
	return ids, err
}

// Head returns an integration's head alone, without reading its warnings.
func (s *Store) Head(ctx context.Context, team, id string) (*Head, error) {
	return queryOne(ctx, s, jsonColumn[Head], `SELECT head FROM integrations WHERE team = $1 AND id = $2`, team, id)
}

// PutIntegration stores an integration, with the types that its tools share and its sealed
// definition. It leaves the tools as they are.
func (s *Store) PutIntegration(
	ctx context.Context, team string, i *Integration, types string, definition []byte,
) error {
	return s.Atomically(ctx, team, func(tx *Store) error {
		const withSameTypes = `SELECT head FROM integrations WHERE team = $1 AND id = $2 AND COALESCE(types, $3) = $4`
		before, err := queryOne(ctx, tx, jsonColumn[Head], withSameTypes, team, i.ID, []byte{}, []byte(types))
		if errors.Is(err, ErrNotFound) || err == nil && before.Name != i.Name {
			err = tx.renewToolsVersion(ctx, team)
		}
		if err != nil {
			return err
		}
		err = tx.putSettings(ctx, team, `
			INSERT INTO integrations (`+integrationColumns+`, team, types, definition)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (team, id) DO UPDATE SET
				applied_by = excluded.applied_by, applied_at = excluded.applied_at, head = excluded.head,
				warnings = excluded.warnings, types = excluded.types, definition = excluded.definition`,
			append(i.fields(), team, []byte(types), definition)...)
		if err != nil {
			return err
		}
		if err := tx.dropStrayConnections(ctx, team, i); err != nil {
			return err
		}
		return tx.putSecretUses(ctx, team, i)
	})
}

// putSecretUses replaces the record of which secrets an integration needs.
func (s *Store) putSecretUses(ctx context.Context, team string, i *Integration) error {
	if err := s.exec(ctx, `DELETE FROM secret_uses WHERE team = $1 AND integration = $2`, team, i.ID); err != nil {
		return err
	}
	for _, name := range i.Secrets {
		err := s.exec(ctx, `INSERT INTO secret_uses (team, integration, secret) VALUES ($1, $2, $3)`, team, i.ID, name)
		if err != nil {
			return err
		}
	}
	return nil
}

// PutHead stores a change to an integration's warnings or its head, other than to its name.
func (s *Store) PutHead(ctx context.Context, team string, i *Integration) error {
	return s.putSettings(ctx, team, `UPDATE integrations SET head = $1, warnings = $2 WHERE team = $3 AND id = $4`,
		inJSON(&i.Head), inJSON(&i.Warnings), team, i.ID)
}

// RemoveIntegration removes an integration with its tools.
func (s *Store) RemoveIntegration(ctx context.Context, team, id string) error {
	return s.Atomically(ctx, team, func(tx *Store) error {
		if err := tx.renewToolsVersion(ctx, team); err != nil {
			return err
		}
		return tx.exec(ctx, `DELETE FROM integrations WHERE team = $1 AND id = $2`, team, id)
	})
}
