package document_test

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Stored calls hold digests of what jsontext writes, so the two must agree to the byte.
func FuzzWriteSorted(f *testing.F) {
	f.Add(`{"b":[1.0,-0,1E3,{"z":null,"":true}],"a":{},"ab":[],"a\n":"\u00e9\/\u2028<"}`)
	f.Add(`{"\uffff":1,"😀":2,"😁":3,"é":4,"è":5,"\ue000":6,"\ud7ff":7,"z":8,"\udbff\udfff":9}`)
	f.Add(` "a,\\" `)
	f.Fuzz(func(t *testing.T, text string) {
		want := jsontext.Value(text)
		value, err := document.ParseValue("value", []byte(text))
		if err != nil || want.Format(jsontext.ReorderRawObjects(true)) != nil {
			return
		}
		compact, err := document.ParseValue("value", value.AppendJSON(nil))
		if err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if err := compact.WriteSorted(&got); err != nil || got.String() != string(want) {
			t.Errorf("got %s, %v; want %s", got.String(), err, want)
		}
	})
}

func TestTextWithEscapesIsAllocatedOnce(t *testing.T) {
	value, err := document.ParseValue("text", []byte(`"one line\nand another"`))
	if err != nil {
		t.Fatal(err)
	}
	var text string
	allocations := testing.AllocsPerRun(10, func() { text = value.Text() })
	if text != "one line\nand another" || allocations != 1 {
		t.Errorf("got %q in %v allocations, want two lines in one", text, allocations)
	}
}
