package api_test

import (
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A field that a query drops would list more calls than were asked for, with no error.
func TestEveryFieldOfAFilterSurvivesAQuery(t *testing.T) {
	filter := api.Filter{
		Tool: "shop.*", State: api.Waiting, Decision: api.Allowed, Caller: "ann", Run: "r1", For: "bob",
		Since: time.Date(2026, time.March, 1, 12, 0, 0, 5, time.UTC), Before: "c9", After: "c1",
		Words: "a & b", Oldest: true, Limit: 7,
	}
	for field, value := range reflect.ValueOf(filter).Fields() {
		if value.IsZero() {
			t.Errorf("give %s a value in this test", field.Name)
		}
	}
	query, err := url.ParseQuery(filter.Query())
	testkit.Must(t, err)
	read, err := api.ParseFilter(query)
	testkit.Must(t, err)
	testkit.Equal(t, read, filter)
}
