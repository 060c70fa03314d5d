package catalog

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// breaksOf says what stops working if a request's set takes the place of the stored one. It writes nothing.
func (c *Catalog) breaksOf(
	ctx context.Context, db *store.Store, a *applyRequest, set *toolspec.Set,
) (breaks api.Breaks, err error) {
	team := a.by.Team
	before, err := integrationIfAny(ctx, db, team, set.Integration)
	if before == nil {
		return breaks, err
	}
	after := newHead(set, a)
	breaks, err = usersOf(ctx, db, team, before.ID, set.Tools, after.Target())
	if err != nil {
		return breaks, err
	}
	breaks.Limits = before.Limits.ResetBy(a.Limits)
	breaks.Hosts = c.hostsLost(ctx, db, team, before, a.Hosts)
	return breaks, nil
}

// usersOf finds the stations and accounts that an integration fails, if it keeps only these tools and this target.
func usersOf(
	ctx context.Context, db *store.Store, team, id string, tools []toolspec.Tool, target string,
) (breaks api.Breaks, err error) {
	breaks.Stranded, err = strandedAtStations(ctx, db, team, id, tools)
	if err != nil {
		return breaks, err
	}
	connections, err := db.Connections(ctx, team, "", id)
	for _, connection := range connections {
		if connection.Integration == id && connection.Target != target && connection.Ended == "" {
			breaks.Disconnected = append(breaks.Disconnected, api.Disconnected{Holder: connection.Holder})
		}
	}
	slices.SortFunc(breaks.Disconnected, func(a, b api.Disconnected) int { return strings.Compare(a.Holder, b.Holder) })
	return breaks, err
}

// strandedAtStations returns the stored tools that a station holds, and that are not among those kept.
func strandedAtStations(
	ctx context.Context, db *store.Store, team, id string, kept []toolspec.Tool,
) ([]api.Stranded, error) {
	holders, err := stationsByTool(ctx, db, team)
	if err != nil {
		return nil, err
	}
	for i := range kept {
		delete(holders, kept[i].ID)
	}
	var stranded []api.Stranded
	for tool, stations := range holders {
		if strings.HasPrefix(tool, id+".") {
			stranded = append(stranded, api.Stranded{Tool: tool, Stations: stations})
		}
	}
	if len(stranded) == 0 {
		return nil, nil
	}
	// A station may hold a tool that an earlier apply took away.
	withoutAny, err := db.PlanTools(ctx, team, id, nil)
	if err != nil {
		return nil, err
	}
	stored := sortedSet(toolIDs(id, withoutAny.RemovedNames()))
	stranded = slices.DeleteFunc(stranded, func(s api.Stranded) bool {
		_, isStored := slices.BinarySearch(stored, s.Tool)
		return !isStored
	})
	slices.SortFunc(stranded, func(a, b api.Stranded) int { return strings.Compare(a.Tool, b.Tool) })
	return stranded, nil
}

// stationsByTool returns the stations that hold each tool, as LINE/KEY.
func stationsByTool(ctx context.Context, db *store.Store, team string) (map[string][]string, error) {
	lines, err := db.Lines(ctx, team)
	holders := map[string][]string{}
	for _, line := range lines {
		for _, station := range line.Stations {
			for _, id := range station.Tools {
				holders[id] = append(holders[id], line.Key+"/"+station.Key)
			}
		}
	}
	return holders, err
}

// hostsLost returns the hosts that were allowed and are not among those kept. It leaves out any that the
// old definition or its location named, since that host goes with whatever named it.
func (c *Catalog) hostsLost(
	ctx context.Context, db *store.Store, team string, before *store.Integration, kept []string,
) []string {
	if source, err := url.Parse(before.Source); err == nil {
		kept = append(slices.Clip(kept), source.Host)
	}
	isKept := func(host string) bool { return slices.Contains(kept, host) }
	// A server has its own list, and so trusts none of these.
	lost := slices.DeleteFunc(slices.Clone(c.Reach(before.Hosts).TrustHosts), isKept)
	if len(lost) == 0 {
		return nil
	}
	// A definition that cannot be read, or that a saved set lacks, must not stop the apply that replaces it.
	text, _ := c.definitionText(ctx, db, team, before.ID)
	def, err := integration.Import(text, "")
	if err != nil {
		return lost
	}
	kept, _ = def.Named()
	return slices.DeleteFunc(lost, isKept)
}
