package mcpserver

import (
	"context"
	"strings"

	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const ownInstructions = "Some of these tools wait for a person, " +
	"who approves, changes or dismisses each call in Spotlight's inbox. " +
	"You cannot approve a call. " +
	"If one is still waiting, give its id to the wait tool, and do not make the call again."

// instructions returns ours, and then those of each MCP server behind the agent's tools.
func (a *agent) instructions(ctx context.Context) string {
	servers, _ := a.client.Instructions(ctx) // The tools work without them.
	var sets []*toolspec.Set
	for _, server := range servers {
		described := &toolspec.Described{Instructions: server.Text}
		sets = append(sets, &toolspec.Set{Integration: server.Integration, Described: described})
	}
	return strings.TrimSpace(ownInstructions + "\n\n" + toolbox.Instructions(sets...))
}
