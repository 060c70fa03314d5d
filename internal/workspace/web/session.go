package web

import (
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/internal/api"
)

// cookieLife only keeps the cookie past a browser's restart. The workspace says when a session ends.
const cookieLife = 30 * 24 * time.Hour

// cookie is for this host alone when it travels over HTTPS, so that no sibling domain can plant one.
func cookie(r *http.Request, token string, life time.Duration) *http.Cookie {
	c := &http.Cookie{Name: "spotlight", Value: token, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		c.Name, c.Secure = "__Host-spotlight", true
	}
	return c
}

func (s *site) identify(r *http.Request) (v visit, err error) {
	session, err := r.Cookie(cookie(r, "", 0).Name)
	if err != nil || session.Value == "" {
		return v, api.Errorf(api.Unauthorized, "sign in first")
	}
	v = visit{Request: r, client: s.Client(session.Value)}
	v.caller, err = v.client.Me(r.Context())
	return v, err
}

type signInForm struct {
	Code    string
	Refused bool
}

// offerSignIn only shows a button, since chat programs fetch a link to preview it.
func (s *site) offerSignIn(w http.ResponseWriter, r *http.Request) {
	s.write(w, r, &reply{Title: "Sign in", template: "sign-in", Data: signInForm{Code: r.URL.Query().Get("code")}})
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	token, err := s.Client("").SignIn(r.Context(), r.PostFormValue("code"))
	if err != nil {
		page := failure(err)
		if page.status < http.StatusInternalServerError {
			page.Title, page.template, page.Data = "Sign in", "sign-in", signInForm{Refused: true}
		}
		s.write(w, r, page)
		return
	}
	http.SetCookie(w, cookie(r, token, cookieLife))
	s.write(w, r, &reply{redirect: "/"})
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	v, err := s.identify(r)
	if err == nil {
		err = v.client.SignOut(r.Context())
	}
	if err != nil && api.CodeOf(err) != api.Unauthorized {
		s.write(w, r, failure(err))
		return
	}
	http.SetCookie(w, cookie(r, "", -time.Second))
	s.write(w, r, &reply{redirect: "/sign-in"})
}
