package toolspec_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// fillEveryField sets each exported field, so that one which the encoder forgets shows.
func fillEveryField(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("a\"\\\n\x01é<")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillEveryField(v.Elem())
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes([]byte(`{"a":1.10}`))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillEveryField(v.Index(0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, key := range []string{"b", "a"} {
			value := reflect.New(v.Type().Elem()).Elem()
			fillEveryField(value)
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), value)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fillEveryField(value)
			}
		}
	default:
	}
}

func TestAToolIsWrittenAsItsTagsSay(t *testing.T) {
	var full toolspec.Tool
	fillEveryField(reflect.ValueOf(&full).Elem())
	for _, tool := range []toolspec.Tool{full, {InputSchema: []byte("{}"), HTTP: &toolspec.HTTP{Body: &toolspec.Body{}}}} {
		var out bytes.Buffer
		set := &toolspec.Set{Tools: []toolspec.Tool{tool}}
		testkit.Must(t, set.WriteJSON(&out))
		want, err := jsonv2.Marshal(&tool, jsonv2.Deterministic(true))
		testkit.Must(t, err)
		testkit.Equal(t, strings.Split(out.String(), "\n")[2], string(want))

		line := sha256.Sum256(want)
		sum := sha256.Sum256(line[:])
		testkit.Equal(t, toolspec.Hash(set.Tools), hex.EncodeToString(sum[:]))
	}
}

func TestASavedSetThatCannotBeTrustedIsRefused(t *testing.T) {
	const tool = `{"name": "a", "inputSchema": {}, "does": "a"}`
	for rest, want := range map[string]string{
		`"formatVersion": 2, "tools": 1`: "upgrade Spotlight",
		`"tools": []`:                    "not a tool set",
		`"formatVersion": 1, "tools": [` + tool + `,` + tool + `]`:         "two tools",
		`"formatVersion": 1, "tools": [{"name": "a", "inputSchema": {}}]`:  "does not say what a call does",
		`"formatVersion": 1, "tools": [{"approval": {}, ` + tool[1:] + `]`: "waits without a reason",
	} {
		_, err := toolspec.ParseSet([]byte(`{"integration": "acme", ` + rest + `}`))
		testkit.Says(t, err, want)
	}
}
