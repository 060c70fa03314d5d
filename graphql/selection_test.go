package graphql_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// repeated joins a pattern n times, with # standing for the count.
func repeated(n int, pattern string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) + " ")
	}
	return b.String()
}

func TestDefaultSelection(t *testing.T) {
	const (
		chain = "type A { id: ID b: B } type B { x: Int c: C } type C { y: Int a: A }"
		pages = "type PageInfo { hasNextPage: Boolean! endCursor: String } type UserEdge { cursor: String node: User } type User { login: String boss: User }"
	)
	for _, c := range []struct {
		name, query, mutation, types, want string
		depth                              int
	}{
		{name: "two levels by default", query: "A", types: chain, want: "{ id b { x } }"},
		{name: "one level", query: "A", types: chain, depth: 1, want: "{ id }"},
		{name: "five levels", query: "A", types: chain, depth: 5, want: "{ id b { x c { y a { id b { x } } } } }"},
		{
			name: "no required argument and nothing deprecated", query: "User", want: "{ name icon manager { name icon } }",
			types: "type User { name: String avatar(size: Int!): String icon(size: Int! = 1): String old: Int @deprecated manager: User }",
		},
		{name: "nothing to select", query: "A", types: "type A { b: B } type B { a: A value(key: ID!): Int }", want: "{ __typename }"},
		{name: "no way back to the root", query: "A", types: "type A { id: ID query: Query }", want: "{ id }"},
		{name: "the root itself", query: "Query", want: "{ __typename }"},
		{
			name: "a connection's nodes before its edges", query: "Users", want: "{ totalCount nodes { login boss { login } } pageInfo { hasNextPage endCursor } }",
			types: pages + "type Users { edges: [UserEdge] nodes: [User] pageInfo: PageInfo! totalCount: Int }",
		},
		{
			name: "wrappers use up no depth", query: "Users", depth: 1, want: "{ edges { cursor node { login } } pageInfo { hasNextPage endCursor } }",
			types: pages + "type Users { edges: [UserEdge] pageInfo: PageInfo! }",
		},
		{
			name: "a page of items with its token", query: "RowConnection", want: "{ nextToken items { id } }",
			types: "type RowConnection { items: [Row] nextToken: String } type Row { id: ID }",
		},
		{
			name: "no nested connection or paged list", query: "Team", depth: 5, want: "{ id }",
			types: pages + "type Team { id: ID members: Users rows(limit: Int): [User] } type Users { edges: [UserEdge] pageInfo: PageInfo! }",
		},
		{
			name: "an aggregate without its rows", query: "Sum", want: "{ aggregate { count } }",
			types: "type Sum { aggregate: Totals nodes: [Row!]! } type Totals { count: Int } type Row { id: ID }",
		},
		{
			name: "a union, with aliases where fields clash", query: "[Hit]",
			types: "union Hit = Book | Author type Book { code: Int! size: Int } type Author { code: String size: Int }",
			want:  "{ __typename ... on Book { code size } ... on Author { code_Author: code size } }",
		},
		{
			name: "a clash inside objects", query: "Hit",
			types: "union Hit = A | B type A { of: X } type B { of: Y } type X { n: Int } type Y { n: String }",
			want:  "{ __typename ... on A { of { n } } ... on B { of_B: of { n } } }",
		},
		{
			name: "an interface's own fields once", query: "Pet",
			types: "interface Pet { name: String } type Cat implements Pet { name: String! lives: Int } type Eel implements Pet { name: String }",
			want:  "{ __typename name ... on Cat { lives } }",
		},
		{
			name: "a sum in two currencies is one value", query: "Order", want: "{ id totalPriceSet { shop { amount } } }",
			types: "type Order { id: ID totalPriceSet: Bag } type Bag { shop: Money } type Money { amount: Float }",
		},
		{
			name: "a payload with its errors", mutation: "CreateUserMutation", depth: 1, want: "{ user { login } userErrors { message field } }",
			types: pages + "type CreateUserMutation { user: User userEdge: UserEdge userErrors: [Fault!]! query: Query } type Fault { field: [String] message: String }",
		},
		{
			name: "errors beside a record's own fields", mutation: "Job", depth: 1, want: "{ id errors { __typename ... on Fault { message } } }",
			types: "type Job { id: ID errors: [Why] } union Why = Fault type Fault { message: String }",
		},
		{
			name: "a mutation that makes nothing returns no credential", mutation: "KeyPayload", want: "{ apiKey { id owner { id } } }",
			types: "type KeyPayload { token: String apiKey: Key } type Key { id: ID secret: String owner: Owner } type Owner { id: ID password: String }",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			sdl, want := "type Query { it: "+c.query+" } ", "query It { it "+c.want+" }"
			if c.mutation != "" {
				sdl, want = "type Query { other: Int } type Mutation { it: "+c.mutation+" } ", "mutation It { it "+c.want+" }"
			}
			testkit.Equal(t, testkit.Tool(t, generate(t, graphql.Settings{Document: sdl + c.types, Depth: c.depth}), "it").GraphQL.Document, want)
		})
	}
}

