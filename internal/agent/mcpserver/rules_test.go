package mcpserver_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestAModelIsToldOfItsPersonsRule(t *testing.T) {
	r := newRig(t)
	workspacetest.NewService(t).ActAs(r.Owner, "ann")
	r.run = r.Run("acme.whoami")
	offersIntent := func() bool {
		_, list := r.post("tools/list", "{}")
		own, _, _ := strings.Cut(list, `"name":"acme_whoami"`)
		return strings.Contains(own, `"intent"`)
	}
	testkit.Equal(t, offersIntent(), false)

	_, err := r.Owner.SetRule(t.Context(), "acme.whoami", approvaldefaults.AskMeFirst)
	testkit.Must(t, err)
	testkit.Equal(t, offersIntent(), true)
	testkit.Holds(t, r.call("acme_whoami", `{}`), `"state":"waiting"`)
	testkit.Holds(t, r.call("acme_whoami", `{"text": "a", "intent": "To see."}`), `"state":"waiting"`)
	waiting, err := r.Owner.Calls(t.Context(), api.Filter{State: api.Waiting})
	testkit.Must(t, err)
	testkit.Equal(t, waiting[0].Intent+string(waiting[0].Inputs), `To see.{"text":"a"}`)

	_, err = r.Owner.SetRule(t.Context(), "acme.whoami", approvaldefaults.Block)
	testkit.Must(t, err)
	testkit.Holds(t, r.call("acme_whoami", "null"), "ERROR", "nothing was sent: owner has blocked acme.whoami")
}
