package redact_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const key = `sk/live+7&"é😀 key`

func FuzzAStreamIsRedactedAsAWholeTextIs(f *testing.F) {
	for _, spelling := range []string{
		key, key + "-longer", key[:9], `sk%2Flive%2B7%26%22%C3%A9%F0%9F%98%80+key`, `%2573k/live+7&amp;&quot;&#233;&#x1F600; key`,
		`\u0073k\/live+7\u0026\"\u00e9\ud83d\ude00 key`, `sk\\\/live+7&\\\"\\u00e9\\ud83d\\ude00 key`,
		base64.StdEncoding.EncodeToString([]byte("ann:" + key)), base64.URLEncoding.EncodeToString([]byte(key)),
	} {
		f.Add([]byte(spelling))
		f.Add([]byte("100% a " + spelling + spelling + "\n\n&"))
	}
	r := redact.New(key, key+"-longer")
	f.Fuzz(func(t *testing.T, text []byte) {
		text = append([]byte("x"), text...) // not JSON, which Bytes keeps valid
		readers := []io.Reader{iotest.OneByteReader(bytes.NewReader(text))}
		for cut := range min(len(text), 200) {
			readers = append(readers, io.MultiReader(bytes.NewReader(text[:cut]), iotest.DataErrReader(bytes.NewReader(text[cut:]))))
		}
		for _, from := range readers {
			got, err := io.ReadAll(r.Reader(from))
			testkit.Must(t, err)
			testkit.Equal(t, string(got), string(r.Bytes(text)))
		}
	})
}

func TestAStreamHoldsBackOnlyWhatMayStartASecret(t *testing.T) {
	lost := errors.New("lost")
	for text, want := range map[string]string{
		"data: 100%\n\n":          "data: 100%\n\n",
		"data: " + key + "\n\n":   "data: [secret]\n\n",
		`{"asks":"a\nb"}`:         `{"asks":"a\nb"}`,
		"data: " + key[:12]:       "data: ",
		"data: " + key[:2] + "%2": "data: ",
	} {
		got, err := io.ReadAll(redact.New(key).Reader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(lost))))
		testkit.Equal(t, err, lost)
		testkit.Equal(t, string(got), want)
	}
}
