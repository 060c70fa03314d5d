package catalog_test

import (
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestSourcesOfIDsFollowTheOtherToolsAndTheCaller(t *testing.T) {
	t.Parallel()
	const (
		get    = `"/notes/{id}":{"get":{"operationId":"getNote"}}`
		list   = `"/notes":{"get":{"operationId":"listNotes"}}`
		search = `"/notes/search":{"get":{"operationId":"searchNotes"}}`
	)
	w := workspacetest.New(t, nil)
	sources := func(client *apiclient.Client) string {
		tool, err := client.Tool(t.Context(), "pad.get-note")
		testkit.Must(t, err)
		return fmt.Sprint(tool.Tool.IDSources)
	}
	w.Apply("pad", "{"+get+"}")
	testkit.Equal(t, sources(w.Owner), "[]")
	w.Apply("pad", "{"+get+","+list+","+search+"}")
	testkit.Equal(t, sources(w.Owner), "[{id [search-notes list-notes]}]")

	testkit.Equal(t, sources(w.Owner.WithToken(w.Run("pad.get-note", "pad.list-notes").Token)), "[{id [list-notes]}]")
	testkit.Equal(t, sources(w.Owner.WithToken(w.Run("pad.get-note").Token)), "[]")
	testkit.Equal(t, sources(w.Owner), "[{id [search-notes list-notes]}]")
}
