package integration_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/paging"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// listAt returns a set whose tool "list" has these parameters, each written as NAME or NAME=SCHEMA, with | between.
func listAt(t testing.TB, server *recorder, path, parameters string, settings ...string) *toolspec.Set {
	var written []string
	for parameter := range strings.SplitSeq(parameters, "|") {
		name, schema, _ := strings.Cut(parameter, "=")
		style := "form"
		if strings.Contains(schema, "properties") {
			style = "deepObject"
		}
		schema = strings.ReplaceAll(cmp.Or(schema, "type: string"), "INT", "type: integer")
		written = append(written, fmt.Sprintf("{name: %q, in: query, style: %s, explode: true, schema: {%s}}", name, style, schema))
	}
	description := fmt.Sprintf("paths: {%q: {get: {operationId: list, parameters: [%s]}}}", path, strings.Join(written, ", "))
	return Generate(t, description, append(settings, "baseUrl: "+server.URL)...)
}

func records(n int) string {
	return "[" + strings.TrimSuffix(strings.Repeat(`{"id":7},`, n), ",") + "]"
}

func TestTheNextPage(t *testing.T) {
	t.Parallel()
	const paged = "page=INT, default: 1|per_page=INT|q"
	const (
		certain = "There is a next page."
		counted = "By the list's total, there is a next page."
		likely  = "There may be a next page."
	)
	certainties := map[string]string{certain: "stated", counted: "counted", likely: "guessed", paging.Unanswered: "guessed"}
	for name, c := range map[string]struct{ path, parameters, pin, inputs, header, body, next, more string }{
		"Link": {parameters: paged, inputs: `{"q":"a b"}`, body: `[1]`, next: `{"q":"a b","page":2}`, more: certain,
			header: `Link: <HOST/items?page=9>; rel="last"; title="a, <b>; rel=next", <HOST/items?q=a+b&page=2>; REL="prefetch Next"`},
		"Link on the last page":   {parameters: paged, header: `Link: <?page=1>; rel=first`, body: records(50)},
		"Link without its filter": {parameters: paged, inputs: `{"q":"a"}`, header: `Link: <?page=2>; rel=next`, next: `{"q":"a","page":2}`, more: certain},
		"Link to another host":    {parameters: paged, header: `Link: <http://other.test/items?page=2>; rel=next`, more: paging.Elsewhere},
		"Link to another path":    {parameters: paged, header: `Link: </admin?page=2>; rel=next`, more: paging.Elsewhere},
		"Link to another owner":   {path: "/repos/a/b/issues", parameters: paged, header: `Link: </repos/a/c/issues?page=2>; rel=next`, more: paging.Elsewhere},
		"Link by the owner's id": {path: "/repos/a/b/issues", parameters: paged, next: `{"page":2}`, more: certain,
			header: `Link: </repositories/42/issues?page=2&after=Y3V>; rel=next`},
		"Link that unpins":     {parameters: paged, pin: "q: {value: mine}", header: `Link: <?page=2&q=all>; rel=next`, more: paging.Pinned},
		"Link that keeps pins": {parameters: paged, pin: "q: {value: mine}", header: `Link: <?page=2&q=mine>; rel=next`, next: `{"page":2}`, more: certain},
		"Link, renamed input":  {parameters: paged, pin: "page: {as: sheet}", header: `Link: <?page=2>; rel=next`, next: `{"sheet":2}`, more: certain},
		"Link past a maximum":  {parameters: "page=INT, maximum: 1", header: `Link: <?page=2>; rel=next`, more: paging.NoInput},
		"Link to no results":   {parameters: "cursor", header: `Link: <?cursor=0:9>; rel="next"; results="false"`},
		"Link with since":      {parameters: "since=INT", header: `Link: <?since=46>; rel="next"`, next: `{"since":46}`, more: certain},
		"Link whose cursor holds the filters": {parameters: "page_info|q", inputs: `{"q":"a"}`, header: `Link: <?page_info=x>; rel=next`,
			next: `{"page_info":"x"}`, more: certain},
		"a header": {parameters: paged, header: "X-Next-Page: 2", body: `[1]`, next: `{"page":2}`, more: certain},

		"a URL":           {parameters: "cursor", body: `{"next":"HOST/items/?cursor=cD0y%3D","results":[1]}`, next: `{"cursor":"cD0y="}`, more: certain},
		"a null URL":      {parameters: paged, body: `{"next":null,"results":[1]}`},
		"HAL":             {parameters: paged, body: `{"_links":{"next":{"href":"/items?page=2"}},"_embedded":{"a":[1]}}`, next: `{"page":2}`, more: certain},
		"a list of links": {parameters: paged, body: `{"links":[{"href":"?page=2","rel":"next"}],"a":[1]}`, next: `{"page":2}`, more: certain},
		"an object input": {parameters: "page=type: object, properties: {number: {INT}, size: {INT}}", inputs: `{"page":{"size":1}}`, body: `{"data":[1],"links":{"next":"?page[number]=2&page[size]=1"}}`, next: `{"page":{"size":1,"number":2}}`, more: certain},
		"an unknown token": {parameters: "top=INT", body: `{"@odata.nextLink":"HOST/items?$skiptoken=x","value":[1]}`,
			more: `There is a next page, but it needs the parameter "$skiptoken", which is not among the tool's inputs.`},
		"a token that was added": {parameters: "top=INT", pin: "$skiptoken: {in: query, schema: {type: string}}",
			body: `{"@odata.nextLink":"HOST/items?$skiptoken=x","value":[1]}`, next: `{"skiptoken":"x"}`, more: certain},
		"an OData list": {path: "/users/7/mail", parameters: "$skip=INT", inputs: `{"skip":1}`, next: `{"skiptoken":"x"}`, more: certain,
			body: `{"@odata.nextLink":"HOST/users('7')/mail?%24skipToken=x","value":[1]}`},
		"another key's list": {path: "/users/7/mail", parameters: "$skip=INT", more: paging.Elsewhere,
			body: `{"@odata.nextLink":"HOST/users('8')/mail?$skip=1","value":[1]}`},
		"records named links": {parameters: paged, body: `{"links":[{"id":1}],"total":2}`, next: `{"page":2}`, more: counted},
		"a record's next":     {parameters: "q", body: `{"id":1,"next":"HOST/items/2","tags":[1]}`},

		"a token":             {parameters: "pageToken|syncToken", body: `{"nextSyncToken":"s","nextPageToken":"t"}`, next: `{"pageToken":"t"}`, more: certain},
		"a token that syncs":  {parameters: "pageToken|syncToken", body: `{"nextSyncToken":"s","items":[1]}`},
		"a nested cursor":     {parameters: "cursor", body: `{"members":[],"response_metadata":{"next_cursor":"/c"}}`, next: `{"cursor":"/c"}`, more: certain},
		"an empty cursor":     {parameters: "cursor", body: `{"members":[1],"response_metadata":{"next_cursor":""}}`},
		"a repeated cursor":   {parameters: "cursor", inputs: `{"cursor":"c"}`, body: `{"items":[1],"cursor":"c"}`},
		"a cursor and an end": {parameters: "cursor", body: `{"items":[1],"next_cursor":"c","has_more":false}`},
		"a record's cursor":   {parameters: "cursor", body: `{"items":[{"next_cursor":"c"}],"owner":{"next_cursor":"d"}}`},
		"a large number":      {parameters: "cursor=INT", body: `{"ids":[1],"next_cursor":9007199254740993}`, next: `{"cursor":9007199254740993}`, more: certain},
		"a text offset":       {parameters: "offset", body: `{"records":[1],"offset":"itr/rec"}`, next: `{"offset":"itr/rec"}`, more: likely},
		"the last id":         {parameters: "starting_after|ending_before", body: `{"data":[{"id":"a"},{"id":"b"}],"has_more":true}`, next: `{"starting_after":"b"}`, more: certain},
		"the first id":        {parameters: "starting_after|ending_before", inputs: `{"ending_before":"c"}`, body: `{"data":[{"id":"a"},{"id":"b"}],"has_more":true}`, next: `{"ending_before":"a"}`, more: certain},
		"a page as a cursor":  {parameters: "page", body: `{"data":[1],"has_more":true,"next_page":"p"}`, next: `{"page":"p"}`, more: certain},
		"more, and no way":    {parameters: "q", body: `{"data":[1],"has_more":true}`, more: paging.NoInput},
		"a hidden cursor":     {parameters: "starting_after", pin: "HIDE", body: `{"data":[{"id":"a"}],"has_more":true}`, more: paging.Hidden},

		"a full page":       {parameters: paged, inputs: `{"per_page":2}`, body: records(2), next: `{"per_page":2,"page":2}`, more: likely},
		"a short page":      {parameters: paged, inputs: `{"per_page":3}`, body: records(2)},
		"a capped page":     {parameters: paged, inputs: `{"per_page":80}`, body: records(50), next: `{"per_page":80,"page":2}`, more: likely},
		"an empty page":     {parameters: paged, body: `[]`},
		"pages from zero":   {parameters: "page=INT, description: Starts at 0", body: `{"content":[1],"totalPages":2}`, next: `{"page":1}`, more: counted},
		"zero, by its word": {parameters: "page=INT", body: `{"content":[1],"number":0,"last":false}`, next: `{"page":1}`, more: certain},
		"the last of pages": {parameters: paged, inputs: `{"page":2}`, body: `{"page":2,"results":[1],"total_pages":2}`},
		"a total reached":   {parameters: paged, inputs: `{"page":2,"per_page":2}`, header: "X-Total-Count: 4", body: records(2)},
		"a total beyond a cap": {parameters: paged, inputs: `{"page":2,"per_page":100}`, header: "X-Total-Count: 150", body: records(50),
			next: `{"page":3,"per_page":100}`, more: likely},
		"a total beyond an odd cap": {parameters: paged, inputs: `{"page":3,"per_page":100}`, header: "X-Total-Count: 150", body: records(48),
			next: `{"page":4,"per_page":100}`, more: likely},
		"a cap of 40":     {parameters: paged, inputs: `{"per_page":80}`, body: records(40), next: `{"per_page":80,"page":2}`, more: likely},
		"a pinned page":   {parameters: "page=INT", pin: "page: {value: 1}", header: "X-Total-Count: 4", body: records(2), more: paging.Pinned},
		"an offset":       {parameters: "startAt=INT", inputs: `{"startAt":2}`, body: `{"startAt":2,"total":5,"issues":[1,2]}`, next: `{"startAt":4}`, more: counted},
		"the last offset": {parameters: "startAt=INT, default: 0", inputs: `{"startAt":3}`, body: `{"startAt":3,"total":5,"issues":[1,2]}`},
		"an index from 1": {parameters: "startIndex=INT", body: `{"startIndex":1,"totalResults":3,"Resources":[1,2]}`, next: `{"startIndex":3}`, more: counted},
		"a start in time": {parameters: "start=INT, description: Unix time", inputs: `{"start":1700000000}`, body: records(2)},
		"no word of more": {parameters: "after|limit=INT", inputs: `{"limit":2}`, body: records(2), more: paging.Unanswered},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if name, value, given := strings.Cut(c.header, ": "); given {
					w.Header().Set(name, strings.ReplaceAll(value, "HOST", "http://"+r.Host))
				}
				text(strings.ReplaceAll(c.body, "HOST", "http://"+r.Host))(w, r)
			})
			adjustment := "inputs: {" + c.pin + "}"
			if c.pin == "HIDE" {
				adjustment = "hide: [id]"
			}
			set := listAt(t, server, cmp.Or(c.path, "/items"), c.parameters, "tools: {adjust: {list: {"+adjustment+"}}}")
			answer, err := approved(t, set, "list", c.inputs, trusting(server))
			Must(t, err)
			Equal(t, string(answer.Next), c.next)
			Equal(t, answer.More, c.more)
			Equal(t, answer.Certainty, certainties[c.more])
		})
	}
}

