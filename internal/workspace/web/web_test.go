package web_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/internal/workspace/web"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

const paths = `{"/notes":{"get":{"operationId":"deleteAll","summary":"` + "`<i>Lists</i>`" + ` notes."},
	"post":{"operationId":"addNote","requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{
		"title":{"type":"string"},"text":{"type":"string"},"rank":{"type":"integer","minimum":1},"meta":{"type":"object"},
		"pinned":{"type":"boolean"},"colour":{"enum":["red","blue"]}}}}}}}}}`

type browser struct {
	*workspacetest.Workspace
	t       testing.TB
	handler http.Handler
	// home is the session's path, without its last slash.
	cookie, home string
	run          *api.Run
}

func newBrowser(t testing.TB) *browser {
	b := &browser{t: t, Workspace: workspacetest.New(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<i>saved</i>") })}
	b.Apply("notes", paths)
	b.handler, b.run = newPages(b.Owner), b.Run("notes.*")
	b.signIn()
	return b
}

func (b *browser) signIn() *http.Cookie {
	b.home = ""
	answer := b.do("/sign-in", b.code()).Header()
	cookie, err := http.ParseSetCookie(answer.Get("Set-Cookie"))
	testkit.Must(b.t, err)
	b.cookie, b.home = cookie.Name+"="+cookie.Value, strings.TrimSuffix(answer.Get("Location"), "/")
	return cookie
}

func (b *browser) code() url.Values {
	link, err := b.Owner.Link(b.t.Context(), api.Owner)
	testkit.Must(b.t, err)
	return url.Values{"code": {link.Value}}
}

// do posts the form, or gets the page if there is none.
func (b *browser) do(target string, form url.Values, header ...string) *httptest.ResponseRecorder {
	req := httptest.NewRequestWithContext(b.t.Context(), http.MethodGet, b.home+target, strings.NewReader(form.Encode()))
	if form != nil {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	req.Header.Set("Cookie", b.cookie)
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	b.handler.ServeHTTP(w, req)
	return w
}

func (b *browser) page(target string) string { return b.do(target, nil).Body.String() }

func (b *browser) hold(inputs string) string {
	call, err := b.Owner.WithToken(b.run.Token).Call(b.t.Context(), api.NewCall{Tool: "notes.add-note", Inputs: json.RawMessage(inputs), Intent: "<i>Save</i>\u202e it."})
	testkit.Must(b.t, err)
	return call.ID
}

// form returns what a browser would send of a call's inputs, after the changes.
func (b *browser) form(id string, changes ...string) url.Values {
	doc, err := html.Parse(strings.NewReader(b.page("/calls/" + id)))
	testkit.Must(b.t, err)
	form := url.Values{}
	for n := range doc.Descendants() {
		switch {
		case n.Data == "textarea" && n.FirstChild != nil:
			form.Set(n.Attr[0].Val, strings.ReplaceAll(n.FirstChild.Data, "\n", "\r\n"))
		case n.Data == "textarea":
			form.Set(n.Attr[0].Val, "")
		case n.Data == "input" && n.Attr[0].Val == "hidden":
			form.Set(n.Attr[1].Val, n.Attr[2].Val)
		case n.Data == "option" && len(n.Attr) == 2:
			form.Set(n.Parent.Attr[0].Val, n.Attr[0].Val)
		}
	}
	for i := 0; i < len(changes); i += 2 {
		form.Set(changes[i], changes[i+1])
	}
	return form
}

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	code := b.code()
	b.home = ""
	testkit.Holds(t, b.page("/sign-in?"+code.Encode()), code.Get("code")) // a preview, which leaves the link good
	testkit.Holds(t, b.do("/sign-in", code, "X-Forwarded-Proto", "https").Header().Get("Set-Cookie"), "HttpOnly", "Secure", "SameSite=Lax")
	testkit.Holds(t, b.do("/sign-in", code).Body.String(), "That link has been used")

	b.signIn()
	testkit.Holds(t, b.do("/", nil).Header().Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	testkit.Equal(t, b.do("/nothing", nil).Code, http.StatusNotFound)
	testkit.Holds(t, b.do("/sign-out", url.Values{}).Header().Get("Set-Cookie"), "Max-Age=0")
	for _, b.cookie = range []string{b.cookie, "", "spotlight="} {
		for _, target := range []string{"/", "/arrivals", "/integrations", "/runs", "/journal", "/calls/a"} {
			testkit.Equal(t, b.do(target, nil).Code, http.StatusUnauthorized)
		}
	}
}

// Cookies do not tell ports apart, so only the path keeps a session from an agent's own web server.
func TestOtherPortsAreNotSentTheSession(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	earlier := b.home
	jar, err := cookiejar.New(nil)
	testkit.Must(t, err)
	jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1:7710", Path: "/sign-in"}, []*http.Cookie{b.signIn()})
	for path, want := range map[string]int{"/": 0, "/s/": 0, "/calls/a": 0, earlier + "/": 0, b.home + "/": 1} {
		testkit.Equal(t, len(jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:3000", Path: path})), want)
	}

	testkit.Equal(t, b.do("/", nil, "Cookie", "spotlight=planted; "+b.cookie).Code, http.StatusOK)
	testkit.Equal(t, b.do("/", nil, "Cookie", "").Code, http.StatusUnauthorized)
	own, sum := b.home, sha256.Sum256([]byte("home "+b.run.Token))
	b.home = fmt.Sprintf("/s/%x", sum[:16])
	testkit.Holds(t, b.do("/", nil, "Cookie", "spotlight="+b.run.Token).Body.String(), "data-signed-out")
	b.home = "/s/..%2F%5Cother.example"
	testkit.Equal(t, b.do("/sign-out", url.Values{}).Header().Get("Location"), b.home+"/")
	for _, b.home = range []string{"", earlier} {
		page := b.do("/", nil)
		testkit.Equal(t, page.Code, http.StatusUnauthorized)
		testkit.Equal(t, strings.Contains(page.Body.String(), own), false)
	}
}

func TestWhatIsSent(t *testing.T) {
	t.Parallel()
	const inputs = `{"title":"\n a\r\u0000\u202e","text":"\nb\n</textarea>","rank":9007199254740993,"meta":{"a":1.10,"b":2},"pinned":false}`
	b := newBrowser(t)
	for _, c := range []struct {
		changes  []string
		from, to string
	}{
		{},
		{[]string{"input.rank", " 9007199254740995 "}, "993", "995"},
		{[]string{"input.meta", `{"a": 1.10}`}, `,"b":2`, ""},
		{[]string{"input.text", "c\r\nd"}, `\nb\n</textarea>`, `c\nd`},
		{[]string{"input.text", ""}, `\nb\n</textarea>`, ""},
		{[]string{"without.pinned", "on"}, `,"pinned":false`, ""},
		{[]string{"input.colour", `"red"`}, `false`, `false,"colour":"red"`},
	} {
		id := b.hold(inputs)
		testkit.Equal(t, b.do("/calls/"+id+"/approve", b.form(id, c.changes...)).Code, http.StatusSeeOther)
		testkit.Equal(t, canonical(t, strings.TrimPrefix(b.Sent(), "POST /notes ")), canonical(t, strings.Replace(inputs, c.from, c.to, 1)))
		testkit.Equal(t, strings.Contains(b.page("/calls/"+id), "with changes"), c.changes != nil)
	}
}

func canonical(t *testing.T, text string) string {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	var value any
	testkit.Must(t, dec.Decode(&value))
	return fmt.Sprintf("%#v", value)
}

func TestWhatIsNotSent(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"title":"a","rank":2}`)
	approve := "/calls/" + id + "/approve"
	for typed, problem := range map[string]string{"0": "must be &gt;= 1", "two": "write an integer", "": "it is empty", "1.5": "expected integer"} {
		testkit.Holds(t, b.do(approve, b.form(id, "input.rank", typed, "input.title", "kept")).Body.String(),
			typed+`</textarea><span class="wrong">`+problem, "kept</textarea>", "Nothing was sent")
	}
	testkit.Holds(t, b.do(approve, b.form(id, "input.other", "1")).Body.String(), "no input named other")
	testkit.Holds(t, b.do("/calls/"+id+"/preview", b.form(id, "input.rank", "7")).Body.String(), "as changed", "&#34;rank&#34;: 7")
	testkit.Equal(t, b.do(approve, b.form(id), "Sec-Fetch-Site", "same-site").Code, http.StatusForbidden)
	testkit.Equal(t, b.do(approve, b.form(id), "Origin", "https://other.example").Code, http.StatusForbidden)
	testkit.Equal(t, b.do(approve, b.form(id), "Content-Type", "text/plain").Code, http.StatusBadRequest)
	testkit.Equal(t, b.do(approve, b.form(id, "input.title", strings.Repeat("a", 5<<20))).Code, http.StatusBadRequest)
	testkit.Equal(t, b.do(approve, nil).Code, http.StatusNotFound)
	testkit.Equal(t, b.do(approve, b.form(id), "Cookie", "spotlight="+b.run.Token).Code, http.StatusUnauthorized)

	form := b.form(id)
	testkit.Equal(t, b.do("/calls/"+id+"/dismiss", url.Values{"reason": {"No."}}).Code, http.StatusSeeOther)
	testkit.Holds(t, b.do(approve, form).Body.String(), "you changed nothing", "Dismissed by owner", "<q>No.</q>")
	testkit.Equal(t, b.Sent(), "")
}

func TestALongCallIsApprovedOnlyWhereItIsWhole(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(`{"text":"` + strings.Repeat("a", 50_000) + `THE END"}`)
	testkit.Holds(t, b.page("/"), "Read it all to approve")
	testkit.Equal(t, strings.Contains(b.page("/"), "/approve"), false)
	testkit.Holds(t, b.page("/calls/"+id), "THE END", "/approve")
}

func TestPagesKeepTextAsText(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	sent := b.hold(`{"title":"<i>one</i>"}`)
	b.do("/calls/"+sent+"/approve", b.form(sent))
	b.hold(`{"title":"<i>one</i>"}`)
	for target, want := range map[string][]string{
		"/":                          {`&lt;i&gt;Save&lt;/i&gt;\u202e it.`, "It changes data in notes.", "The same call"},
		"/calls/" + sent:             {"&lt;i&gt;saved", "The API answered 200"},
		"/integrations":              {"Tools: 2, of which 2 wait", "1 warning"},
		"/integrations/notes":        {"&lt;i&gt;Lists", "looks-like-a-write", "POST /notes"},
		"/integrations/notes?q=<i>z": {"&lt;i&gt;z"},
		"/runs":                      {b.run.ID},
		"/runs/" + b.run.ID:          {"approved by owner", sent},
		"/runs/" + b.Run("*").ID:     {"No call yet"},
		"/runs/<i>":                  {"no run has the id"},
		"/journal":                   {sent},
	} {
		page := b.page(target)
		testkit.Holds(t, page, want...)
		testkit.Equal(t, strings.Contains(page, "<i>") || strings.Contains(page, "\u202e"), false)
	}
}

func newPages(client *apiclient.Client) http.Handler {
	return web.New(web.Config{Client: client.WithToken, Sealer: vault.New("a key for tests alone", "")})
}
