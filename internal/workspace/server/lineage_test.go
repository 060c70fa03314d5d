package server_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A family is all that can come from one token: a child, a grandchild, a session, a run and an unused link.
type family struct {
	*guarded
	clients map[string]*apiclient.Client
	link    string
}

func (g *guarded) familyOf(root *apiclient.Client) family {
	ctx := g.Context()
	person := must(root.Me(ctx))(g).Person
	asked := api.NewToken{Scopes: []api.Scope{api.ScopeCall}}
	child := g.as(must(root.CreateToken(ctx, asked))(g).Value)
	grandchild := g.as(must(child.CreateToken(ctx, asked))(g).Value)
	session := must(child.SignIn(ctx, must(grandchild.Link(ctx, person))(g).Value))(g)
	run := must(grandchild.StartRun(ctx, api.NewRun{Station: "desk"}))(g)
	return family{
		guarded: g,
		link:    must(grandchild.Link(ctx, person))(g).Value,
		clients: map[string]*apiclient.Client{
			"root": root, "child": child, "grandchild": grandchild, "session": g.as(session), "run": g.as(run.Token),
		},
	}
}

func (f family) hasEnded() {
	f.Helper()
	for name, client := range f.clients {
		if _, err := client.Me(f.Context()); api.CodeOf(err) != api.Unauthorized {
			f.Errorf("the %s got %v, and should have ended", name, err)
		}
	}
	refused(f.ann.Redeem(f.Context(), f.link))(f, api.Unauthorized)
}

func (f family) works() {
	f.Helper()
	for name, client := range f.clients {
		if _, err := client.Me(f.Context()); err != nil {
			f.Errorf("the %s got %v, and should work", name, err)
		}
	}
}

// invite has one client make a link for a person, and returns a client with the token that it gives.
func (g *guarded) invite(by *apiclient.Client, person string) *apiclient.Client {
	g.Helper()
	return g.as(must(by.Redeem(g.Context(), must(by.Link(g.Context(), person))(g).Value))(g).Value)
}

func TestALinkFromSomeoneElseEndsThePersonsOtherTokens(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	bobs := g.familyOf(g.as(g.person("default", "bob", api.ScopeCall)))
	cats := g.familyOf(g.as(g.person("default", "cat", api.ScopeCall)))
	spare := must(g.ann.Link(ctx, "bob"))(t).Value
	link := must(g.ann.Link(ctx, "bob"))(t).Value
	bobs.works() // Making a link ends nothing, and neither did using one of his own.

	taken := must(g.ann.Redeem(ctx, link))(t)
	testkit.Equal(t, taken.Ended, 7)
	bobs.hasEnded()
	refused(g.ann.Redeem(ctx, spare))(t, api.Unauthorized)
	testkit.Holds(t, history(t, g.ann, 0),
		"bob signed-in person bob {\"note\":\"with a link made by owner; other tokens ended: 7",
		"made; other tokens that still work: 3")

	administrators := g.familyOf(g.as(taken.Value))
	bob := g.as(must(g.ann.SignIn(ctx, must(g.ann.Link(ctx, "bob"))(t).Value))(t))
	administrators.hasEnded()
	testkit.Equal(t, len(must(bob.Tokens(ctx))(t)), 1)
	for _, run := range must(bob.Runs(ctx, api.RunFilter{}))(t) {
		testkit.Equal(t, run.EndedAt.IsZero(), false)
		status, _ := g.raw(must(bob.CreateToken(ctx, api.NewToken{Scopes: []api.Scope{api.ScopeCall}}))(t).Value, "",
			"POST /v1/runs/"+run.ID+"/lease", "")
		testkit.Equal(t, status, 409)
	}
	cats.works()
}

func TestRevokingATokenRevokesAllThatCameFromIt(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	must(g.ann.PutPerson(ctx, api.Person{Name: "bob", Scopes: []api.Scope{api.ScopeCall}}, true))(t)
	stolen := g.token(api.Scopes()...)
	own := g.familyOf(g.as(stolen.Value))
	invited := g.familyOf(g.invite(g.as(stolen.Value), "bob"))
	siblings := g.familyOf(g.as(g.token(api.ScopeCall).Value))

	testkit.Must(t, g.ann.RevokeToken(ctx, stolen.ID))
	own.hasEnded()
	invited.hasEnded()
	siblings.works()
	testkit.Holds(t, history(t, g.ann, 0), "owner revoked token bob")
}

func TestSigningOutEndsOnlyTheSessionAndWhatItMade(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	bobs := g.familyOf(g.as(g.person("default", "bob", api.ScopeCall)))
	session := g.as(must(g.ann.SignIn(ctx, must(bobs.clients["root"].Link(ctx, "bob"))(t).Value))(t))
	made := g.as(must(session.CreateToken(ctx, api.NewToken{}))(t).Value)
	testkit.Must(t, session.SignOut(ctx))
	refused(session.Me(ctx))(t, api.Unauthorized)
	refused(made.Me(ctx))(t, api.Unauthorized)
	bobs.works()
}

