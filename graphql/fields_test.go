package graphql_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestMutationsWaitAndSubscriptionsArePassedOver(t *testing.T) {
	set := generate(t, graphql.Settings{Document: tracker(t)})
	testkit.Equal(t, names(set), "issue issue-create issue-schedule issues labels-purge-unused labels-rename open-issues person search webhooks")
	for _, tool := range set.Tools {
		mutation := strings.HasPrefix(tool.GraphQL.Document, "mutation ")
		testkit.Equal(t, tool.ReadOnly, !mutation)
		testkit.Equal(t, tool.Approval != nil && tool.Approval.Because == "It changes data in Acme.", mutation)
	}
	testkit.Equal(t, len(set.Warnings), 1)
	w := set.Warnings[0]
	testkit.Equal(t, fmt.Sprint(w.Code, " ", w.Tool, " ", w.At, " ", w.PassedOver), "subscription issue-changed Subscription.issueChanged true")
	testkit.Equal(t, testkit.Tool(t, set, "issues").Description, "Lists issues, the newest first. Returns IssueConnection, a page of Issue.")
	testkit.Equal(t, testkit.Tool(t, set, "open-issues").Description, "Deprecated. Use issues. Lists every open issue. Returns a list of Issue.")
}

func TestLongDescriptionStillNamesTheResult(t *testing.T) {
	set := generate(t, graphql.Settings{Document: `type Query { "` + strings.Repeat("It is long. ", 200) + `" it: Int }`})
	testkit.Holds(t, testkit.Tool(t, set, "it").Description, "long. Returns Int.")
}

func TestGroupsOfMutations(t *testing.T) {
	for _, c := range []struct{ name, sdl, want string }{
		{"by an inner argument", "type Mutation { users: Users } type Users { ban(id: ID!): Int purge: Int }",
			"mutation UsersBan($id: ID!) { users { ban(id: $id) } }|mutation UsersPurge { users { purge } }"},
		{"by name, with arguments of its own", "type Mutation { post(id: ID!): PostOps } type PostOps { move(id: ID!): Int hide: Int }",
			"mutation PostHide($id: ID!) { post(id: $id) { hide } }|mutation PostMove($id: ID!, $move_id: ID!) { post(id: $id) { move(id: $move_id) } }"},
		{"by a likely name and an inner argument", "type Mutation { it(id: ID): ItActions } type ItActions { set(n: Int): Int drop: Int }",
			"mutation ItDrop($id: ID) { it(id: $id) { drop } }|mutation ItSet($id: ID, $n: Int) { it(id: $id) { set(n: $n) } }"},
		{"nested, and chained", "type Mutation { a: AMutations } type AMutations { b: BOps } type BOps { wipe: Int again: AMutations }",
			"mutation ABAgain { a { b { again { __typename } } } }|mutation ABWipe { a { b { wipe } } }"},
		{"never entered from a payload", "type Mutation { do(x: Int): Done all: AllOps } type Done { ok: Boolean all: AllOps root: Mutation } type AllOps { wipe: Int }",
			"mutation AllWipe { all { wipe } }|mutation Do($x: Int) { do(x: $x) { ok } }"},
		{"not a payload", "type Mutation { a(x: Int): CreateUserMutation b: OutPayload } type CreateUserMutation { n(x: Int): Int } type OutPayload { n(x: Int): Int }",
			"mutation A($x: Int) { a(x: $x) { n } }|mutation B { b { n } }"},
		{"by an inner command, whatever its name", "type Mutation { user(id: ID): UserMutation } type UserMutation { rename(to: String): Int ban: Boolean }",
			"mutation UserBan($id: ID) { user(id: $id) { ban } }|mutation UserRename($id: ID, $to: String) { user(id: $id) { rename(to: $to) } }"},
		{"by a command, though named as a payload", "type Mutation { a: APayload } type APayload { delete(id: ID): Int flush: Int }",
			"mutation ADelete($id: ID) { a { delete(id: $id) } }|mutation AFlush { a { flush } }"},
		{"by a command, though shaped as a record", "extend type Me { setName(to: String): Int } type Mutation { me: Me }",
			"mutation MeAvatar($size: Int!) { me { avatar(size: $size) } }|mutation MeId { me { id } }|mutation MeSetName($to: String) { me { setName(to: $to) } }"},
		{"by having only commands", "type Mutation { cache: Cache } type Cache { purgeAll: Boolean reset: Boolean }",
			"mutation CachePurgeAll { cache { purgeAll } }|mutation CacheReset { cache { reset } }"},
		{"not what only tells of a change", "type Mutation { a: Told } type Told { deleteCount: Int resetAt: String updateAllowed: Boolean }",
			"mutation A { a { deleteCount resetAt updateAllowed } }"},
		{"not a payload that two mutations share", "type Mutation { in(x: Int): Done out: Done } type Done { text(lang: String): String }",
			"mutation In($x: Int) { in(x: $x) { text } }|mutation Out { out { text } }"},
		{"not a record without an id", "extend type Query { who: Who } type Who { name: String photo(size: Int): String } type Mutation { out: Who }",
			"mutation Out { out { name photo } }"},
		{"not a record that queries return", "type Mutation { logout: Me }", "mutation Logout { logout { id } }"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var documents []string
			for _, tool := range generate(t, graphql.Settings{Document: "type Query { me: Me } type Me { id: ID avatar(size: Int!): String } " + c.sdl}).Tools {
				if tool.Approval != nil {
					documents = append(documents, tool.GraphQL.Document)
				}
			}
			testkit.Equal(t, strings.Join(documents, "|"), c.want)
		})
	}
}

