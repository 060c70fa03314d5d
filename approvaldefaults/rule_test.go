package approvaldefaults_test

import (
	"fmt"
	"testing"

	ad "github.com/spotlight-tools/spotlight/approvaldefaults"
)

func TestEveryPairingOfRules(t *testing.T) {
	const waits = "It changes data in Acme."
	runs, teams, blocked := ad.Verdict{}, ad.Verdict{Because: waits, NeedsTeam: true}, ad.Verdict{Blocked: true}
	for _, c := range []struct {
		team  string
		rules []ad.Rule
		want  ad.Verdict
	}{
		{"", nil, runs},
		{"", []ad.Rule{""}, runs},
		{"", []ad.Rule{ad.Allow}, runs},
		{"", []ad.Rule{ad.AskMeFirst}, ad.Verdict{Because: ad.AskedReason, NeedsPerson: true}},
		{"", []ad.Rule{ad.Block}, blocked},
		{waits, nil, teams},
		{waits, []ad.Rule{ad.Allow}, teams},
		{waits, []ad.Rule{ad.AskMeFirst}, ad.Verdict{Because: waits, NeedsTeam: true, NeedsPerson: true}},
		{waits, []ad.Rule{ad.Block}, blocked},
		{"", []ad.Rule{ad.AskMeFirst, ad.Allow}, ad.Verdict{Because: ad.AskedReason, NeedsPerson: true}},
		{"", []ad.Rule{ad.Block, ad.AskMeFirst}, blocked},
		{"", []ad.Rule{"sometimes"}, blocked},
	} {
		if got := ad.Combine(c.team, true, c.rules...); got != c.want {
			t.Errorf("%q with %v: got %+v, want %+v", c.team, c.rules, got, c.want)
		}
		if got := ad.Combine(c.team, false, c.rules...); got != ad.Combine(c.team, true) {
			t.Errorf("%q with %v, on another connection: got %+v", c.team, c.rules, got)
		}
	}
}

func ExampleCombine() {
	team := ad.Decide("Acme", true) // a read, which the team lets run
	verdict := ad.Combine(team, true, ad.AskMeFirst)
	fmt.Println(verdict.NeedsPerson, verdict.Because)
	// Output: true It acts with your account, and you asked to be asked first.
}
