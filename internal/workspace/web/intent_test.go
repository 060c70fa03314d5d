package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("it holds %q:\n%.4000s", part, text)
		}
	}
}

// post submits a call's form as it stands on its page, after the changes.
func (b *browser) post(id, action string, changes ...string) string {
	return b.do("/calls/"+id+"/"+action, b.form(id, changes...)).Body.String()
}

func TestChangesAreOnEveryPageThatShowsTheCall(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"rank":5000,"pinned":true,"text":"` + strings.Repeat("a", 40_000) + `"}`)
	b.post(id, "preview", "input.rank", "50", "input.title", "added", "without.pinned", "on")
	for _, target := range []string{"/", "/arrivals", "/calls/" + id} {
		testkit.Holds(t, b.page(target), "\n50</textarea>", "\nadded</textarea>", `pinned" checked`, "as changed")
		lacks(t, b.page(target), "\n5000</textarea>")
	}
	b.post(id, "approve", "without.pinned", "on")
	sent := b.Sent()
	testkit.Holds(t, sent, `"rank":50`, `"title":"added"`)
	lacks(t, sent, "5000", "pinned")
}

func TestChangesAreKeptUntilUndone(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"rank":5000}`)
	b.post(id, "approve", "input.rank", "fifty")
	testkit.Holds(t, b.page("/"), "\nfifty</textarea>", "write an integer")

	other := *b
	other.cookie = ""
	other.signIn()
	testkit.Holds(t, other.page("/"), "\n5000</textarea>")

	b.post(id, "undo")
	testkit.Holds(t, b.page("/"), "\n5000</textarea>")
	testkit.Equal(t, b.Sent(), "")
}

func TestOneSessionCannotPushOutAnothersChanges(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"rank":5000}`)
	b.post(id, "preview", "input.rank", "50")

	other := *b
	other.cookie = ""
	other.signIn()
	large := url.Values{"input.rank": {strings.Repeat("x", 3<<20)}}
	var ids []string
	for i := range 12 {
		ids = append(ids, b.hold(fmt.Sprintf(`{"rank":%d}`, i+1)))
		other.do("/calls/"+ids[i]+"/preview", large)
	}
	kept := 0
	for _, id := range ids {
		if strings.Contains(other.page("/calls/"+id), "xxxx") {
			kept++
		}
	}
	testkit.Equal(t, kept, 10)
	testkit.Holds(t, b.page("/calls/"+id), "\n50</textarea>")
}

func TestARepeatIsSentOnlyAfterItsWarningWasShown(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	var ids []string
	for range 3 {
		b.run = b.Run("notes.*")
		ids = append(ids, b.hold(`{"rank":1}`))
	}
	unwarned := b.form(ids[1])
	b.post(ids[0], "approve")
	testkit.Equal(t, b.Sent(), `POST /notes {"rank":1}`)
	for _, poll := range []string{"/arrivals?have=" + ids[1] + "&open=" + ids[1], "/standing?open=" + ids[1]} {
		testkit.Holds(t, b.page(poll), `data-news="`+ids[1], `data-repeats="`+ids[0])
	}

	refusal := b.do("/calls/"+ids[1]+"/approve", unwarned)
	testkit.Equal(t, refusal.Code, http.StatusConflict)
	testkit.Holds(t, refusal.Body.String(), "The same call</a> was approved", "Nothing was sent")
	testkit.Equal(t, b.Sent(), "")

	warnedOfTheFirst := b.form(ids[2])
	b.post(ids[1], "approve")
	testkit.Equal(t, b.Sent(), `POST /notes {"rank":1}`)
	testkit.Equal(t, b.do("/calls/"+ids[2]+"/approve", warnedOfTheFirst).Code, http.StatusConflict)
	testkit.Equal(t, b.Sent(), "")
}

const orderPaths = `{"/orders":{"post":{"operationId":"add","requestBody":{"content":{"application/json":{"schema":{
	"type":"object","properties":{
		"cents":{"type":"integer"},
		"maybe":{"type":["integer","null"]},
		"either":{"anyOf":[{"type":"string"},{"type":"integer"}]},
		"level":{"enum":[1,2]},
		"price":{"type":"number"},
		"both":{"anyOf":[{"type":"integer"},{"type":"number"}]},
		"free":{"type":"object"},
		"grid":{"type":"array","items":{"type":"array","items":{"type":"integer"}}},
		"pair":{"type":"array","prefixItems":[{"type":"number"},{"type":"integer"}]},
		"stock":{"type":"object","properties":{"rate":{"type":"number"}},"additionalProperties":{"type":"integer"}},
		"tree":{"$ref":"#/paths/~1orders/x-tree"}}}}}}},
	"x-tree":{"type":"object","properties":{
		"n":{"allOf":[{"type":"integer"},{"minimum":0}]},
		"weight":{"type":"number"},
		"kids":{"type":"array","items":{"$ref":"#/paths/~1orders/x-tree"}}}}}}`