func TestQueryNeverEntersAGroup(t *testing.T) {
	set := generate(t, graphql.Settings{Document: "type Query { admin: AdminOps } type Mutation { admin: AdminOps } type AdminOps { id: ID wipe: Int }"})
	testkit.Equal(t, testkit.Tool(t, set, "admin").GraphQL.Document, "query Admin { admin { __typename } }")
	testkit.Equal(t, fits(t, testkit.Tool(t, set, "admin"), `{"select": "wipe"}`), false)
}

func TestOneRootForBothKindsWaits(t *testing.T) {
	set := lenient(t, graphql.Settings{Document: "schema { query: Root mutation: Root } type Root { wipe: Int }"})
	testkit.Equal(t, names(set), "wipe")
	testkit.Equal(t, testkit.Tool(t, set, "wipe").Approval != nil, true)
}

func TestGroupsThatMultiplyAreRefused(t *testing.T) {
	sdl := "type Mutation { a: L0Ops } type L15Ops { end: Int }"
	for i := range 15 {
		sdl += fmt.Sprintf("type L%dOps { %s }", i, repeated(9, fmt.Sprintf("f#: L%dOps", i+1)))
	}
	_, err := try(t, graphql.Settings{Document: sdl}, integration.Options{})
	testkit.Equal(t, errors.Is(err, integration.ErrLimit), true)
}

func TestInputs(t *testing.T) {
	set := generate(t, graphql.Settings{
		Scalars: map[string]json.RawMessage{"Money": []byte(`{"type": "integer", "minimum": 0}`), "Mony": []byte(`{}`)},
		Document: `scalar DateTime scalar JSON scalar BigInt scalar Money scalar Odd enum State { OPEN SHUT }
			input Where { and: [Where!] name: String } input By @oneOf { id: ID email: String } input Need { a: Int! b: Int! = 1 }
			type Query { it(id: ID, n: Int, x: Float, at: DateTime, raw: JSON, big: BigInt, cost: Money, odd: Odd, state: State,
				limit: Int! = 10, grid: [[Int!]], where: Where, by: By, need: Need): Int }`,
	})
	for inputs, want := range map[string]bool{
		`{}`: true, `{"other": 1}`: false, `{"select": "id"}`: false,
		`{"id": "a"}`: true, `{"id": 7}`: true, `{"id": 1.5}`: false, `{"id": null}`: true,
		`{"n": 2147483647}`: true, `{"n": 2147483648}`: false, `{"n": "1"}`: false, `{"x": 1.5}`: true,
		`{"at": "2027-01-01T00:00:00Z"}`: true, `{"at": {}}`: false, `{"raw": {"a": [1]}}`: true, `{"odd": [{}]}`: true,
		`{"big": 9007199254740993}`: true, `{"big": "1"}`: true, `{"big": true}`: false,
		`{"cost": 5}`: true, `{"cost": null}`: true, `{"cost": -1}`: false,
		`{"state": "OPEN"}`: true, `{"state": null}`: true, `{"state": "AJAR"}`: false, `{"limit": null}`: false,
		`{"grid": [[1], null]}`: true, `{"grid": [[null]]}`: false,
		`{"where": {"and": [{"and": [{"and": [{"name": "a"}]}]}]}}`: true, `{"where": {"and": [{"and": [{"name": 1}]}]}}`: false,
		`{"by": {"id": 1}}`: true, `{"by": {}}`: false, `{"by": {"id": null}}`: false, `{"by": {"id": 1, "email": "a"}}`: false,
		`{"need": {"a": 1}}`: true, `{"need": {"b": 1}}`: false, `{"need": {"a": 1, "c": 1}}`: false,
	} {
		if fits(t, testkit.Tool(t, set, "it"), inputs) != want {
			t.Errorf("%s: want fits = %v", inputs, want)
		}
	}
	testkit.Equal(t, set.Warnings[0].Message, `scalars: the schema has no scalar "Mony"; did you mean "Money"?`)
}

