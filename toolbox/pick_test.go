package toolbox

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzPick(f *testing.F) {
	f.Add(`{"a":[{"b":1e999,"b":null},[{"c":"\ud800"}],2],"":{}}`, "a.b", "")
	f.Add(`[]`, "$.a[*]", ".")
	f.Fuzz(func(t *testing.T, value, first, second string) {
		if !json.Valid([]byte(value)) {
			return
		}
		fields := []string{first, second}
		picked, _ := pick([]byte(value), fields)
		if again, _ := pick(picked, fields); !json.Valid(picked) || !bytes.Equal(picked, again) {
			t.Errorf("%q of %s gave %s, and then %s", fields, value, picked, again)
		}
	})
}
