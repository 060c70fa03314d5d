package approvaldefaults

import "cmp"

// Rule is one person's choice for a tool that acts with their own account.
type Rule string

// The rules, from the loosest to the strictest.
const (
	// Allow follows the team. It is the default, and the empty rule means the same.
	Allow Rule = "allow"
	// AskMeFirst puts each call to that person.
	AskMeFirst Rule = "ask"
	// Block refuses each call.
	Block Rule = "block"
)

// AskedReason is why a call waits when only its person's rule holds it.
const AskedReason = "It acts with your account, and you asked to be asked first."

// Verdict is what becomes of a call. The zero value lets it run.
type Verdict struct {
	// Blocked says that it is never sent.
	Blocked bool
	// Because is why it waits, or "" if it does not.
	Because string
	// NeedsTeam says that it is sent only with the word of someone who approves
	// for the team, and NeedsPerson only with that of the person whose account
	// it uses. One person can give both.
	NeedsTeam, NeedsPerson bool
}

// Combine applies the stricter of the team's rule and a person's. team is why the
// team has the tool wait, as [Decide] returns it. The person's rules count only
// if own says that the call is made with their own connection. Of several, such as
// those for a tool's earlier names, the strictest counts, and an unknown one blocks.
func Combine(team string, own bool, rules ...Rule) Verdict {
	v := Verdict{Because: team, NeedsTeam: team != ""}
	if !own {
		return v
	}
	for _, rule := range rules {
		switch rule {
		case Allow, "":
		case AskMeFirst:
			v.Because = cmp.Or(team, AskedReason)
			v.NeedsPerson = true
		default:
			return Verdict{Blocked: true}
		}
	}
	return v
}

// Rule returns the person's rule that led to the verdict.
func (v Verdict) Rule() Rule {
	switch {
	case v.Blocked:
		return Block
	case v.NeedsPerson:
		return AskMeFirst
	}
	return Allow
}
