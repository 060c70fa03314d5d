package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (s *server) lines(ctx context.Context, r request) ([]*api.Line, error) {
	return s.Store.Lines(ctx, r.Team)
}

// findStation takes KEY or LINE/KEY.
func (s *server) findStation(ctx context.Context, team, asked string) (line, key string, err error) {
	lines, err := s.Store.Lines(ctx, team)
	if err != nil {
		return "", "", err
	}
	var all, found []string
	for _, l := range lines {
		for _, station := range l.Stations {
			whole := l.Key + "/" + station.Key
			if all = append(all, station.Key); asked == station.Key || asked == whole {
				line, key, found = l.Key, station.Key, append(found, whole)
			}
		}
	}
	switch {
	case len(all) == 0:
		err = api.Errorf(api.NotFound, "the team %s has no stations; make one with: spotlight stations set KEY --tool PATTERN", team)
	case len(found) == 0:
		err = api.Errorf(api.NotFound, "no station has the key %q; there are: %s", asked, strings.Join(all, ", "))
	case len(found) > 1:
		err = api.Errorf(api.BadRequest, "several lines have that station; give %s", strings.Join(found, " or "))
	}
	return line, key, err
}

// matchTools returns the sorted IDs of the tools that patterns match. Each must match some.
func (s *server) matchTools(ctx context.Context, team string, patterns []string) ([]string, error) {
	sets, err := s.outlinesFor(ctx, team, patterns)
	if err != nil {
		return nil, err
	}
	return matchIn(sets, patterns)
}

func matchIn(sets []*toolspec.Set, patterns []string) ([]string, error) {
	var ids []string
	for _, pattern := range patterns {
		before, why := len(ids), ""
		for _, set := range sets {
			within, named := api.PatternWithin(set.Integration, pattern)
			if within == "" {
				continue
			}
			set.Warnings, set.Described = nil, nil
			chosen := set.Select([]string{within}, nil)
			for _, t := range chosen.Tools {
				ids = append(ids, t.ID)
			}
			if named && len(chosen.Warnings) > 0 {
				why = ": " + chosen.Warnings[0].Message
			}
		}
		if len(ids) == before {
			return nil, api.Errorf(api.NoTool, "no tool matches %q%s", pattern, why)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// changeLine stores what change makes of the line in the path, given the place on it of the station in the path, or -1.
func (s *server) changeLine(ctx context.Context, r request, change func(line *api.Line, place int) error) error {
	if err := api.CheckKey(r.PathValue("key")); err != nil {
		return api.Errorf(api.BadRequest, "a line's key %s", err)
	}
	return s.Store.Atomically(ctx, func(tx *store.Store) error {
		line, err := tx.Line(ctx, r.Team, r.PathValue("key"))
		if errors.Is(err, store.ErrNotFound) {
			line, err = &api.Line{Key: r.PathValue("key")}, nil
		}
		if err == nil {
			err = change(line, slices.IndexFunc(line.Stations, func(s api.Station) bool { return s.Key == r.PathValue("station") }))
		}
		if err != nil {
			return err
		}
		if faults := line.Faults(); len(faults) > 0 {
			return api.Errorf(api.Unusable, "%s", faults[0].Message)
		}
		return s.replaceLine(ctx, tx, r, line)
	})
}

func (s *server) putStation(ctx context.Context, r request, station api.Station) (_ *api.Station, err error) {
	station.Key = r.PathValue("station")
	if station.Tools, err = s.matchTools(ctx, r.Team, station.Tools); err != nil {
		return nil, err
	}
	return &station, s.changeLine(ctx, r, func(line *api.Line, place int) error {
		if place < 0 {
			line.Stations = append(line.Stations, station)
		} else {
			line.Stations[place] = station
		}
		return nil
	})
}

func (s *server) removeStation(ctx context.Context, r request) (none struct{}, err error) {
	return none, s.changeLine(ctx, r, func(line *api.Line, place int) error {
		if place < 0 {
			return api.Errorf(api.NotFound, "the line %s has no station %q", line.Key, r.PathValue("station"))
		}
		line.Stations = slices.Delete(line.Stations, place, place+1)
		return nil
	})
}
