package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"golang.org/x/net/html"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestThePageWarnsOfAGrantThatWasNotRevoked(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	acme := workspacetest.NewService(t)
	acme.Override("/revoke", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": "<i>"}`, http.StatusBadRequest)
	})
	_, err := b.Owner.Apply(t.Context(), acme.Apply(`{"oauth2": {"discover": true}}`))
	testkit.Must(t, err)
	connect := func() string {
		leaving := b.do("/integrations/acme/connect", url.Values{}, "Origin", "https://example.com").Body.String()
		address := html.UnescapeString(regexp.MustCompile(`href="(http[^"]*)"`).FindStringSubmatch(leaving)[1])
		return b.do(acme.SignIn(address, "robot").RequestURI(), nil).Body.String()
	}
	connect()
	testkit.Holds(t, connect(), "Connected, but the old grant was not revoked", "400 Bad Request")
	page := b.do("/integrations/acme/disconnect", url.Values{}).Body.String()
	testkit.Holds(t, page, "Disconnected, but the old grant was not revoked", "&lt;i&gt;")
	testkit.Holds(t, b.do("/changes", nil).Body.String(), "may still be valid")
}
