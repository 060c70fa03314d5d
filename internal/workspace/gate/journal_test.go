package gate

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzShorten(f *testing.F) {
	f.Add(`{"a": [1, "b", {"…": null}]}`)
	f.Add(`{"a": [` + strings.Repeat(`"abc",`, 5000) + `1], "b": 2}`)
	f.Fuzz(func(t *testing.T, value string) {
		if !jsontext.Value(value).IsValid() {
			return
		}
		short := jsontext.Value(shorten([]byte(value)))
		if !short.IsValid() || len(short) > 2*largestListed {
			t.Fatalf("%d bytes: %.200s", len(short), short)
		}
	})
}
