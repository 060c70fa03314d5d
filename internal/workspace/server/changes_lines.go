package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// replaceLine stores the line in the path or, for nil, removes it. It records a change for
// each station that differs, and one for the line if its name or their order does.
func (s *server) replaceLine(ctx context.Context, tx *store.Store, r request, line *api.Line) error {
	key := r.PathValue("key")
	before, err := tx.Line(ctx, r.Team, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if line == nil {
		err = tx.RemoveLine(ctx, r.Team, key)
	} else {
		err = tx.PutLine(ctx, r.Team, line)
	}
	for _, c := range lineChanges(key, before, line) {
		if err == nil {
			err = s.recordDetails(ctx, tx, r.Caller, c.Action, c.Kind, c.Key, c.Details)
		}
	}
	return err
}

func lineChanges(key string, before, after *api.Line) (changes []api.Change) {
	was, is := cmp.Or(before, &api.Line{}), cmp.Or(after, &api.Line{})
	left, place, reordered := map[string]int{}, 0, false
	for i, station := range was.Stations {
		left[station.Key] = i
	}
	for _, station := range is.Stations {
		var old api.Station
		if i, had := left[station.Key]; had {
			old, reordered, place = was.Stations[i], reordered || i < place, i
		}
		if delete(left, station.Key); !api.SameJSON(old, station) {
			changes = append(changes, api.Change{Action: api.Set, Kind: "station", Key: key + "/" + station.Key, Details: stationDetails(old, station)})
		}
	}
	for _, station := range was.Stations {
		if _, gone := left[station.Key]; gone {
			changes = append(changes, api.Change{Action: api.Removed, Kind: "station", Key: key + "/" + station.Key})
		}
	}
	switch {
	case after == nil && before != nil:
		return append(changes, api.Change{Action: api.Removed, Kind: "line", Key: key})
	case after != nil && (before == nil || was.Name != is.Name || reordered):
		return slices.Insert(changes, 0, api.Change{Action: api.Set, Kind: "line", Key: key})
	}
	return changes
}

func stationDetails(old, station api.Station) api.ChangeDetails {
	note := []string{fmt.Sprintf("tools: %d", len(station.Tools))}
	for _, fact := range [][2]string{{"harness", station.Harness}, {"profile", station.Profile}, {"passes to", strings.Join(station.PassesTo, " and ")}} {
		if fact[1] != "" {
			note = append(note, fact[0]+": "+fact[1])
		}
	}
	had := api.OfferOf(old.Tools).Names
	return api.ChangeDetails{Note: strings.Join(note, ", "), Added: slices.DeleteFunc(slices.Clone(station.Tools), func(id string) bool { return had[id] })}
}
