package graphql_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

type request struct {
	Query     string
	Variables json.RawMessage
}

func call(t testing.TB, set *toolspec.Set, name, inputs string) (request, error) {
	t.Helper()
	var r request
	body, err := graphql.RequestBody(testkit.Tool(t, set, name).GraphQL, set.Types, []byte(inputs))
	if err == nil {
		err = json.Unmarshal(body, &r)
	}
	return r, err
}

func selecting(text string) string {
	quoted, _ := json.Marshal(text)
	return `{"select":` + string(quoted) + `}`
}

func TestVariables(t *testing.T) {
	set := generate(t, graphql.Settings{
		Document: tracker(t) + `extend type Query { rows(limit: Int, offset: Int): [Label] top(limit: Int): [Label] set(first: Int = 5): IssueConnection }
			extend type Mutation { trim(limit: Int, offset: Int): [Label] }`,
		Tools: toolspec.Rules{Adjust: map[string]toolspec.Adjustment{"issues": {Inputs: map[string]toolspec.InputAdjustment{"first": {As: "count"}}}}},
	})
	set.Types = "never parsed without a selection"
	for _, c := range [][3]string{
		{"issue-schedule", `{"id": 9007199254740993, "due": null}`, `{"due":null,"id":9007199254740993}`},
		{"issue-schedule", `{"id": "1", "estimate": 1.50, "select": " "}`, `{"estimate":1.50,"id":"1"}`},
		{"issues", `{}`, `{"first":20}`},
		{"issues", `{"count": 0}`, `{"first":0}`},
		{"issues", `{"count": null}`, `{"first":null}`},
		{"issues", `{"last": 3}`, `{"last":3}`},
		{"issues", `{"last": null}`, `{"first":20,"last":null}`},
		{"issues", `{"before": "c"}`, `{"before":"c","last":20}`},
		{"rows", `{}`, `{"limit":20}`},
		{"top", `{}`, `{}`},
		{"set", `{}`, `{}`},
		{"trim", `{}`, `{}`},
	} {
		r, err := call(t, set, c[0], c[1])
		testkit.Equal(t, err, nil)
		testkit.Equal(t, string(r.Variables), c[2])
		testkit.Equal(t, r.Query, testkit.Tool(t, set, c[0]).GraphQL.Document)
	}
	_, err := call(t, set, "issues", `{"first": 1}`)
	failsWith(t, err, "first: the tool has no such input")
}

func TestSelect(t *testing.T) {
	sdl := tracker(t) + `interface Named { name: String! } extend type Label implements Named
		extend type Query { pick(select: Int): Label } extend type Person { greet(text: String!, by: PersonKey, n: Int! = 1): String }`
	set, schema := generate(t, graphql.Settings{Document: sdl}), load(t, sdl)
	for _, c := range [][3]string{
		{"person", selecting("avatar(size: 32)"), "query Person ($by: PersonKey!) { person(by: $by) { avatar(size: 32) } }"},
		{"person", selecting(" { id, n: name } # why"), "{ person(by: $by) { id n: name } }"},
		{"person", selecting("greet(text: \"\"\"a\n\"} b\"\"\", by: {id: 1})"), `{ greet(text: "a\n\"} b", by: {id:1}) } }`},
		{"webhooks", selecting("secret"), "{ webhooks { secret } }"},
		{"search", selecting("... on Issue { related(first: 2) { totalCount } }"), "{ ... on Issue { related(first: 2) { totalCount } } } }"},
		{"labels-rename", selecting("... on Named { name }"), "{ labels { rename(id: $id, name: $name) { ... on Named { name } } } }"},
		{"pick", `{"select": 1, "select_fields": "id"}`, "{ pick(select: $select) { id } }"},
	} {
		r, err := call(t, set, c[0], c[1])
		if err != nil {
			t.Fatal(err)
		}
		testkit.Holds(t, r.Query, c[2])
		validate(t, schema, r.Query)
	}
}

func TestBadSelectIsRefused(t *testing.T) {
	set := generate(t, graphql.Settings{Document: tracker(t) + `interface Node { id: ID! } extend type Issue implements Node
		extend type Query implements Node { id: ID! } extend type IssuePayload { query: Query node: Node labels: LabelMutations }`})
	for text, want := range map[string]string{
		"isue { id }":                                                      `select: Cannot query field "isue" on type "IssuePayload". Did you mean "issue"?`,
		"issue { assignee { zzz } }":                                       "Person has __typename, id, name, title, avatar(size: Int!)",
		"issue":                                                            "must have a selection of subfields",
		"issue { assignee { avatar } }":                                    `"size"`,
		"issue { a: id a: title }":                                         "conflict",
		"issue { related(first: $n) { totalCount } }":                      `"$n" is not defined`,
		"issue { id } } } mutation { labels { purgeUnused":                 "not a GraphQL selection set",
		"issue { id } } mutation { labels { purgeUnused }":                 "one selection set",
		"...F } fragment F on IssuePayload { issue { id }":                 "one selection set",
		"issue { id } } again: issueCreate { issue { id }":                 "not a GraphQL selection set",
		"query { webhooks { secret } }":                                    `"query"`,
		"node { ... on Query { id } }":                                     `Unknown type "Query"`,
		"labels { purgeUnused }":                                           `"labels"`,
		"__schema { types { name } }":                                      `"__schema"`,
		"... @defer { issue { id } }":                                      "@defer",
		strings.Repeat("issue { id } ", 1000):                              "repeats the same fields",
		strings.Repeat("...{", 65) + "issue{id}" + strings.Repeat("}", 65): "nesting limit of 64",
		"{}":                            "not a GraphQL selection set",
		strings.Repeat("a{", 5000):      "nesting",
		strings.Repeat("a{", 1_000_000): "at most 16384 bytes",
	} {
		_, err := call(t, set, "issue-create", selecting(text))
		if refused := (*toolspec.InputError)(nil); !errors.As(err, &refused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want an input error with %s", text, err, want)
		}
	}
	_, err := call(t, set, "labels-purge-unused", selecting("rename"))
	failsWith(t, err, "no such input")
}

