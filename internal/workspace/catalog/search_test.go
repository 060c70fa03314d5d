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

func TestOnlyARunWithAWholeIntegrationLearnsWhatWasPassedOver(t *testing.T) {
	t.Parallel()
	w := workspacetest.New(t, nil)
	w.Apply("till", `{"/sales":{"get":{"operationId":"listSales"}},"/fees":{"get":{"operationId":"listFees"},
		"post":{"operationId":"payFee","parameters":[{"name":"intent","in":"query"}]}}}`)
	passedOver := func(pattern string) string {
		found, err := w.Owner.WithToken(w.Run(pattern).Token).Search(t.Context(), "", "pay a fee", 10)
		testkit.Must(t, err)
		return fmt.Sprint(found.PassedOver)
	}
	testkit.Holds(t, passedOver("till"), "till.pay-fee (POST /fees)", "takes-intent")
	testkit.Equal(t, passedOver("till.list-fees"), "<nil>")
}
