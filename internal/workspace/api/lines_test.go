package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestFaultsNameTheirStationAndField(t *testing.T) {
	t.Parallel()
	line := api.Line{Stations: []api.Station{
		{Key: "triage", PassesTo: []string{"triage", "review"}},
		{Key: "triage", Harness: "Codex"},
		{Profile: "careful"},
	}}
	var places []string
	for _, fault := range line.Faults() {
		places = append(places, fmt.Sprintf("%d.%s", fault.Station, fault.Field))
	}
	testkit.Equal(t, strings.Join(places, " "), "1.key 0.passes_to 1.harness 2.key")
}

func TestUnofferedSaysWhatToWrite(t *testing.T) {
	t.Parallel()
	offers := map[string]api.Offer{"acme": api.OfferOf([]string{"create-issue"}), "later": {Open: true}}
	for id, want := range map[string]string{
		"acme.create-issue":  "",
		"later.anything":     "",
		"acme.createIssue":   `write "acme.create-issue"`,
		"acme.create-issues": `did you mean "create-issue"?`,
		"acme.*":             "give each tool's whole id",
		"other.tool":         `no tools from an integration named "other"`,
	} {
		line := api.Line{Stations: []api.Station{{Key: "triage", Tools: []string{id}}}}
		faults, err := line.Unoffered(func(integration string) (api.Offer, error) { return offers[integration], nil })
		testkit.Must(t, err)
		testkit.Equal(t, len(faults) == 0, want == "")
		for _, fault := range faults {
			testkit.Holds(t, fault.Message, want)
		}
	}
}