func TestSelectCanBePinned(t *testing.T) {
	pin := toolspec.Adjustment{Inputs: map[string]toolspec.InputAdjustment{"select": {Value: []byte(`""`)}}}
	set := generate(t, graphql.Settings{Document: tracker(t), Tools: toolspec.Rules{Adjust: map[string]toolspec.Adjustment{"*": pin}}})
	webhooks := testkit.Tool(t, set, "webhooks")
	testkit.Equal(t, fits(t, webhooks, selecting("secret")), false)
	r, err := call(t, set, "webhooks", `{"select":`+string(webhooks.Pinned["select"])+`}`)
	testkit.Equal(t, err, nil)
	testkit.Equal(t, r.Query, webhooks.GraphQL.Document)
}

func TestTypesHoldOnlyWhatKeptToolsReach(t *testing.T) {
	set := generate(t, graphql.Settings{Document: tracker(t), Tools: toolspec.Rules{Include: []string{"labels-*", "webhooks"}}})
	testkit.Equal(t, set.Types, "type Label{id:ID! name:String!}\ntype Webhook{id:ID! url:String! secret:String!}\n")
}

func TestFailure(t *testing.T) {
	for _, c := range [][3]string{
		{"query", `{"data": {"a": null}}`, ""},
		{"mutation", "\ufeff" + `{"data": {"a": {"errors": ["kept"]}}, "errors": []}`, ""},
		{"query", `{"data": {"a": 1}, "errors": null}`, ""},
		{"query", `{"errors": [{"message": "no"}, "plain", {"code": 7}]}`, `the API answered with errors: no; plain; {"code":7}`},
		{"query", `{"data": {"a": [null]}, "errors": [{"message": "no", "path": ["a", 0]}]}`, "the API answered with errors, and its data may be partial: no (at a.0)"},
		{"mutation", `{"data": {"a": null}, "errors": [{"message": "not yours"}]}`, "the API answered with errors, and part of the mutation may have run: not yours"},
		{"mutation", `{"data": null, "errors": [{"message": "late"}]}`, "the API answered with errors, and part of the mutation may have run: late"},
		{"mutation", `{"errors": {"message": "early"}}`, "the API answered with errors: early"},
		{"query", `{"data": null}`, "the answer is not a GraphQL response"},
		{"query", `<html>`, "the answer is not a GraphQL response"},
		{"mutation", `{"data": {`, "the answer is not a GraphQL response, so the mutation may have run"},
		{"query", ``, "the answer is not a GraphQL response"},
	} {
		got := ""
		if err := graphql.Failure(&toolspec.GraphQL{Type: c[0]}, []byte(c[1])); err != nil {
			got = err.Error()
		}
		testkit.Equal(t, got, c[2])
	}
}

// Whatever a selection says, what is sent is valid and runs the tool's one field.
func FuzzSelect(f *testing.F) {
	for _, seed := range []string{"id", `{ assignee { avatar(size: 1) } ... on Issue @skip(if: true) { a: related(after: "\n") { totalCount } } }`, "id } x: issue(id: 2) { id"} {
		f.Add(seed)
	}
	set, schema := generate(f, graphql.Settings{Document: tracker(f)}), load(f, tracker(f))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := call(t, set, "issue", selecting(text))
		if refused := (*toolspec.InputError)(nil); errors.As(err, &refused) {
			return
		}
		doc := validate(t, schema, r.Query)
		op := doc.Operations[0]
		testkit.Equal(t, fmt.Sprint(len(doc.Operations), len(op.SelectionSet), " ", op.Operation, " ", op.SelectionSet[0].(*ast.Field).Name), "1 1 query issue")
	})
}

func BenchmarkRequestBody(b *testing.B) {
	set := lenient(b, graphql.Settings{Document: large(1000)})
	binding := testkit.Tool(b, set, "row7").GraphQL
	for name, inputs := range map[string]string{"default": `{"id": 1}`, "select": `{"id": 1, "select": "next { name }"}`} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := graphql.RequestBody(binding, set.Types, []byte(inputs)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