func TestAnIntegerIsWrittenWithDigitsAlone(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.Apply("orders", orderPaths)
	agent := b.Owner.WithToken(b.Run("orders.*").Token)
	for _, c := range []struct{ input, typed, problem string }{
		{"cents", "42.00", "42.00 has a point"},
		{"cents", "1e3", "1e3 has a point"},
		{"cents", "-1E0", "-1E0 has a point"},
		{"maybe", "42.0", "42.0 has a point"},
		{"either", "42.0", "42.0 has a point"},
		{"level", "2.0", "2.0 has a point"},
		{"grid", "[[1],[2,3.0]]", "3.0 at grid.1.1 has"},
		{"pair", "[1.0,2.0]", "2.0 at pair.1 has"},
		{"stock", `{"rate":1.0,"nuts":2.0}`, "2.0 at stock.nuts has"},
		{"tree", `{"kids":[{"kids":[{"n":4e1}]}]}`, "4e1 at tree.kids.0.kids.0.n has"},
		{"stock", `{"nuts":2.0,"nuts":2}`, "is there twice"},
		{"cents", "9007199254740993", ""},
		{"either", `"42.00"`, ""},
		{"price", "42.00", ""},
		{"both", "42.00", ""},
		{"free", `{"a":1e3}`, ""},
		{"tree", `{"kids":[{"n":1,"weight":2.0}]}`, ""},
	} {
		call, err := agent.Call(t.Context(), api.NewCall{Tool: "orders.add", Inputs: json.RawMessage(`{}`)})
		testkit.Must(t, err)
		b.post(call.ID, "undo")
		page := b.post(call.ID, "approve", "input."+c.input, c.typed)
		if c.problem == "" {
			testkit.Equal(t, b.Sent(), `POST /orders {"`+c.input+`":`+c.typed+`}`)
			continue
		}
		testkit.Holds(t, page, `<span class="wrong">`, c.problem)
		testkit.Equal(t, b.Sent(), "")
	}
}

func TestALineBreakInOneLineIsSentOnlyIfMeant(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"title":"one line"}`)
	testkit.Holds(t, b.post(id, "approve", "input.title", "one line\r\n"), "now has a line break", `<label class="lines">`)
	testkit.Holds(t, b.post(id, "approve", "input.title", "one line", "input.text", "a\r\n"), "now has a line break")
	testkit.Equal(t, b.Sent(), "")
	b.post(id, "approve", "input.text", "", "input.title", "two\r\nlines", "lines.title", "on")
	testkit.Equal(t, b.Sent(), `POST /notes {"title":"two\nlines"}`)
}

func TestTheMaskIsNeverSent(t *testing.T) {
	t.Parallel()
	const secret = "sk-live-0123456789abcdef"
	b := newBrowser(t)
	bindings := []integration.Binding{{Host: "api.example"}}
	_, err := b.Owner.SetSecret(t.Context(), "KEY", api.NewSecret{Value: secret, Bindings: bindings})
	testkit.Must(t, err)
	id := b.hold(`{"title":"use ` + secret + `","meta":{"key":"` + secret + `","n":1},"rank":1}`)
	testkit.Holds(t, b.page("/"), "[secret] hides a value")
	for input, typed := range map[string]string{
		"title": "do use [secret]",
		"meta":  `{"key":"[secret]","n":2}`,
		"text":  "copied [secret]",
	} {
		page := b.post(id, "approve", "input."+input, typed)
		testkit.Holds(t, page, `</textarea><span class="wrong">[secret] stands for a hidden value`)
		testkit.Equal(t, b.Sent(), "")
		b.post(id, "undo")
	}
	b.post(id, "approve", "input.rank", "2", "input.title", "none")
	testkit.Holds(t, b.Sent(), `"key":"`+secret, `"rank":2`, `"title":"none"`)
}

func TestInvisibleCharactersAreSpelledOutAndSentAsTheyAre(t *testing.T) {
	t.Parallel()
	const hidden = "\ufe0f\u200d\u200c\u3164\u00a0\u2028"
	b := newBrowser(t)
	id := b.hold(`{"title":"a` + hidden + `b"}`)
	for _, target := range []string{"/", "/calls/" + id, "/journal"} {
		testkit.Holds(t, b.page(target), `a\ufe0f\u200d\u200c\u3164\u00a0\u2028b`)
		lacks(t, b.page(target), strings.Split(hidden, "")...)
	}
	b.post(id, "approve")
	want := canonical(t, `{"title":"a`+hidden+`b"}`)
	testkit.Equal(t, canonical(t, strings.TrimPrefix(b.Sent(), "POST /notes ")), want)
}
