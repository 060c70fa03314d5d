package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestActingAsYou(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	workspacetest.NewService(t).ActAs(b.Owner, "ann")
	testkit.Equal(t, strings.Contains(b.page("/integrations/notes"), "Acting as you"), false)
	testkit.Holds(t, b.page("/integrations/acme"), "Acting as you", `aria-pressed="true">Allow`)
	testkit.Equal(t, strings.Count(b.page("/integrations/acme"), "<b>whoami</b>"), 1)

	set := b.do("/integrations/acme/rules", url.Values{"tool": {"whoami"}, "rule": {"ask"}, "q": {"who am"}})
	testkit.Equal(t, set.Header().Get("Location"), b.home+"/integrations/acme?q=who+am#rule-whoami")
	testkit.Holds(t, b.page("/integrations/acme"), `aria-pressed="true">Ask me first`)

	held, err := b.Owner.WithToken(b.Run("acme").Token).Call(t.Context(), api.NewCall{Tool: "acme.whoami"})
	testkit.Must(t, err)
	testkit.Holds(t, b.page("/"), "you asked to be asked first", "Only owner can approve it.")
	b.do("/calls/"+held.ID+"/approve", url.Values{})
	testkit.Holds(t, b.page("/calls/"+held.ID), "ann with Bearer [secret]")
}

func TestAnApproversSessionWithOnlyCallIsOfferedNothingThatIsRefused(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	workspacetest.NewService(t).ActAs(b.Owner, "ann")
	b.do("/integrations/acme/rules", url.Values{"tool": {"whoami"}, "rule": {"ask"}})
	held, err := b.Owner.Call(t.Context(), api.NewCall{Tool: "acme.whoami"})
	testkit.Must(t, err)

	token, err := b.Owner.CreateToken(t.Context(), api.NewToken{Scopes: []api.Scope{api.ScopeCall}})
	testkit.Must(t, err)
	b.Owner = b.Owner.WithToken(token.Value)
	b.signIn()
	testkit.Holds(t, b.page("/"), "this session lacks the scope")
	lacks(t, b.page("/"), held.ID+"/approve", held.ID+"/dismiss", `type="checkbox"`)
	lacks(t, b.page("/integrations/acme"), "Ask me first")
	testkit.Equal(t, b.do("/calls/"+held.ID+"/approve", url.Values{}).Code, http.StatusForbidden)
}
