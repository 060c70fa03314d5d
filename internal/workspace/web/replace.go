package web

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A Sealer encrypts with a key that only the server has. What is sealed opens only under the same label.
type Sealer interface {
	Seal(plain []byte, label ...string) ([]byte, error)
	Open(sealed []byte, label ...string) ([]byte, error)
}

const latestLabel = "latest session"

// replaceSession makes a token the browser's only session, so that signing out leaves none behind.
//
// The earlier session's cookie is not sent to the sign-in page, which does not know its path. So a second cookie
// holds the latest session's token for that page. Other ports of the host can get that cookie, which is why it
// is sealed, and why its only use is to end the session.
func (s *site) replaceSession(w http.ResponseWriter, r *http.Request, token string) error {
	name := latestCookieName(r)
	for _, cookie := range r.CookiesNamed(name) {
		earlier, ok := s.openLatest(cookie.Value)
		if !ok || earlier == token { // a second click has the token of the first
			continue
		}
		err := s.Client(earlier).SignOut(r.Context())
		if err != nil && api.CodeOf(err) != api.Unauthorized {
			return err
		}
		s.drafts.endSession(homeOf(earlier))
	}
	sealed, err := s.Sealer.Seal([]byte(token), latestLabel)
	if err != nil {
		return err
	}
	setCookie(w, r, cookieName, homeOf(token), token, cookieLife)
	setCookie(w, r, name, "/sign-in", base64.RawURLEncoding.EncodeToString(sealed), cookieLife)
	return nil
}

// latestCookieName differs by port, so that two servers on one host do not overwrite each other's cookie.
func latestCookieName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return cookieName + "-latest-" + hex.EncodeToString(sum[:4])
}

// openLatest returns the token in a cookie, if this server sealed it.
func (s *site) openLatest(value string) (token string, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil {
		return "", false
	}
	plain, err := s.Sealer.Open(sealed, latestLabel)
	return string(plain), err == nil
}
