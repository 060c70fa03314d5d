package store

import (
	"context"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const stationColumns = `id, name, harness, profile, passes_to, tools`

func stationFields(s *api.Station) []any {
	return []any{&s.Key, &s.Name, &s.Harness, &s.Profile, inJSON(&s.PassesTo), inJSON(&s.Tools)}
}

// orNull keeps a list that was not given apart from an empty one, as Terraform does.
func orNull(list *[]string) *[]string {
	if *list == nil {
		return nil
	}
	return list
}

// Line returns a line, with its stations in order.
func (s *Store) Line(ctx context.Context, team, key string) (*api.Line, error) {
	fields := func(l *api.Line) []any { return []any{&l.Key, &l.Name} }
	line, err := queryOne(ctx, s, fields, `SELECT id, name FROM lines WHERE team = $1 AND id = $2`, team, key)
	if err != nil {
		return nil, err
	}
	line.Stations, err = queryAll(ctx, s, stationFields,
		`SELECT `+stationColumns+` FROM stations WHERE team = $1 AND line = $2 ORDER BY place`, team, key)
	return line, err
}

// Lines lists a team's lines, by key.
func (s *Store) Lines(ctx context.Context, team string) ([]*api.Line, error) {
	keys, err := s.queryStrings(ctx, `SELECT id FROM lines WHERE team = $1`, team)
	if err != nil {
		return nil, err
	}
	slices.Sort(keys)
	lines := make([]*api.Line, len(keys))
	for i, key := range keys {
		lines[i], err = s.Line(ctx, team, key)
		if err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// PutLine stores a line, in place of any with that key.
func (s *Store) PutLine(ctx context.Context, team string, line *api.Line) error {
	return s.Atomically(ctx, team, func(tx *Store) error {
		if err := tx.RemoveLine(ctx, team, line.Key); err != nil {
			return err
		}
		err := tx.exec(ctx, `INSERT INTO lines (team, id, name) VALUES ($1, $2, $3)`, team, line.Key, line.Name)
		if err != nil {
			return err
		}
		for place, station := range line.Stations {
			err := tx.exec(ctx, `
				INSERT INTO stations (`+stationColumns+`, team, line, place)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
				station.Key, station.Name, station.Harness, station.Profile,
				inJSON(orNull(&station.PassesTo)), inJSON(orNull(&station.Tools)), team, line.Key, place)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// RemoveLine removes a line with its stations.
func (s *Store) RemoveLine(ctx context.Context, team, key string) error {
	return s.exec(ctx, `DELETE FROM lines WHERE team = $1 AND id = $2`, team, key)
}
