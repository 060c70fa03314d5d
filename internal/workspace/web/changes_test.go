package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestThePageOfChanges(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	line := api.Line{Key: "main", Stations: []api.Station{{Key: "desk", Tools: []string{"notes.add-note"}}}}
	for i := range api.DefaultChanges {
		line.Stations = append(line.Stations, api.Station{Key: fmt.Sprint(i)})
	}
	_, err := b.Owner.PutLine(t.Context(), line, true)
	testkit.Must(t, err)
	_, err = b.Owner.PutTeam(t.Context(), api.Team{Key: api.DefaultTeam, Name: "<i>Core</i>"}, false)
	testkit.Must(t, err)
	b.Apply("notes", `{}`)

	page := b.page("/changes")
	testkit.Holds(t, page, "<code>notes.add-note</code> at <code>main/desk</code>", "<code>notes.delete-all</code>", "&lt;i&gt;Core", `href="changes?before=6"`)
	testkit.Equal(t, strings.Count(page, "<li>"), api.DefaultChanges)
	testkit.Equal(t, strings.Count(b.page("/changes?before=6"), "<li>"), 5)
	testkit.Holds(t, b.page("/changes?before=x"), "must be the id of a change")
}
