package search_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func helpDesk() []toolspec.Tool {
	tools := toolsFrom(`
desk.add-tag POST /tickets/{ticket_id}/tags Add a tag to a ticket
desk.create-ticket POST /tickets Create a ticket
desk.delete-archive DELETE /exports/{id}/archive Delete an archive
desk.delete-ticket DELETE /tickets/{ticket_id} Delete a ticket
desk.escalate-ticket POST /tickets/{ticket_id}/escalation Escalate a ticket
desk.get-ticket GET /tickets/{ticket_id} Get a ticket
desk.get-user GET /users/{user_id} Get a user
desk.list-overdue GET /tickets/overdue List overdue tickets
desk.list-replies GET /tickets/{ticket_id}/replies List the replies to a ticket
desk.list-users GET /users List users
desk.post-reply POST /tickets/{ticket_id}/replies Post replies to a ticket
desk.search-tickets GET /search/tickets Search tickets
desk.update-ticket PATCH /tickets/{ticket_id} Update a ticket`)
	withInputs(tools, "update-ticket", `"state":{"enum":["open","snoozed"]},"archived":{"type":"boolean"}`)
	search, _ := toolspec.Find(tools, "search-tickets")
	search.HTTP.Inputs["q"] = toolspec.Place{In: toolspec.InQuery, Name: "q"}
	escalate, _ := toolspec.Find(tools, "escalate-ticket")
	escalate.Keywords = []string{"page the manager"}
	return tools
}

func namesOf(tools []*toolspec.Tool) (names []string) {
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestEverydayWords(t *testing.T) {
	t.Parallel()
	index := toolspec.NewIndex(helpDesk())
	for query, want := range map[string]string{
		"snooze a ticket":                        "update-ticket search-tickets",
		"archive a ticket":                       "update-ticket",
		"open a ticket":                          "create-ticket",
		"page the manager":                       "escalate-ticket",
		"what replies were posted to a ticket?":  "list-replies",
		"how do I post replies to a ticket?":     "post-reply",
		"Can you delete a ticket?":               "delete-ticket",
		`"remvoe a ticket"`:                      "delete-ticket",
		"get the details about overdeu tickets":  "list-overdue",
		"Create A Ticket":                        "create-ticket",
		`escalate the ticket "Delete my user"`:   "escalate-ticket search-tickets",
		"escalate the ticket called delete user": "escalate-ticket search-tickets",
		"when was Printer Jam submitted?":        "get-ticket search-tickets",
	} {
		got := strings.Join(namesOf(index.Search(query, len(strings.Fields(want)))), " ")
		if got != want {
			t.Errorf("%q gives %s, want %s", query, got, want)
		}
	}
}

func TestATaskFindsEachOfItsCalls(t *testing.T) {
	t.Parallel()
	index := toolspec.NewIndex(helpDesk())
	for query, want := range map[string][]string{
		"Create a ticket, add a tag to it and then escalate it":  {"create-ticket", "add-tag", "escalate-ticket"},
		"escalate each of the tickets that are overdue today":    {"escalate-ticket", "list-overdue"},
		"delete the ticket about printers that came by Ann Oslo": {"delete-ticket", "search-tickets", "list-users"},
	} {
		got := namesOf(index.Search(query, len(want)+2))
		for _, name := range want {
			if !slices.Contains(got, name) {
				t.Errorf("%q gives %v, without %s", query, got, name)
			}
		}
	}
}

func TestASourceSaysWhatItGives(t *testing.T) {
	t.Parallel()
	index := toolspec.NewIndex(helpDesk())
	found := index.Find("escalate", 0)
	testkit.Equal(t, strings.Join(namesOf(found.Tools), " "), "escalate-ticket search-tickets")
	testkit.Equal(t, strings.Join(found.Gives["desk.search-tickets"], " "), "ticket_id")
	testkit.Equal(t, found.Matches, 2)
	testkit.Equal(t, index.Find("escalate", 1).Matches, 2)
}

func TestAnOperationThatWasPassedOverIsNamedOnlyIfItIsTheBestMatch(t *testing.T) {
	t.Parallel()
	set := toolspec.Set{Integration: "desk", Warnings: []toolspec.Warning{
		{Tool: "merge-tickets", PassedOver: true, At: "#/paths/~1tickets~1merge/post", Message: "It cannot be read."},
		{Tool: "create-ticket", Message: "This one is a tool."},
	}}
	index := toolspec.NewIndex(helpDesk(), set.PassedOver()...)
	found := index.Find("merge two tickets", 0)
	testkit.Equal(t, *found.PassedOver, toolspec.PassedOver{
		ID: "desk.merge-tickets", Route: "POST /tickets/merge", Reason: "It cannot be read.",
	})
	testkit.Equal(t, slices.Contains(namesOf(found.Tools), "merge-tickets"), false)
	testkit.Equal(t, index.Find("create a ticket", 0).PassedOver, nil)
}
