// Package web is the workspace's pages: the inbox, integrations and the journal.
// It is only a client of the workspace's API, which says who may do what.
package web

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed pages.css
	style string
	//go:embed browse.css
	browseStyle string
	//go:embed inbox.css
	inboxStyle string
	//go:embed scripts
	scripts embed.FS
)

const (
	policy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; " +
		"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
	icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="7" fill="#e5a521"/></svg>`

	maxForm = 4 << 20
)

// Config is what the pages work with.
type Config struct {
	// Client returns a client of the workspace that presents the token, which may be empty.
	Client func(token string) *apiclient.Client
	// Sealer seals the cookie by which a sign-in finds the browser's earlier session.
	Sealer Sealer
}

type site struct {
	Config
	drafts    drafts
	templates func() (*template.Template, error)
}

// A visit is a request from someone who is signed in.
type visit struct {
	*http.Request
	client *apiclient.Client
	caller *api.Caller
	drafts *drafts
}

func (v visit) draftKey(call string) draftKey { return draftKey{session: home(v.Request), call: call} }

// A reply is a template with its data, a redirect or a file.
type reply struct {
	Title, Section string
	Caller         *api.Caller
	Data           any // whatever the template takes
	Body           template.HTML
	// Home is what the page's links are relative to, and Here is the page's own address.
	Home, Here string
	// SignedOut is set on the page that stands in for one that needs a session.
	SignedOut bool
	// ReloadAs is the address at which a browser without scripts should soon load the page again.
	ReloadAs string

	template string
	status   int
	// bare leaves out the page around the template, for the inbox's script.
	bare bool
	// redirect is a page's path, such as /calls/ID, without the session's.
	redirect string
	// file is a download.
	file *api.Content
}

// New returns the pages' handler, to be mounted at the root.
func New(config Config) http.Handler {
	s := &site{Config: config, templates: sync.OnceValues(parseTemplates)}
	guarded := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(s.routes(), maxForm))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

func parseTemplates() (*template.Template, error) {
	functions := template.FuncMap{
		"visible":   review.Visible,
		"iso":       func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"tone":      tone,
		"seesCalls": seesCalls,
		"cut":       func(text []byte) string { return cut(string(text)) },
	}
	return template.New("").Funcs(functions).ParseFS(templates, "templates/*.html")
}

func (s *site) routes() *http.ServeMux {
	mux := http.NewServeMux()
	sessionPages := map[string]func(visit) (*reply, error){
		"GET /{$}":                           inbox,
		"GET /arrivals":                      arrivals,
		"GET /calls/{id}":                    showCall,
		"GET /calls/{id}/card":               openRow,
		"GET /calls/{id}/contents/{index}":   download,
		"POST /dismiss":                      dismissSelected,
		"GET /standing":                      standing,
		"GET /calls/{id}/preview":            backToCall,
		"POST /calls/{id}/undo":              undo,
		"POST /calls/{id}/preview":           preview,
		"POST /calls/{id}/approve":           approve,
		"POST /calls/{id}/dismiss":           dismiss,
		"GET /integrations":                  integrations,
		"GET /integrations/{id}":             showIntegration,
		"POST /integrations/{id}/rules":      setRule,
		"POST /integrations/{id}/connect":    connect,
		"POST /integrations/{id}/disconnect": disconnect,
		"GET " + api.CallbackPath:            callback,
		"GET /runs":                          runs,
		"GET /runs/{id}":                     showRun,
		"POST /runs/{id}/end":                endRun,
		"POST /runs/{id}/dismiss":            dismissRun,
		"GET /changes":                       changes,
		"GET /journal":                       journal,
	}
	for pattern, handle := range sessionPages {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" /s/{key}"+path, s.signedIn(handle))
	}
	// Outside a session's path no one is signed in, and the script leads on to the same page inside it.
	missing := s.signedIn(func(visit) (*reply, error) { return nil, api.Errorf(api.NotFound, "there is no such page") })
	mux.HandleFunc("/", missing)
	mux.HandleFunc("/s/{key}/", missing)
	mux.HandleFunc("GET /sign-in", s.offerSignIn)
	mux.HandleFunc("POST /sign-in", s.signIn)
	mux.HandleFunc("POST /s/{key}/sign-out", s.signOut)
	mux.HandleFunc("GET /assets/pages.css", asset("text/css", review.BaseStyle+style+browseStyle+inboxStyle))
	mux.HandleFunc("GET /assets/{script}", serveScript)
	mux.HandleFunc("GET /assets/icon.svg", asset("image/svg+xml", icon))
	return mux
}

func asset(mediaType, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = io.WriteString(w, content) // the browser has gone
	}
}

func serveScript(w http.ResponseWriter, r *http.Request) {
	script, err := scripts.ReadFile("scripts/" + r.PathValue("script"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	asset("text/javascript", string(script))(w, r)
}

// signedIn returns the handler for a page that needs a session.
func (s *site) signedIn(handle func(visit) (*reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := s.identify(r)
		if err == nil {
			err = parseForm(r)
		}
		var page *reply
		if err == nil {
			page, err = handle(v)
		}
		if err != nil {
			page = failure(r, err)
		}
		page.Caller = v.caller
		page.bare = fromScript(r)
		s.write(w, r, page)
	}
}

// parseForm refuses a form that cannot be read whole, which could approve a call without the person's changes.
func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if err != nil || r.Method == http.MethodPost && !isForm(r) {
		return api.Errorf(api.BadRequest, "the form cannot be read, or is past the limit of %d MiB", maxForm>>20)
	}
	return nil
}

func isForm(r *http.Request) bool {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // it is empty if it cannot be read
	return mediaType == "application/x-www-form-urlencoded"
}

func fromScript(r *http.Request) bool { return r.Header.Get("Spotlight-Fragment") != "" }

func failure(r *http.Request, err error) *reply {
	problem := api.AsProblem(err)
	if problem.Code == api.Unauthorized {
		page := signInPage(r, signInForm{}, problem.Status)
		page.SignedOut = true
		return page
	}
	if problem.Unconnected != "" {
		return notConnected(problem)
	}
	return &reply{Title: problem.Title, template: "problem", status: problem.Status, Data: problem}
}

func (s *site) write(w http.ResponseWriter, r *http.Request, page *reply) {
	page.Home = home(r)
	page.Here = r.URL.RequestURI()
	if page.redirect != "" {
		http.Redirect(w, r, page.Home+strings.TrimPrefix(page.redirect, "/"), http.StatusSeeOther)
		return
	}
	if page.file != nil {
		writeFile(w, page.file)
		return
	}
	var out bytes.Buffer
	t, err := s.templates()
	if err == nil {
		err = t.ExecuteTemplate(&out, page.template, page.Data)
	}
	if err == nil && !page.bare {
		page.Body = template.HTML(out.String()) // a template wrote it
		out.Reset()
		err = t.ExecuteTemplate(&out, "page", page)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(max(page.status, http.StatusOK))
	_, _ = out.WriteTo(w) // the browser has gone
}

// tone is the class that colours a state.
func tone(state api.State) string {
	switch state {
	case api.Done:
		return "runs"
	case api.Waiting, api.Sending:
		return "waits"
	case api.Failed, api.Unknown:
		return "alarm"
	}
	return "quiet"
}
