package store

import (
	"context"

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

// Line returns one, with its stations in order.
func (s *Store) Line(ctx context.Context, team, key string) (*api.Line, error) {
	line, err := one(ctx, s, func(l *api.Line) []any { return []any{&l.Key, &l.Name} }, `SELECT id, name FROM lines WHERE team = $1 AND id = $2`, team, key)
	if err == nil {
		line.Stations, err = all(ctx, s, stationFields, `SELECT `+stationColumns+` FROM stations WHERE team = $1 AND line = $2 ORDER BY place`, team, key)
	}
	return line, err
}

// PutLine stores a line, in place of any with that key.
func (s *Store) PutLine(ctx context.Context, team string, line *api.Line) error {
	return s.Atomically(ctx, func(tx *Store) error {
		err := tx.RemoveLine(ctx, team, line.Key)
		if err == nil {
			err = tx.exec(ctx, `INSERT INTO lines (team, id, name) VALUES ($1, $2, $3)`, team, line.Key, prose{&line.Name})
		}
		for i := 0; i < len(line.Stations) && err == nil; i++ {
			s := &line.Stations[i]
			err = tx.exec(ctx, `INSERT INTO stations (`+stationColumns+`, team, line, place) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
				s.Key, prose{&s.Name}, s.Harness, s.Profile, inJSON(orNull(&s.PassesTo)), inJSON(orNull(&s.Tools)), team, line.Key, i)
		}
		return err
	})
}

// RemoveLine removes one with its stations.
func (s *Store) RemoveLine(ctx context.Context, team, key string) error {
	return s.exec(ctx, `DELETE FROM lines WHERE team = $1 AND id = $2`, team, key)
}
