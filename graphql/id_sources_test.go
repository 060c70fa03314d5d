package graphql_test

import (
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestAQuerysTypeSaysWhichIDsItGives(t *testing.T) {
	set := generate(t, graphql.Settings{Document: `
		type Query { backlog: TicketConnection, ticket(id: ID!): Ticket, viewer: User }
		type Mutation { ticketAssign(id: ID!, input: Assignment!): Ticket }
		input Assignment { userId: ID!, note: String!, teamId: ID }
		type TicketConnection { nodes: [Ticket] }
		type Ticket { id: ID! }
		type User { id: ID! }`})
	sources := toolspec.NewIndex(set.Tools).IDSources(set.Tool("ticket-assign"))
	testkit.Equal(t, fmt.Sprint(sources), "[{id [backlog]} {input.userId [viewer]}]")
}