func TestTheNextPageOfAQuery(t *testing.T) {
	t.Parallel()
	const schema = `type Query { books(first: Int, last: Int, after: String, before: String, offset: Int): BookConnection }
		type BookConnection { nodes: [Book] pageInfo: PageInfo }
		type Book { id: ID sequels(first: Int, after: String): BookConnection }
		type PageInfo { hasNextPage: Boolean hasPreviousPage: Boolean startCursor: String endCursor: String }`
	const inner = `"nodes":[{"sequels":{"pageInfo":{"hasNextPage":true,"endCursor":"inner"}}}]`
	const middle = inner + `,"pageInfo":{"hasNextPage":true,"hasPreviousPage":true,"startCursor":"s","endCursor":"e"}`
	for _, c := range []struct{ inputs, books, next string }{
		{`{}`, middle, `{"after":"e"}`},
		{`{"offset":5,"first":1}`, middle, `{"first":1,"after":"e"}`},
		{`{"last":1}`, middle, `{"last":1,"before":"s"}`},
		{`{}`, inner + `,"pageInfo":{"hasNextPage":false,"endCursor":"e"}`, ``},
		{`{"first":1}`, inner, `{"first":1,"offset":1}`},
	} {
		server := serve(t, text(`{"data":{"books":{`+c.books+`}}}`))
		set := define(t, fmt.Sprintf("graphql: {url: %q, document: %q}", server.URL, schema))
		answer, err := approved(t, set, "books", c.inputs, trusting(server))
		Must(t, err)
		Equal(t, string(answer.Next), c.next)
	}
}

func TestPagesBecomeOneAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pages            []string
		most             int
		want, next, fail string
	}{
		"with the last one's paging": {
			pages: []string{
				`{"columns":["a"],"meta":{"next_page":2},"rows":[1.10],"users":{"a":{}},"included":[1]}`,
				`{"columns":["a"],"rows":[9007199254740993],"users":{"b":{}},"included":[2]}`,
			},
			most: 2, want: `{"columns":["a"],"rows":[1.10,9007199254740993],"users":{"a":{},"b":{}},"included":[1,2]}`,
		},
		"until one is empty":                 {pages: []string{`[1]`, `[2]`, `[]`}, want: `[1,2]`},
		"until one repeats":                  {pages: []string{`[1]`, `[2]`, `[2]`}, want: `[1,2]`},
		"until a guess is not found":         {pages: []string{`[1]`, `[2]`}, want: `[1,2]`},
		"up to a limit":                      {pages: []string{`[1]`, `[2]`, `[3]`}, most: 2, want: `[1,2]`, next: `{"page":3}`},
		"past a first page that comes twice": {pages: []string{`[1]`, `[1]`, `[2]`}, want: `[1,2]`},
		"never with a page twice": {
			pages: []string{`{"total":3,"a":[1]}`, `{"total":3,"a":[1]}`}, want: `{"total":3,"a":[1]}`, fail: "leads back",
		},
		"not when the API ignores the page": {
			pages: []string{`{"more":true,"a":[1]}`, `{"more":true,"a":[1]}`}, want: `{"more":true,"a":[1]}`, fail: "leads back",
		},
		"with records that are only alike": {
			pages: []string{`{"a":[1],"next_page":2}`, `{"a":[1],"next_page":null}`}, want: `{"a":[1,1],"next_page":null}`,
		},
		"with records named like paging": {
			pages: []string{`{"links":[1],"pages":{"a":{}},"next_page":2}`, `{"links":[2],"pages":{"b":{}},"next_page":null}`},
			want:  `{"links":[1,2],"pages":{"a":{},"b":{}},"next_page":null}`,
		},
		"without an earlier one's links": {
			pages: []string{`{"a":[1],"links":[{"rel":"next","href":"?page=2"}]}`, `{"a":[2],"links":[]}`}, want: `{"a":[1,2],"links":[]}`,
		},
		"up to a failure": {
			pages: []string{`{"a":[1],"next_page":2}`}, want: `{"a":[1],"next_page":2}`, next: `{"page":2}`, fail: "page 2 failed",
		},
		"up to a circle": {
			pages: []string{`{"a":[1],"next_page":2}`, `{"a":[2],"next_page":1}`}, want: `{"a":[1,2],"next_page":1}`, fail: "leads back",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				page, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "1"))
				if page > len(c.pages) {
					http.NotFound(w, r)
					return
				}
				text(c.pages[page-1])(w, r)
			})
			set := listAt(t, server, "/items", "page=INT, minimum: 1")
			call, err := integration.Prepare(set, "list", nil)
			Must(t, err)
			call.Pages = cmp.Or(c.most, 9)
			answer, err := integration.Send(t.Context(), set, call, trusting(server))
			if c.fail != "" {
				Says(t, err, c.fail)
			} else {
				Must(t, err)
			}
			Equal(t, string(answer.Body), c.want)
			Equal(t, string(answer.Next), c.next)
		})
	}
}

func TestOnlyAReadThatRunsWithoutAskingIsPaged(t *testing.T) {
	t.Parallel()
	server := serve(t, text(`[1]`))
	set := notesAt(t, server)
	call, err := integration.Prepare(set, "freed", nil)
	Must(t, err)
	call.Pages = 2
	_, err = integration.Send(t.Context(), set, call, trusting(server))
	Says(t, err, "sent only once")
	Equal(t, len(server.requests()), 0)

	set = listAt(t, server, "/items", "page=INT, minimum: 1", "tools: {approval: {list: true}}")
	call, err = integration.Prepare(set, "list", nil)
	Must(t, err)
	call.Pages = 2
	opts := trusting(server)
	_, err = integration.Send(t.Context(), set, call, opts)
	Equal(t, errors.Is(err, integration.ErrWaits), true)
	opts.Approved = call.Digest
	answer, err := integration.Send(t.Context(), set, call, opts)
	Must(t, err)
	Equal(t, string(answer.Next), `{"page":2}`)
	Equal(t, len(server.requests()), 1)
}
