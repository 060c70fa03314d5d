package trim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
)

// marked returns JSON in which each number and each word of a text occurs once, and counts them.
func marked(r *rand.Rand, depth int, marks *int) string {
	var parts []string
	kind := r.IntN(4)
	if depth == 0 {
		kind = r.IntN(2)
	}
	if kind == 0 {
		*marks++
		return fmt.Sprint(*marks)
	}
	for i := range r.IntN([]int{3, 8, 60}[r.IntN(3)]) {
		switch kind {
		case 1:
			*marks++
			parts = append(parts, fmt.Sprintf(`%c\"\n`, 0x10000+*marks))
		case 2:
			parts = append(parts, marked(r, depth-1, marks))
		default:
			parts = append(parts, fmt.Sprintf(`"k/~%c":%s`, 'A'+i%26+i/26*0x100, marked(r, depth-1, marks)))
		}
	}
	return fmt.Sprintf([]string{1: `"%s"`, 2: "[%s]", 3: "{%s}"}[kind], strings.Join(parts, ","))
}

func TestThePartsOfAValueAreValidAndHoldAllOfIt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		marks := 0
		value := marked(r, 3, &marks)
		limit := 300 + r.IntN(2000)
		seen := map[string]bool{}
		for from, first := "", true; first || from != ""; first = false {
			part, ok, err := trim.CutJSON([]byte(value), from, limit)
			if !ok || err != nil || !json.Valid(part.Text) || len(part.Text) > limit+50 || from != "" && part.Rest == from {
				t.Fatalf("from %q within %d: %t, %v, %s", from, limit, ok, err, part.Text)
			}
			for _, number := range strings.FieldsFunc(string(part.Text), func(r rune) bool { return r < '0' || r > '9' }) {
				seen[number] = true
			}
			for _, r := range string(part.Text) {
				if r > 0x10000 {
					seen[fmt.Sprint(r-0x10000)] = true
				}
			}
			from = part.Rest
		}
		if len(seen) != marks {
			t.Fatalf("the parts of %d bytes hold %d of the %d marks of %.2000s", limit, len(seen), marks, value)
		}
	}
}

func FuzzCut(f *testing.F) {
	f.Add(`{"a":[{"b":1e999,"b":null},"\ud800 long enough to be cut in two"],"":{}}`, "/a/1/-3", uint8(20))
	f.Add("one\ntwö\nthree", "-4", uint8(5))
	f.Fuzz(func(t *testing.T, text, from string, limit uint8) {
		_, _ = trim.CutText([]byte(text), from, int(limit))
		var joined []byte
		for at, first := "", true; first || at != ""; first = false {
			part, _ := trim.CutText([]byte(text), at, int(limit))
			joined = append(joined, part.Text...)
			at = part.Rest
		}
		if utf8.ValidString(text) && string(joined) != text {
			t.Fatalf("the parts of %q give %q", text, joined)
		}
		value := rawjson.One([]byte(text))
		for turn := 0; value != nil; turn++ {
			part, ok, err := trim.CutJSON(value, from, int(limit))
			if !ok || err != nil {
				return
			}
			if !json.Valid(part.Text) || turn > 3*len(value) {
				t.Fatalf("part %d of %s, from %q, is %s", turn, value, from, part.Text)
			}
			if from = part.Rest; from == "" {
				return
			}
		}
	})
}

func FuzzPick(f *testing.F) {
	f.Add(`{"a":[{"b":1e999,"b":null},[{"c":"\ud800"}],2],"":{}}`, "a.b,-a.*.c")
	f.Add(`[] {}`, "$.a[*]")
	f.Fuzz(func(t *testing.T, text, fields string) {
		value := rawjson.One([]byte(text))
		if json.Valid([]byte(text)) && value == nil {
			t.Fatalf("%q is JSON", text)
		}
		if value == nil {
			return
		}
		if picked, _, err := trim.Pick(value, []string{fields}); err == nil && !json.Valid(picked) {
			t.Errorf("%q of %s gave %s", fields, value, picked)
		}
	})
}

func FuzzHide(f *testing.F) {
	f.Add(`{"a":[{"PIN":1,"p\u0069n":null}],"b":"{\"pin\":2}"}`)
	f.Add("data: {\"pin\":1}\n\npin: 2")
	f.Fuzz(func(t *testing.T, text string) {
		hider, _ := trim.NewHider([]string{"pin"})
		clean, _ := hider.Hide([]byte(text))
		if json.Valid([]byte(text)) && rawjson.IsContainer([]byte(text)) && !json.Valid(clean) {
			t.Fatalf("%s gave %s", text, clean)
		}
		// In valid JSON only a key can be spelled so.
		if bytes.Contains(clean, []byte(`{"pin":`)) || bytes.Contains(clean, []byte(`,"pin":`)) {
			t.Errorf("%s gave %s", text, clean)
		}
	})
}
