package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	cookieName = "spotlight"
	// cookieLife only keeps the cookie past a browser's restart. The workspace says when a session ends.
	cookieLife = 30 * 24 * time.Hour
)

// homeOf is the path under which a session's pages are. A browser sends a cookie to every
// port of its host, an agent's own web server included, but only for the cookie's path.
// So that path is one that no one can guess, and which is of no use without the token.
func homeOf(token string) string {
	sum := sha256.Sum256([]byte("home " + token))
	return "/s/" + hex.EncodeToString(sum[:16]) + "/"
}

// home is the path that a request came under: a session's, or the root.
func home(r *http.Request) string {
	if key := r.PathValue("key"); key != "" {
		return "/s/" + url.PathEscape(key) + "/"
	}
	return "/"
}

func setCookie(w http.ResponseWriter, r *http.Request, name, path, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     path,
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   overHTTPS(r),
	})
}

// identify returns the visit of the person whose session a request's path belongs to.
// It ignores a cookie that is not this path's, which another port or a sibling domain may have planted.
func (s *site) identify(r *http.Request) (visit, error) {
	for _, cookie := range r.CookiesNamed(cookieName) {
		belongsHere := subtle.ConstantTimeCompare([]byte(homeOf(cookie.Value)), []byte(home(r))) == 1
		if cookie.Value == "" || !belongsHere {
			continue
		}
		client := s.Client(cookie.Value)
		caller, err := client.Me(r.Context())
		if err != nil {
			return visit{}, err
		}
		// A run's token is ignored. An agent could plant its own, and so have the browser forget its person's path.
		if caller.Run == "" {
			return visit{Request: r, client: client, caller: caller, drafts: &s.drafts}, nil
		}
	}
	return visit{}, api.Errorf(api.Unauthorized, "sign in first")
}

type signInForm struct {
	// Attempt is the same for each press of one page's button, so a double click signs in once.
	Code, Attempt string
	Refused       bool
	// Origin is the server's, for the command that makes a new link.
	Origin string
}

// offerSignIn only shows a button, since chat programs fetch a link to preview it.
func (s *site) offerSignIn(w http.ResponseWriter, r *http.Request) {
	form := signInForm{Code: r.URL.Query().Get("code"), Attempt: rand.Text()}
	s.write(w, r, signInPage(r, form, http.StatusOK))
}

func signInPage(r *http.Request, form signInForm, status int) *reply {
	form.Origin = browserOrigin(r)
	return &reply{Title: "Sign in", template: "sign-in", status: status, Data: form}
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	token, err := s.Client("").SignInAttempt(r.Context(), r.PostFormValue("code"), r.PostFormValue("attempt"))
	if err == nil {
		err = s.replaceSession(w, r, token)
	}
	if err != nil {
		page := failure(r, err)
		if page.status < http.StatusInternalServerError {
			page = signInPage(r, signInForm{Refused: true}, page.status)
		}
		s.write(w, r, page)
		return
	}
	http.Redirect(w, r, homeOf(token), http.StatusSeeOther)
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	v, err := s.identify(r)
	if err == nil {
		err = v.client.SignOut(r.Context())
	}
	if err != nil && api.CodeOf(err) != api.Unauthorized {
		s.write(w, r, failure(r, err))
		return
	}
	if v.caller != nil {
		s.drafts.endSession(home(r))
	}
	setCookie(w, r, cookieName, home(r), "", -time.Second)
	s.write(w, r, &reply{redirect: "/"})
}
