package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheIndexFindsWhatTryingEachNeedleDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, from ...string) string {
		var text strings.Builder
		for range n {
			text.WriteString(from[random.IntN(len(from))])
		}
		return text.String()
	}
	for round := range 40 {
		values := make([]string, 40)
		for i := range values {
			values[i] = draw(2+round%4+random.IntN(3), "a", "b", "/", "+", "%", "&", `\`, " ")
		}
		indexed, plain := New(values...), New(values...)
		plain.byLead = nil
		text := draw(300, "a", "b", "/", "+", "%", "&", `\`, " ", "%61", "%2562", `\/`, `\\/`, "&amp;", `\u0061`, "%2B", values[0], values[1])
		for _, more := range []bool{false, true} {
			got, gotRest := indexed.scan([]byte(text), more)
			want, wantRest := plain.scan([]byte(text), more)
			if string(got) != string(want) || string(gotRest) != string(wantRest) {
				t.Fatalf("%q in %q:\n got %q, %q\nwant %q, %q", values, text, got, gotRest, want, wantRest)
			}
		}
	}
}
