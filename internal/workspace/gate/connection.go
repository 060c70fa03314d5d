package gate

import "github.com/spotlight-tools/spotlight/internal/workspace/store"

// holderChanged is why a call is void when it would no longer be made with the account that it was held for.
const holderChanged = "the account that its tool uses changed while it waited"

// ConnectionOf says whose account a tool uses when person calls it, or a run that
// they started does. It is their name if the call is made with their own
// connection, and empty if it is made with the team's or with none.
func ConnectionOf(tool *store.Tool, person string) string {
	if tool.Head.Connection.Personal() && tool.Auth != nil && tool.Auth.OAuth2 != nil {
		return person
	}
	return ""
}
