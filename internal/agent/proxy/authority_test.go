package proxy_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestTheRelayTrustsTheAuthorityOfAnIntegrationWithTheSameSecret(t *testing.T) {
	authority := testkit.NewAuthority(t, "Acme")
	client := authority.Issue(t, "robot")
	w := newWorld(t, authority.Serve(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		echo(rw, r)
		_, _ = fmt.Fprint(rw, " from ", testkit.ClientName(r))
	})))
	acme := w.start(w.grants[0], nil)
	testkit.Holds(t, acme.fetch(w.host.URL), "unknown authority", "tls.ca")

	w.bind("KEY", client.KeyPEM, "127.0.0.1")
	definition := fmt.Appendf(nil, `{"integration": "acme", "tls": {"ca": %q, "certificate": %q, "key": "secret.KEY"},
		"openapi": {"baseUrl": %q, "auth": {"secrets": ["secret.ACME"]},
		"document": {"openapi": "3.1.0", "paths": {"/": {"get": {}}}}}}`, authority.PEM, client.PEM, w.host.URL)
	get[*api.Applied](t)(w.owner.Apply(t.Context(), api.Apply{Definition: definition}))
	testkit.Holds(t, acme.fetch(w.host.URL), "real=true", "from no one")
	testkit.Holds(t, w.start(w.grants[1], nil).fetch(w.host.URL), "unknown authority")
}