func TestDefaultsAreShown(t *testing.T) {
	set := generate(t, graphql.Settings{Document: `enum Way { UP } scalar Big input Order { way: Way tags: [String] } "Such as 2d." scalar Span
		type Query { it(a: Order = {way: UP, tags: "x"}, b: Big = 9007199254740993, c: String = "q\"", "Wait." d: Span @deprecated(reason: "Use c.")): Int }`})
	testkit.Holds(t, string(testkit.Tool(t, set, "it").InputSchema), `"default":{"way":"UP","tags":["x"]}`, `"default":9007199254740993`, `"default":"q\""`,
		`"description":"Deprecated. Use c. Wait. Type Span: Such as 2d."`)
}

func TestRecursiveInputsFitTheBudget(t *testing.T) {
	sdl := "type Query { rows(where: W0): Int }"
	for i := range 60 {
		sdl += fmt.Sprintf("input W%d { and: [W%d!] next: W%d %s}", i, i, (i+1)%60, repeated(20, "column#: String"))
	}
	rows := testkit.Tool(t, generate(t, graphql.Settings{Document: sdl, Tools: toolspec.Rules{SchemaBytes: 4096}}), "rows")
	testkit.Equal(t, rows.Cut && len(rows.InputSchema) <= 4096, true)
	testkit.Equal(t, fits(t, rows, `{"where":`+strings.Repeat(`{"next":`, 70)+`{"column1":"a"}`+strings.Repeat("}", 71)), true)
}

func TestWrittenOperations(t *testing.T) {
	set := generate(t, graphql.Settings{Document: tracker(t), Operations: `# This file's heading.

# Finds an issue's
# title.
query IssueTitle($id: ID!) { issue(id: $id) { ...Title } }
mutation GetRid { labels { purgeUnused } }
query Both($words: String! = "a # b") { a: search(text: $words) { ...on Issue { ...Title } } webhooks { id } }
query Wrong {
  issue(id: 1) { titel } }
query Loop { issue(id: 1) { ...Loop } }
subscription Watch { issueChanged(id: 1) { id } }
query Twice { webhooks { id } }
mutation Twice { labels { purgeUnused } }
{ webhooks { id } }
fragment Title on Issue { title }
fragment Loop on Issue { ...Loop }`})
	testkit.Equal(t, names(set), "both get-rid issue-title")
	title := testkit.Tool(t, set, "issue-title")
	testkit.Equal(t, title.Description, "Finds an issue's\ntitle.")
	testkit.Equal(t, title.GraphQL.Document, "query IssueTitle ($id: ID!) { issue(id: $id) { ... Title } } fragment Title on Issue { title }")
	testkit.Equal(t, title.Answer, "{data: {issue: {title: string}}}")
	testkit.Equal(t, title.Approval, nil)
	testkit.Equal(t, fits(t, title, `{"id": 1}`) && !fits(t, title, `{}`) && !fits(t, title, `{"id": 1, "select": "id"}`), true)
	testkit.Equal(t, testkit.Tool(t, set, "get-rid").Approval.Because, "It changes data in Acme.")
	testkit.Equal(t, testkit.Tool(t, set, "both").GraphQL.Field, "search,webhooks")
	testkit.Holds(t, string(testkit.Tool(t, set, "both").InputSchema), `"The words to look for."`, `"default":"a # b"`)
	testkit.Equal(t, set.Types, "")
	testkit.Equal(t, set.Described.PassedOver, 6)
	testkit.Holds(t, fmt.Sprintf("%#v", set.Warnings), `graphql.operations:9: Cannot query field \"titel\"`, "graphql.operations:8", "within itself", "subscription Watch", "same name", "no name")

	_, err := try(t, graphql.Settings{Document: tracker(t), Operations: "query A { a }\nquery B {"}, integration.Options{})
	failsWith(t, err, "graphql.operations:2: not valid GraphQL")
}

func TestLongChainOfFragmentsCostsOnlyItsOperation(t *testing.T) {
	operations := "query Long { ...F0 } query Short { a } fragment F600 on Query { a }"
	for i := range 600 {
		operations += fmt.Sprintf(" fragment F%d on Query { ...F%d }", i, i+1)
	}
	set := generate(t, graphql.Settings{Document: "type Query { a: Int }", Operations: operations})
	testkit.Equal(t, names(set), "short")
	testkit.Holds(t, set.Warnings[0].Message, "nesting limit of 500")
}
