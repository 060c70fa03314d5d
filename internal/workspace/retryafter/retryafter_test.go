package retryafter_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/retryafter"
)

func TestDelay(t *testing.T) {
	now := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"90":                            90 * time.Second,
		"18446744073709551615":          time.Hour,
		"Sun, 01 Mar 2026 12:10:00 GMT": 10 * time.Minute,
		"Sun, 01 Mar 2026 11:00:00 GMT": 0,
		"Mon, 02 Mar 2026 12:00:00 GMT": time.Hour,
	} {
		got := retryafter.Delay(http.Header{"Retry-After": {value}}, now, time.Hour)
		if got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}
