package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxNames bounds each list in a change, which can name every tool of a large API.
const maxNames = 50

type changesPage struct {
	Changes []changeRow
	Earlier int64
}

type changeRow struct {
	api.Change
	// AtStations are the stranded tools that a station held. The others are in Lists, and More counts those left out.
	AtStations []api.Stranded
	More       int
	Lists      []nameList
	Rewrites   []rewriteRow
}

// A rewriteRow is one way in which a listing changed a tool.
type rewriteRow struct {
	api.ToolChange
	Tone, Heading string
}

func rewriteRows(diff api.Diff) (rows []rewriteRow) {
	tones := map[toolspec.Impact]string{toolspec.Sensitive: "alarm", toolspec.Breaking: "waits", toolspec.Minor: "quiet"}
	asItIs := func(name string) string { return name }
	for _, c := range diff.Changes {
		heading := output.ChangeHeading(c.Change, asItIs)
		rows = append(rows, rewriteRow{ToolChange: c, Tone: tones[c.Impact], Heading: heading})
	}
	return rows
}

type nameList struct {
	Label, Tone string
	Names       []string
	More        int
	// Words says that the names are words, and not ids.
	Words bool
}

func changes(v visit) (*reply, error) {
	before, err := strconv.ParseInt(cmp.Or(v.Form.Get("before"), "0"), 10, 64)
	if err != nil {
		return nil, api.Errorf(api.BadRequest, "before must be the id of a change")
	}
	found, err := v.client.Changes(v.Context(), before, api.DefaultChanges+1)
	page := &changesPage{}
	if len(found) > api.DefaultChanges {
		found = found[:api.DefaultChanges]
		page.Earlier = found[len(found)-1].ID
	}
	for _, change := range found {
		page.Changes = append(page.Changes, rowOf(change))
	}
	return &reply{Title: "Changes", Section: "changes", template: "changes", Data: page}, err
}

func rowOf(change api.Change) changeRow {
	d := change.Details
	atStations, others := d.SplitStranded()
	lists := []nameList{
		{Label: "disconnected", Tone: "alarm", Names: d.Accounts(), Words: true},
		{Label: "taken away", Tone: "waits", Names: d.Taken},
		{Label: "stranded", Tone: "quiet", Names: others},
		{Label: "waits until the next apply", Tone: "waits", Names: d.Held},
		{Label: "no longer waits", Tone: "waits", Names: d.Freed},
		{Label: "new or changed condition", Tone: "waits", Names: d.Conditioned},
		{Label: "void calls", Tone: "quiet", Names: d.Voided},
		{Label: "added", Tone: "runs", Names: d.Added},
		{Label: "changed", Tone: "quiet", Names: d.Changed},
	}
	lists = slices.DeleteFunc(lists, func(l nameList) bool { return len(l.Names) == 0 })
	for i, l := range lists {
		if len(l.Names) > maxNames {
			lists[i].Names = l.Names[:maxNames]
			lists[i].More = len(l.Names) - maxNames
		}
	}
	shown := min(len(atStations), maxNames)
	return changeRow{
		Change:     change,
		AtStations: atStations[:shown],
		More:       len(atStations) - shown,
		Lists:      lists,
		Rewrites:   rewriteRows(d.Diff),
	}
}
