package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// findStation returns the line and the key of the station that is asked for as KEY or LINE/KEY.
func findStation(ctx context.Context, db *store.Store, team, asked string) (line, key string, err error) {
	lines, err := db.Lines(ctx, team)
	if err != nil {
		return "", "", err
	}
	var all, found []string
	for _, l := range lines {
		for _, station := range l.Stations {
			all = append(all, station.Key)
			whole := l.Key + "/" + station.Key
			if asked == station.Key || asked == whole {
				line = l.Key
				key = station.Key
				found = append(found, whole)
			}
		}
	}
	switch {
	case len(all) == 0:
		err = api.Errorf(api.NotFound,
			"the team %s has no stations; make one with: spotlight stations set KEY --tool PATTERN", team)
	case len(found) == 0:
		err = api.Errorf(api.NotFound, "no station has the key %q; there are: %s", asked, strings.Join(all, ", "))
	case len(found) > 1:
		err = api.Errorf(api.BadRequest, "several lines have that station; give %s", strings.Join(found, " or "))
	}
	return line, key, err
}

// editLine stores what edit makes of the line in the path, which is made if it is new. edit is given the place on
// that line of the station in the path, or -1.
func (s *server) editLine(ctx context.Context, r request, edit func(line *api.Line, place int) error) error {
	key := r.PathValue("key")
	if err := api.CheckKey(key); err != nil {
		return api.Errorf(api.BadRequest, "a line's key %s", err)
	}
	return s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		line, err := tx.Line(ctx, r.Team, key)
		if errors.Is(err, store.ErrNotFound) {
			line = &api.Line{Key: key}
		} else if err != nil {
			return err
		}
		place := slices.IndexFunc(line.Stations, func(station api.Station) bool {
			return station.Key == r.PathValue("station")
		})
		if err := edit(line, place); err != nil {
			return err
		}
		if faults := line.Faults(); len(faults) > 0 {
			return api.Errorf(api.Unusable, "%s", faults[0].Message)
		}
		return s.replaceLine(ctx, tx, r, line)
	})
}

func (s *server) setStation(ctx context.Context, r request, station api.Station) (*api.Station, error) {
	tools, err := s.catalog.Match(ctx, r.Team, station.Tools)
	if err != nil {
		return nil, err
	}
	station.Key = r.PathValue("station")
	station.Tools = tools
	err = s.editLine(ctx, r, func(line *api.Line, place int) error {
		if place < 0 {
			line.Stations = append(line.Stations, station)
		} else {
			line.Stations[place] = station
		}
		return nil
	})
	return &station, err
}

func (s *server) removeStation(ctx context.Context, r request) (empty, error) {
	return empty{}, s.editLine(ctx, r, func(line *api.Line, place int) error {
		if place < 0 {
			return api.Errorf(api.NotFound, "the line %s has no station %q", line.Key, r.PathValue("station"))
		}
		line.Stations = slices.Delete(line.Stations, place, place+1)
		return nil
	})
}
