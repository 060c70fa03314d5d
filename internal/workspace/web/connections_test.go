package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestOnlyTheSessionThatBeganAConnectionFinishesIt(t *testing.T) {
	t.Parallel()
	b, acme := newBrowser(t), workspacetest.NewService(t)
	acme.Documents[workspacetest.IssuerPath]["authorization_endpoint"] = acme.URL + `/authorize?x="><i>`
	_, err := b.Owner.Apply(t.Context(), acme.Apply(`{"oauth2": {"discover": true}}`))
	testkit.Must(t, err)
	testkit.Equal(t, strings.Count(b.do("/integrations", nil).Body.String(), "Connect team account"), 1)

	signIn := func() *url.URL {
		leaving := b.do("/integrations/acme/connect", url.Values{}, "Origin", "https://example.com").Body.String()
		testkit.Equal(t, strings.Contains(leaving, "<i>"), false)
		return acme.SignIn(html.UnescapeString(regexp.MustCompile(`href="(http[^"]*)"`).FindStringSubmatch(leaving)[1]), "robot")
	}
	back := signIn()
	testkit.Equal(t, back.Host, "example.com")
	testkit.Holds(t, acme.Requests("/register")[0], `"application_type":"web"`)

	other := *b
	other.signIn()
	testkit.Holds(t, other.do(back.RequestURI(), nil).Body.String(), "was begun somewhere else")
	testkit.Equal(t, b.do(back.RequestURI(), nil).Header().Get("Location"), b.home+"/integrations/acme")
	testkit.Holds(t, b.do("/integrations/acme", nil).Body.String(), "whoami", "Disconnect")
	b.do("/integrations/acme/disconnect", url.Values{})
	testkit.Holds(t, b.do("/integrations/acme", nil).Body.String(), "not connected")

	acme.Override("/mcp", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	testkit.Holds(t, b.do(signIn().RequestURI(), nil).Body.String(), "Connected, but the tools could not be listed", "418")
}

func TestThePagesSayHowASignInEnded(t *testing.T) {
	t.Parallel()
	b, acme := newBrowser(t), workspacetest.NewService(t)
	_, err := b.Owner.Apply(t.Context(), acme.Apply(`{"oauth2": {"discover": true}}`))
	testkit.Must(t, err)
	signIn := func() string {
		leaving := b.do("/integrations/acme/connect", url.Values{}, "Origin", "https://example.com").Body.String()
		address := regexp.MustCompile(`href="(http[^"]*)"`).FindStringSubmatch(leaving)[1]
		return acme.SignIn(html.UnescapeString(address), "robot").RequestURI()
	}
	const tryAgain = `action="integrations/acme/connect"><button class="primary">Try again`

	denied := signIn() + "&error=access_denied&error_description=%3Ci%3Eno"
	page := b.do(denied, nil).Body.String()
	testkit.Holds(t, page, "<h1>Access was not granted", "&lt;i&gt;no", tryAgain)
	testkit.Equal(t, strings.Contains(page, "Unprocessable"), false)
	testkit.Holds(t, b.do(denied, nil).Body.String(), "<h1>Not connected", "has been used", `href="integrations"`)
	testkit.Holds(t, b.do(signIn()+"&error=invalid_scope", nil).Body.String(), "<h1>Not connected", "invalid_scope", tryAgain)

	b.do(signIn(), nil)
	testkit.Equal(t, strings.Contains(b.do("/integrations/acme", nil).Body.String(), "refresh token"), false)
	acme.WithholdRefreshTokens()
	b.do(signIn(), nil)
	testkit.Holds(t, b.do("/integrations/acme", nil).Body.String(), "no refresh token, so this connection lapses on <time", "access_type")
}
