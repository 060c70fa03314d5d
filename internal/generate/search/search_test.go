package search_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// toolsFrom reads lines of "ID METHOD PATH DESCRIPTION".
func toolsFrom(lines string) (tools []toolspec.Tool) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		f := strings.SplitN(strings.TrimSpace(line), " ", 4)
		_, name, _ := strings.Cut(f[0], ".")
		binding := &toolspec.HTTP{Method: f[1], Path: f[2], Inputs: map[string]toolspec.Place{}}
		for _, rest := range strings.Split(f[2], "{")[1:] {
			variable, _, _ := strings.Cut(rest, "}")
			binding.Inputs[variable] = toolspec.Place{In: toolspec.InPath, Name: variable}
		}
		tools = append(tools, toolspec.Tool{ID: f[0], Name: name, Description: f[3], ReadOnly: f[1] == "GET", HTTP: binding})
	}
	return tools
}

const library = `
books.create-loan POST /loans Create a loan
books.create-webhook POST /hooks Create a webhook
books.delete-loan DELETE /loans/{id} Delete a loan
books.delete-loan-reminder DELETE /loans/{id}/reminders/{n} Delete a loan's reminder
books.get-loan GET /loans/{id} Get a loan. See <a href="https://example.com/giraffe">more</a> at https://example.com/zebra
books.list-categories GET /categories List categories
books.list-loans GET /loans List loans
books.list-reading-rooms GET /rooms List the ReadingRoom objects
books.op-17 GET /shelves/{id}/inventory Count what is there
books.post-fines-id POST /fines/{id} Sets the amount
books.post-fines POST /fines Sets an amount
books.request-inter-library-transfer POST /transfers Request a transfer
books.update-loan PATCH /loans/{id} Update a loan
cafe.get-menu GET /menu Le menu du café
cafe.list-loans GET /loans List loans
cafe.op-1 GET /a 注文を取得する
cafe.op-2 GET /b Список заказов`

func TestSearchPutsTheRightToolFirst(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(library)
	tools[1].Tags = []string{"Automation"}
	index := toolspec.NewIndex(tools)
	for query, want := range map[string]string{
		"delete loan":          "books.delete-loan",
		"LOAN delete":          "books.delete-loan",
		"deleteLoan":           "books.delete-loan",
		"remove a loan":        "books.delete-loan",
		"remvoe a loan":        "books.delete-loan",
		"get rid of a loan":    "books.delete-loan",
		"open a loan":          "books.create-loan",
		"close a loan":         "books.update-loan",
		"show a loan":          "books.get-loan",
		"show loans":           "books.list-loans",
		"cafe loans":           "cafe.list-loans",
		"category":             "books.list-categories",
		"categroies":           "books.list-categories",
		"remindr":              "books.delete-loan-reminder",
		"remimder":             "books.delete-loan-reminder",
		"categ":                "books.list-categories",
		"readingroom":          "books.list-reading-rooms",
		"web hook":             "books.create-webhook",
		"ilt":                  "books.request-inter-library-transfer",
		"automation":           "books.create-webhook",
		"inventory":            "books.op-17",
		"edit a fine":          "books.post-fines-id",
		"new fine":             "books.post-fines",
		"books.post-fines-id":  "books.post-fines-id",
		"menu du CAFÉ":         "cafe.get-menu",
		"注文":                   "cafe.op-1",
		"СПИСОК":               "cafe.op-2",
		"giraffe zebra href":   "",
		"the of":               "",
		"":                     "",
		"\xff<a ://":           "",
		"nothing-like-thisxyz": "",
	} {
		got := ""
		if found := index.Search(query, 1); len(found) > 0 {
			got = found[0].ID
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
	if some, all := index.Search("loan", 2), index.Search("loan", 0); len(all) != 7 || !slices.Equal(some, all[:2]) {
		t.Errorf("a limit of 2 gives %d tools, and none gives %d; want the first 2 of 7", len(some), len(all))
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("Delete a <b>loan</b> at https://x.example", "remove lons")
	f.Add("注文 é\xff", "a ://")
	f.Add("/a/{b}/c.{d}/{", `Please find "X", and then stop following it by Ann's?`)
	f.Fuzz(func(t *testing.T, text, query string) {
		places := map[string]toolspec.Place{"b": {In: toolspec.InPath, Name: "b"}}
		tools := []toolspec.Tool{{
			ID: "a.b", Name: "b", Description: text, Tags: []string{text}, Answer: text, ReadOnly: true,
			InputSchema: []byte(text), HTTP: &toolspec.HTTP{Path: text, Inputs: places},
		}}
		index := toolspec.NewIndex(tools)
		if len(index.Search(query, 0)) > 1 || len(index.Search("a.b", 0)) != 1 {
			t.Error("the tool is lost or repeated")
		}
		if index.IDSources(&tools[0]) != nil {
			t.Error("the tool is its own source")
		}
	})
}

func TestSearchReadsTheFirstWordAsTheVerb(t *testing.T) {
	t.Parallel()
	tools := toolsFrom(`
desk.add-assignees POST /tickets/{id}/assignees Add assignees to a ticket
desk.add-tag POST /tickets/{id}/tags Add a tag to a ticket
desk.check-assigned GET /tickets/{id}/assigned Check who is assigned
desk.edit-ticket PATCH /tickets/{id} Edit a ticket
desk.remove-tag DELETE /tickets/{id}/tags/{tag} Remove a tag from a ticket
desk.review-ticket POST /tickets/{id}/reviews Review a ticket`)
	tools[5].InputSchema = []byte(`{"properties":{"verdict":{"enum":["ESCALATE","DROP"]}}}`)
	index := toolspec.NewIndex(tools)
	for query, want := range map[string]string{
		"take the tag off a ticket": "remove-tag", "escalate a ticket": "review-ticket",
	} {
		if got := index.Search(query, 1)[0].Name; got != want {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
	if !slices.Contains(index.Search("assign", 0), &tools[0]) {
		t.Error(`"assign" does not find assignees`)
	}
}
