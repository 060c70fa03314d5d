package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestTheIndexAndTheFilterFindWhatTryingEachNeedleEverywhereDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, from ...string) string {
		var text strings.Builder
		for range n {
			text.WriteString(from[random.IntN(len(from))])
		}
		return text.String()
	}
	for round := range 120 {
		values := make([]string, []int{3, 4, 40}[round%3]) // Many need the index, and leave the filter little to pass over.
		for i := range values {
			values[i] = draw(1+round%8+random.IntN(3), "a", "b", "é", "/", "+", "%", "&", `\`, " ")
		}
		indexed, plain := New(values...), New(values...)
		plain.byPrefix = nil
		for c := range plain.pairs.first {
			plain.pairs.first[c] |= anySecond
		}
		text := draw(300, "a", "b", "/", "+", "%", "&", `\`, " ", "%61", "%2562", `\/`, `\\/`, "&amp;", `\u0061`, "%2B", "é", "%C3%A9", `\u00e9`, "&eacute;",
			values[0], url.QueryEscape(values[1]), base64.StdEncoding.EncodeToString([]byte(values[2])))
		for _, more := range []bool{false, true} {
			got, gotRest := indexed.scan([]byte(text), more)
			want, wantRest := plain.scan([]byte(text), more)
			if string(got) != string(want) || string(gotRest) != string(wantRest) {
				t.Fatalf("%q in %q:\n got %q, %q\nwant %q, %q", values, text, got, gotRest, want, wantRest)
			}
		}
	}
}