func TestQueryNeverSelectsACredential(t *testing.T) {
	secret := "secret password passwordHash accessToken refresh_token clientSecret APIKey api_key privateKey signingKeys authtoken " +
		"recoveryCodes connectionString webhookUrl sessionId tempCloneToken otp SMTP_PASS " +
		"customHeaders env inviteLink signedUrl hashedKey seedPhrase salt"
	for name := range strings.FieldsSeq(secret) {
		set := generate(t, graphql.Settings{Document: "type Query { it: Hook } type Hook { id: ID self: Hook " + name + ": String }"})
		testkit.Equal(t, testkit.Tool(t, set, "it").GraphQL.Document, "query It { it { id self { id } } }")
	}
	set := generate(t, graphql.Settings{Document: `scalar JWT
		type Query { key: ApiKey variable: Setting account: Account }
		type ApiKey { name: String key: String }
		interface Setting { name: String value: String } type SecretSetting implements Setting { name: String value: String }
		type Account { key: String hasPassword: Boolean tokenExpiresAt: String nextPageToken: String inputTokens: Int session: JWT credentials: Login }
		type Login { user: String }`})
	testkit.Equal(t, testkit.Tool(t, set, "key").GraphQL.Document, "query Key { key { name } }")
	testkit.Equal(t, testkit.Tool(t, set, "variable").GraphQL.Document, "query Variable { variable { __typename name } }")
	testkit.Equal(t, testkit.Tool(t, set, "account").GraphQL.Document, "query Account { account { key hasPassword tokenExpiresAt nextPageToken inputTokens } }")
}

func TestWideTypeGivesWhatIsAskedForFirst(t *testing.T) {
	sdl := "type Query { it: Wide } type Person { login: String } type Wide { " + repeated(80, "allowsOption#: Boolean linkedThing#: Wide") +
		"viewerCanEdit: Boolean bodyHTML: String id: ID title: String state: String url: String createdAt: String author: Person }"
	document := testkit.Tool(t, generate(t, graphql.Settings{Document: sdl}), "it").GraphQL.Document
	testkit.Holds(t, document, "{ id title ", " state url createdAt ", "author { login }")
	lacks(t, document, "viewerCanEdit", "bodyHTML", "allowsOption79")
	if len(document) > 2048 {
		t.Errorf("the document has %d bytes", len(document))
	}
}

func TestManyMembersStayWithinTheLimit(t *testing.T) {
	for _, members := range []int{200, 3000} {
		sdl := "type Query { node(id: ID!): Node } interface Node { id: ID! } " +
			repeated(members, "type Member# implements Node { id: ID! name: String next: Node "+repeated(10, "extra#: Int")+"}")
		for _, depth := range []int{2, 5} {
			document := testkit.Tool(t, generate(t, graphql.Settings{Document: sdl, Depth: depth}), "node").GraphQL.Document
			testkit.Holds(t, document, "{ __typename id ", "... on Member0 { name ")
			testkit.Equal(t, strings.Contains(document, fmt.Sprintf("on Member%d ", members-1)), members == 200)
		}
	}
}

// Few names are shared among the types, so that fields clash, and wrappers and groups turn up by chance.
func TestRandomSchemasGiveValidDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	objects := []string{"A", "B", "C", "AConnection", "AEdge", "APayload", "Money", "AOps"}
	fields := func() string {
		var b strings.Builder
		all := strings.Fields("name code code_B nodes edges node cursor pageInfo errors token amount owner")
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, name := range all[:1+random.IntN(6)] {
			result := fmt.Sprintf(one("%s|%s|%s!|[%s]|[%s!]!"), one("Int|String|ID|Int|U|I|Query|"+strings.Join(objects, "|")))
			fmt.Fprintf(&b, "%s%s: %s%s ", name, one("|||||(first: Int)|(x: Int!)|(x: Int! = 1)"), result, one("||||||| @deprecated"))
		}
		return b.String()
	}
	for range 250 {
		sdl := "union U = A | B | AEdge | APayload interface I { id: ID } type Query { " + fields() + "} type Mutation { " + fields() + "}"
		for _, name := range objects {
			sdl += "\ntype " + name + one(" { | implements I { id: ID | implements I { id: ID! ") + fields() + "}"
		}
		generate(t, graphql.Settings{Document: sdl, Depth: 1 + random.IntN(5)})
	}
}

func TestAnswerSketch(t *testing.T) {
	set := generate(t, graphql.Settings{Document: tracker(t), Depth: 1})
	testkit.Equal(t, testkit.Tool(t, set, "labels-rename").Answer, "{data: {labels: {rename: {id: string, name: string}}}}")
	testkit.Equal(t, testkit.Tool(t, set, "search").Answer, "{data: {search: [{__typename: string, id: string, title: string, number: integer, body: string, state: string, due: string}"+
		" | {__typename: string, id: string, name: string, title_Person: string}]}}")
}

// Each field of a payload is judged once, so ten times the fields take ten times as long.
func BenchmarkWidePayload(b *testing.B) {
	for _, fields := range []int{2000, 20_000} {
		sdl := "type Mutation { do(x: Int): DoPayload } type Item { id: ID } type ItemEdge { node: Item } type DoPayload { " + repeated(fields, "addItem#(x: Int): ItemEdge") + "}"
		b.Run(strconv.Itoa(fields), func(b *testing.B) {
			for b.Loop() {
				lenient(b, graphql.Settings{Document: sdl})
			}
		})
	}
}
