package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/internal/workspace/web"
)

func TestSigningInEndsTheBrowsersEarlierSession(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	config := web.Config{Client: b.Owner.WithToken, Sealer: vault.New("a key of sixteen or more characters", "")}
	b.handler = web.New(config)
	b.home = ""
	ann := api.Person{Name: "ann", Scopes: []api.Scope{api.ScopeApprove}}
	_, err := b.Owner.PutPerson(t.Context(), ann, true)
	testkit.Must(t, err)
	link, err := b.Owner.Link(t.Context(), ann.Name)
	testkit.Must(t, err)

	lines := b.do("/sign-in", url.Values{"code": {link.Value}}).Header().Values("Set-Cookie")
	session, err := http.ParseSetCookie(lines[0])
	testkit.Must(t, err)
	latest, err := http.ParseSetCookie(lines[1])
	testkit.Must(t, err)
	isAlive := func() bool {
		_, err := b.Owner.WithToken(session.Value).Me(t.Context())
		return err == nil
	}

	// Other ports can get the second cookie. It gives away nothing, and opens nothing.
	lacks(t, lines[1], session.Value, session.Path)
	_, err = b.Owner.WithToken(latest.Value).Me(t.Context())
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
	b.cookie = latest.Name + "=planted; " + latest.Name + "=" + latest.Value
	testkit.Equal(t, b.do(session.Path, nil).Code, http.StatusUnauthorized)
	refused := b.do("/sign-in", url.Values{"code": {"wrong"}})
	testkit.Equal(t, len(refused.Header().Values("Set-Cookie")), 0)
	testkit.Equal(t, isAlive(), true)

	b.handler = web.New(config) // as after a restart
	second := b.do("/sign-in", b.code())
	testkit.Equal(t, second.Code, http.StatusSeeOther)
	lacks(t, strings.Join(second.Header().Values("Set-Cookie"), "\n"), session.Path)
	testkit.Equal(t, isAlive(), false)
}