func TestThoseWhomAPersonInvitedOutlastTheirSignInButNotTheirRemoval(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	cat := g.as(g.person("default", "cat", api.Scopes()...))
	must(cat.PutPerson(ctx, api.Person{Name: "bob", Scopes: []api.Scope{api.ScopeCall}}, true))(t)
	bob := g.invite(g.as(must(cat.CreateToken(ctx, api.NewToken{Scopes: api.Scopes()}))(t).Value), "bob")
	unused := must(cat.Link(ctx, "bob"))(t).Value

	g.invite(g.ann, "cat")
	refused(cat.Me(ctx))(t, api.Unauthorized)
	refused(g.ann.Redeem(ctx, unused))(t, api.Unauthorized)
	g.ahead.Store(int64(30 * 24 * time.Hour)) // Making a token now clears away those that ended long ago.
	bobs := g.familyOf(bob)
	bobs.works()

	testkit.Equal(t, fmt.Sprint(must(g.ann.RemovePerson(ctx, "cat"))(t).SignedOut), "[bob]")
	bobs.hasEnded()
}

func TestNoTokenEscapesARevocationThatRacesWithIt(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	for range 5 {
		parent := g.token()
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() { _, _ = g.as(parent.Value).CreateToken(ctx, api.NewToken{}) }) // It may come too late.
		}
		testkit.Must(t, g.ann.RevokeToken(ctx, parent.ID))
		all.Wait()
	}
	testkit.Equal(t, len(must(g.ann.Tokens(ctx))(t)), 1)
}

func TestATeamMadeAgainStartsEmpty(t *testing.T) {
	t.Parallel()
	l, ctx := newLinked(t, teamHeld), t.Context()
	ops := l.ann.InTeam("ops")
	var paid []string
	for round := range 2 {
		must(l.ann.PutTeam(ctx, api.Team{Key: "ops"}, true))(t)
		testkit.Equal(t, len(must(ops.Calls(ctx, api.Filter{}))(t)), 0)
		testkit.Equal(t, len(must(ops.Runs(ctx, api.RunFilter{}))(t)), 0)
		testkit.Equal(t, len(must(ops.Changes(ctx, 0, 100))(t)), 1)
		must(ops.Apply(ctx, l.acme.Apply(requesterHeld)))(t)
		l.connect(ops, "ann")
		testkit.Holds(t, l.whoami(ops), "ann with") // The rule that is set below has not come along.
		must(ops.SetRule(ctx, "acme.whoami", approvaldefaults.Block))(t)

		bindings := []integration.Binding{{Host: "bank.example"}}
		must(ops.SetSecret(ctx, "KEY", api.NewSecret{Value: "s3cr3t", Bindings: bindings}))(t)
		must(ops.Apply(ctx, applyBank(l.bankURL, "")))(t)
		run := l.as(must(ops.StartRun(ctx, api.NewRun{Tools: []string{"bank"}}))(t).Token)
		held := must(run.Call(ctx, pay(fmt.Sprintf(`{"id": "round%d", "note": "s3cr3t"}`, round))))(t)
		testkit.Equal(t, len(must(ops.Await(ctx, held.ID, 0))(t).Inputs) > 0, true)
		paid = append(paid, must(ops.Approve(ctx, held.ID, api.Approval{}))(t).ID)

		must(ops.RemoveIntegration(ctx, "bank"))(t)
		must(ops.RemoveIntegration(ctx, "acme"))(t)
		testkit.Must(t, ops.RemoveSecret(ctx, "KEY"))
		testkit.Must(t, l.ann.RemoveTeam(ctx, "ops"))
		refused(run.Me(ctx))(t, api.Unauthorized)
		testkit.Equal(t, len(must(ops.Calls(ctx, api.Filter{}))(t)), 2)
		refused(ops.Integrations(ctx))(t, api.NotFound)
	}
	testkit.Equal(t, l.acme.Valid(), "")

	newcomer := l.as(l.person("ops", "dan", api.ScopeApprove))
	for round, id := range paid {
		name := api.ArchiveID("ops", round+1)
		archive := l.ann.InTeam(name)
		testkit.Holds(t, string(must(archive.Await(ctx, id, 0))(t).Inputs), fmt.Sprint("round", round))
		testkit.Equal(t, len(must(archive.Calls(ctx, api.Filter{}))(t)), 2)
		testkit.Equal(t, len(must(archive.Runs(ctx, api.RunFilter{}))(t)), 1)
		testkit.Holds(t, history(t, archive, 0), "owner removed team ops")
		refused(archive.Apply(ctx, applyBank(l.bankURL, "")))(t, api.NotFound)
		refused(newcomer.Await(ctx, id, 0))(t, api.NotFound)
		refused(newcomer.InTeam(name).Calls(ctx, api.Filter{}))(t, api.Forbidden)
	}
}

func TestACallDoesNotWaitForTheNextHolderOfAName(t *testing.T) {
	t.Parallel()
	l, administrator := withBob(t)
	l.connect(l.ann, "ann")
	anns := must(l.post(l.ann, "her own"))(t)
	planted := must(l.post(administrator, "planted"))(t)

	bob := l.invite(l.ann, "bob")
	l.connect(bob, "bob")
	testkit.Equal(t, l.get(planted.ID).State, api.Void)

	left := must(l.post(bob, "left behind"))(t)
	must(l.ann.RemovePerson(t.Context(), "bob"))(t)
	testkit.Equal(t, l.get(left.ID).State, api.Void)
	testkit.Equal(t, l.get(anns.ID).State, api.Waiting)
}
