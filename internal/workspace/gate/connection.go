package gate

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// holderChanged is why a call is void when it would no longer be made with the account that it was held for.
const holderChanged = "the account that its tool uses changed while it waited"

// connectionOf says whose account a tool uses when person calls it, or a run that
// they started does. It is their name if the call is made with their own
// connection, and empty if it is made with the team's or with none.
func connectionOf(tool *store.Tool, person string) string {
	if tool.Head.Connection.Personal() && tool.Auth.UsesConnection() {
		return person
	}
	return ""
}

// authorise gives a job the token of the account that it uses, and of no other, and its mask.
// connected says whether the team has any connections.
func (g *Gate) authorise(ctx context.Context, j *job, requester string, connected bool) (err error) {
	team := j.caller.Team
	account := store.Account{Team: team, Integration: j.tool.Set.Integration, Holder: j.connection}
	access := &oauth.Access{
		Keeper:  g.Accounts,
		Account: account,
		Head:    &j.tool.Head,
		Secrets: j.secrets,
		Seen:    func(values []string) { j.mask = g.extendMask(j.mask, values...) },
	}
	j.opts.TokenRefused = access.Refused
	j.opts.Token = access.Token
	var own []string
	if connected {
		own, j.others, err = g.Accounts.Values(ctx, team, requester, account.Integration)
	}
	j.mask = g.extendMask(j.mask, slices.Concat(own, j.secrets.Values(), writtenCredentials(j.tool.Tool))...)
	return err
}

// othersIn returns each token of other people's that the API may have spelled. To seek every spelling of
// them all would slow a call by the size of the team, so it looks for the part of each that no escaping changes,
// in the answer and in what its base64 stands for.
func (j *job) othersIn(answer *integration.Answer, failure error) (tokens []string) {
	if len(j.others) == 0 {
		return nil
	}
	text := fmt.Append(nil, failure)
	if answer != nil {
		text = append(fmt.Append(text, answer.Header), answer.Body...)
		if decoded, ok := redact.Decode(answer.ContentType, answer.Body); ok {
			text = append(text, decoded...)
		}
	}
	text = append(text, redact.DecodeRuns(text)...)
	for _, token := range j.others {
		words := strings.FieldsFunc(token, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		longest := slices.MaxFunc(append(words, ""), func(a, b string) int { return len(a) - len(b) })
		if bytes.Contains(text, []byte(longest)) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}
