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

// replaceLine stores the line in the path or, for nil, removes it. It records each change that this makes.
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
	if err != nil {
		return err
	}
	for _, change := range lineChanges(key, before, line) {
		if err := tx.RecordChange(ctx, r.Caller, s.Now(), change); err != nil {
			return err
		}
	}
	return nil
}

// lineChanges returns a change for each station that differs, and one for the line if its name or the order of its
// stations does. before is nil for a new line, and after for one that is removed.
func lineChanges(key string, before, after *api.Line) []api.Change {
	was := cmp.Or(before, &api.Line{})
	is := cmp.Or(after, &api.Line{})
	changes, reordered := stationChanges(key, was.Stations, is.Stations)
	switch {
	case after == nil && before != nil:
		return append(changes, api.Change{Action: api.Removed, Kind: "line", Key: key})
	case after != nil && (before == nil || was.Name != is.Name || reordered):
		return slices.Insert(changes, 0, api.Change{Action: api.Set, Kind: "line", Key: key})
	}
	return changes
}

// stationChanges also reports whether the stations that are in both lists are in another order.
func stationChanges(line string, before, after []api.Station) (changes []api.Change, reordered bool) {
	// Each station is taken out of oldPlaces as it is found, which leaves those that were removed.
	oldPlaces := map[string]int{}
	for place, station := range before {
		oldPlaces[station.Key] = place
	}
	lastPlace := 0
	for _, station := range after {
		var old api.Station
		if place, had := oldPlaces[station.Key]; had {
			old = before[place]
			reordered = reordered || place < lastPlace
			lastPlace = place
			delete(oldPlaces, station.Key)
		}
		if !api.SameJSON(old, station) {
			changes = append(changes, api.Change{
				Action:  api.Set,
				Kind:    "station",
				Key:     line + "/" + station.Key,
				Details: stationDetails(old, station),
			})
		}
	}
	for _, station := range before {
		if _, removed := oldPlaces[station.Key]; removed {
			changes = append(changes, api.Change{
				Action:  api.Removed,
				Kind:    "station",
				Key:     line + "/" + station.Key,
				Details: api.ChangeDetails{Taken: station.Tools},
			})
		}
	}
	return changes, reordered
}

func stationDetails(old, station api.Station) api.ChangeDetails {
	note := fmt.Sprintf("tools: %d", len(station.Tools))
	if station.Harness != "" {
		note += ", harness: " + station.Harness
	}
	if station.Profile != "" {
		note += ", profile: " + station.Profile
	}
	if len(station.PassesTo) > 0 {
		note += ", passes to: " + strings.Join(station.PassesTo, " and ")
	}
	return api.ChangeDetails{Note: note, Added: toolsOnlyAt(station, old), Taken: toolsOnlyAt(old, station)}
}

// toolsOnlyAt returns the tools that one station holds, and the other does not.
func toolsOnlyAt(station, other api.Station) []string {
	shared := api.OfferOf(other.Tools).Names
	return slices.DeleteFunc(slices.Clone(station.Tools), func(id string) bool { return shared[id] })
}
