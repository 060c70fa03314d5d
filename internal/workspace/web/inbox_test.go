package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// rowsIn returns the ids of a page's rows, with spaces between them.
func rowsIn(page string) string {
	var ids []string
	for _, match := range regexp.MustCompile(`id="row-(\w+)"`).FindAllStringSubmatch(page, -1) {
		ids = append(ids, match[1])
	}
	return strings.Join(ids, " ")
}

func (b *browser) holdMany(count int) (ids []string) {
	for i := range count {
		if i%100 == 0 {
			b.run = b.Run("notes.*")
		}
		ids = append(ids, b.hold(fmt.Sprintf(`{"title":"Note %d."}`, i)))
	}
	return ids
}

func TestEveryWaitingCallCanBeReached(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	ids := b.holdMany(103)
	first := b.page("/")
	testkit.Equal(t, rowsIn(first), strings.Join(ids[:100], " "))
	testkit.Holds(t, first, "<title>(103) Inbox", `href="./?after=`+ids[99]+`"`)
	for query, want := range map[string][]string{
		"after=" + ids[99]:            ids[100:],
		"run=" + b.run.ID:             ids[100:],
		"q=NOTE+102.":                 ids[102:],
		"q=" + ids[7]:                 ids[7:8],
		"q=+e+10&after=" + ids[101]:   ids[102:],
		"tool=notes.delete-all":       nil,
		"caller=nobody&q=%22%3E%3Ci>": nil,
	} {
		testkit.Equal(t, rowsIn(b.page("/?"+query)), strings.Join(want, " "))
		lacks(t, b.page("/?"+query), "<i>")
	}

	// The call that moves up from the next page joins the end, as a new one would.
	b.do("/calls/"+ids[5]+"/dismiss", url.Values{})
	news := b.page("/arrivals?have=" + strings.Join(ids[:100], "+"))
	testkit.Equal(t, rowsIn(news), ids[5]+" "+ids[100])
	testkit.Holds(t, news, "Dismissed by owner", "102 waiting")
	testkit.Holds(t, b.page("/calls/"+ids[4]), `href="calls/`+ids[6]+`" rel="next"`)
	testkit.Holds(t, b.page("/calls/"+ids[102]), `href="calls/`+ids[0]+`" rel="next"`)
}

func TestASearchCannotFindASecret(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"title":"Use sk-live-0123456789."}`)
	testkit.Equal(t, rowsIn(b.page("/?q=sk-live")), id)
	secret := api.NewSecret{Value: "sk-live-0123456789", Bindings: []integration.Binding{{Host: "api.example"}}}
	_, err := b.Owner.SetSecret(t.Context(), "KEY", secret)
	testkit.Must(t, err)
	testkit.Equal(t, rowsIn(b.page("/?q=sk-live")), "")
	testkit.Equal(t, rowsIn(b.page("/?q=use")), id)

	_, err = b.Owner.Calls(t.Context(), api.Filter{Words: "use"})
	testkit.Equal(t, api.CodeOf(err), api.BadRequest)
}

func TestOnlyTheSelectedCallsAreDismissed(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	ids := b.holdMany(4)
	b.post(ids[0], "approve")
	testkit.Equal(t, b.do("/dismiss?q=note", url.Values{"reason": {"No."}}).Code, http.StatusBadRequest)
	back := b.do("/dismiss?q=note", url.Values{"id": ids[:3], "reason": {"No."}}).Header().Get("Location")
	page := b.page(strings.TrimPrefix(back, b.home))
	testkit.Holds(t, page, "Dismissed 2 of 3.", `value="note"`)
	testkit.Equal(t, rowsIn(page), ids[3])
	testkit.Holds(t, b.page("/calls/"+ids[2]), "<q>No.</q>")
}

func TestWhatCannotBeReadIsExplained(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"rank":1}`)
	for _, c := range []struct{ input, typed, problem string }{
		{"rank", "1,000", "no comma"},
		{"rank", " ", "tick &#34;Leave out&#34;"},
		{"meta", "{\"a\": 1,\r\n \"\\u0061\": 2}", "the key &#34;a&#34; is there twice, at line 2, column 2"},
		{"meta", `{"é": 'a'}`, "at line 1, column 7"},
		{"meta", `{"a": "\ud800"}`, "cannot be read"},
		{"meta", `{"a": 1} {}`, "cannot be read"},
		{"meta", `{"a": 1`, "not complete"},
	} {
		answer := b.do("/calls/"+id+"/approve", url.Values{"input." + c.input: {c.typed}})
		testkit.Equal(t, answer.Code, http.StatusUnprocessableEntity)
		testkit.Holds(t, answer.Body.String(), c.problem)
	}
	testkit.Equal(t, b.Sent(), "")
}

func TestOnlyTheSameAttemptSignsInTwice(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.home = ""
	form := b.code()
	form.Set("attempt", "one")
	first := b.do("/sign-in", form)
	var cookies []string
	for _, line := range first.Header().Values("Set-Cookie") {
		cookie, _, _ := strings.Cut(line, ";")
		cookies = append(cookies, cookie)
	}
	b.cookie = strings.Join(cookies, "; ") // the first answer may have got this far
	home := b.do("/sign-in", form).Header().Get("Location")
	testkit.Equal(t, home, first.Header().Get("Location"))
	testkit.Equal(t, b.do(home, nil).Code, http.StatusOK)
	testkit.Equal(t, api.HoldsToken([]byte(cookies[0])), true)

	for _, attempt := range []string{"", "two"} {
		other := url.Values{"code": form["code"], "attempt": {attempt}}
		testkit.Equal(t, b.do("/sign-in", other).Code, http.StatusUnauthorized)
	}
	b.do(home+"sign-out", url.Values{})
	testkit.Equal(t, b.do("/sign-in", form).Code, http.StatusUnauthorized)
}

func BenchmarkInbox(bench *testing.B) {
	for _, waiting := range []int{60, 600, 10_000} {
		bench.Run(fmt.Sprint(waiting), func(bench *testing.B) { benchmarkInbox(bench, waiting) })
	}
}

func benchmarkInbox(bench *testing.B, waiting int) {
	b := newBrowser(bench)
	ids := b.holdMany(waiting)
	for _, c := range []struct{ name, target string }{
		{"page", "/"},
		{"poll", "/arrivals?have=" + strings.Join(ids[:min(waiting, 100)], "+")},
		{"search", "/?q=nothing"},
		{"card", "/calls/" + ids[0] + "/card"},
	} {
		bench.Run(c.name, func(bench *testing.B) {
			for bench.Loop() {
				testkit.Equal(bench, b.do(c.target, nil).Code, http.StatusOK)
			}
		})
	}
}
