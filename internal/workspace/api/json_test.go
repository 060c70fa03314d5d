package api_test

import (
	"encoding/json"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestMerge(t *testing.T) {
	for _, c := range [][3]string{
		{`{"b":1.50,"a":9007199254740993}`, `{"c":1e3}`, `{"b":1.50,"a":9007199254740993,"c":1e3}`},
		{`{"a":{"b":{"c":1,"d":2}}}`, `{"a":{"b":{"c":3}}}`, `{"a":{"b":{"c":3,"d":2}}}`},
		{`{"a":{"b":1},"list":[1,2]}`, `{"a":null,"list":[3]}`, `{"a":null,"list":[3]}`},
		{`{"a":1,"b":{"c":1}}`, `{"a":{},"b":{}}`, `{"a":{},"b":{"c":1}}`},
		{``, `{"\u0061\"":1}`, `{"a\"":1}`},
	} {
		inputs, _ := api.ParseObject([]byte(c[0]))
		changes, _ := api.ParseObject([]byte(c[1]))
		if got := inputs.Merge(changes).JSON(); string(got) != c[2] {
			t.Errorf("%s with %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func FuzzParseObject(f *testing.F) {
	for _, seed := range []string{`{"a": [1, {"b": null}]}`, `{"a": 1,}`, `{"a": 1} 2`, `{"a"`, `{`, `[]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if object, err := api.ParseObject([]byte(text)); err == nil && (len(object) > 0 && !json.Valid([]byte(text)) || !json.Valid(object.JSON())) {
			t.Errorf("%q was read as %s", text, object.JSON())
		}
	})
}
