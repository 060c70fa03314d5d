package graphql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	petsSDL = `type Root { "Finds pets." pets(kind: Kind = CAT, by: By): [Pet!] old: Int @deprecated(reason: "Gone.") } schema { query: Root }
		enum Kind { CAT EEL } input By @oneOf { id: ID } interface Pet { id: ID } type Cat implements Pet { id: ID lives: Int }`
	petsSchema = `{"__schema": {"queryType": {"name": "Root"}, "mutationType": null,
		"directives": [{"name": "skip", "args": []}, {"name": "cached", "locations": ["QUERY"]}, {"name": "cached", "locations": null}],
		"types": [
		{"kind": "OBJECT", "name": "Root", "fields": [
			{"name": "pets", "description": "Finds pets.", "type": {"kind": "LIST", "ofType": {"kind": "NON_NULL", "ofType": {"kind": "INTERFACE", "name": "Pet"}}},
			 "args": [{"name": "kind", "type": {"kind": "ENUM", "name": "Kind"}, "defaultValue": "CAT"}, {"name": "by", "type": {"name": "By"}, "defaultValue": null}]},
			{"name": "old", "type": {"name": "Int"}, "isDeprecated": true, "deprecationReason": "Gone."}]},
		{"kind": "SCALAR", "name": "ID", "description": "Restated."},
		{"kind": "ENUM", "name": "Kind", "enumValues": [{"name": "CAT"}, {"name": "EEL"}]},
		{"kind": "INPUT_OBJECT", "name": "By", "isOneOf": true, "inputFields": [{"name": "id", "type": {"name": "ID"}}]},
		{"kind": "INTERFACE", "name": "Pet", "fields": [{"name": "id", "type": {"name": "ID"}}]},
		{"kind": "OBJECT", "name": "Cat", "interfaces": [{"name": "Pet"}], "fields": [{"name": "id", "type": {"name": "ID"}}, {"name": "lives", "type": {"name": "Int"}}]}]}}`
	petsAnswer = `{"data": ` + petsSchema + `}`
)

func text(t *testing.T, set *toolspec.Set) string {
	t.Helper()
	var b strings.Builder
	if err := set.WriteJSON(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestEveryFormOfASchemaGivesTheSameTools(t *testing.T) {
	want := text(t, generate(t, graphql.Settings{Document: petsSDL}))
	roots, types, _ := strings.Cut(petsSDL, "\n")
	files := fstest.MapFS{"a.graphql": {Data: []byte("\ufeff" + roots)}, "b/c.gql": {Data: []byte(types + "\r\n")}, "empty.graphql": {}, "all.json": {Data: []byte(petsAnswer)}}
	for _, s := range []graphql.Settings{
		{Document: petsSchema}, {Document: petsAnswer}, {Document: "\ufeff" + strings.ReplaceAll(petsSDL, "\n", "\r\n")},
		{Files: []string{"a.graphql", "empty.graphql", "b/c.gql"}}, {Files: []string{"all.json"}},
	} {
		set, err := try(t, s, integration.Options{Files: files, Answers: true})
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, text(t, set), want)
	}
	testkit.Equal(t, names(lenient(t, graphql.Settings{Document: petsSchema, Operations: "query Kept @cached { old }"})), "kept")
}

func TestSchemasAsServersPrintThem(t *testing.T) {
	set := lenient(t, graphql.Settings{Document: `
		extend schema @link(url: "federation", import: ["@key"])
		scalar ID scalar String directive @deprecated on FIELD directive @a on FIELD directive @a on FIELD
		type Mutation
		extend type Mutation { touch(at: AWSDateTime, at: AWSDateTime): Boolean @aws_iam }
		extend type Query { product(id: ID!): Product _service: _Service! _entities(representations: [_Any!]!): [_Entity]! bad(x: Product): Int }
		type Product implements Missing @key(fields: "id") { id: ID! id: ID! }
		type Product { sku: String }`})
	testkit.Equal(t, names(set), "product touch")
	testkit.Equal(t, *set.Described, toolspec.Described{Kind: "graphql", Hash: set.Described.Hash, Operations: 5, Tools: 2, LeftOut: 2, PassedOver: 1})
	testkit.Equal(t, testkit.Tool(t, set, "product").GraphQL.Document, "query Product($id: ID!) { product(id: $id) { id sku } }")
	testkit.Equal(t, testkit.Tool(t, set, "touch").GraphQL.Document, "mutation Touch($at: AWSDateTime) { touch(at: $at) }")
	testkit.Equal(t, set.Warnings[0].Message, `query bad is passed over: its argument "x" takes Product, which is not an input type`)

	// A type named Mutation is no root where the schema names its roots.
	testkit.Equal(t, names(generate(t, graphql.Settings{Document: "schema { query: Q } type Q { gene: Mutation } type Mutation { site: Int }"})), "gene")
}

func TestIntrospectedNamesStayOutOfDocuments(t *testing.T) {
	set := lenient(t, graphql.Settings{Document: strings.NewReplacer(`"lives"`, `"x } } mutation { wipe"`, `"old"`, `"a b"`, `"defaultValue": "CAT"`, `"defaultValue": "{1"`).Replace(petsSchema)})
	testkit.Equal(t, names(set), "pets")
	testkit.Equal(t, testkit.Tool(t, set, "pets").GraphQL.Document, "query Pets($kind: Kind, $by: By) { pets(kind: $kind, by: $by) { __typename id } }")
	testkit.Equal(t, set.Described.PassedOver, 1)
}

// large returns SDL that is parsed in several pieces.
func large(types int) string {
	return "type Query {\n" + repeated(types, "row#(id: ID!): T#\n") + "}\n" +
		repeated(types, "\"\"\"\nA row.\n\"\"\"\ntype T# {\n  id: ID!\n  name: String\n  next: T#\n}\n")
}

func TestBraceInADescriptionDoesNotEndAPiece(t *testing.T) {
	sdl := strings.ReplaceAll(large(1500), "A row.", "{\n}")
	testkit.Equal(t, len(lenient(t, graphql.Settings{Document: sdl}).Tools), 1500)
}

func TestBadSchemasAreRefusedWithTheirPlace(t *testing.T) {
	long := large(1500)
	for document, want := range map[string]string{
		"type Query {\n a: Int\n b(: Int\n}":  "graphql.document:3: not valid GraphQL",
		long + "type {":                       fmt.Sprintf("graphql.document:%d: not valid GraphQL", strings.Count(long, "\n")+1),
		"type Query {\n\"open\n}":             "graphql.document:2: not valid GraphQL: Expected Name, found a stray character, or a string",
		"<!doctype html>":                     "HTML",
		"# nothing":                           "defines no type",
		"schema { query: Gone } scalar Other": `the query root is "Gone"`,
		`{"data": {}}`:                        `has "__schema"`,
		`{"errors": [{"message": "no"}]}`:     "a server's refusal, not a schema: no",
	} {
		_, err := try(t, graphql.Settings{Document: document}, integration.Options{})
		failsWith(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	for _, s := range []graphql.Settings{
		{Document: "type Query { a: " + nested(501, "Int") + " }"},
		{Document: "type Query { a: " + nested(400_000, "Int") + " }"},
		{Document: "type Query { a(x: J = " + nested(501, "1") + "): Int }"},
		{Document: strings.Replace(petsSchema, `"defaultValue": "CAT"`, `"defaultValue": "`+nested(100_000, "1")+`"`, 1)},
		{Document: petsSDL, Operations: "query A " + strings.Repeat("{ a ", 100_000)},
		{Document: petsSDL + strings.Repeat(" ", 1<<20)},
	} {
		if _, err := try(t, s, integration.Options{Limits: integration.Limits{Bytes: 1 << 20}}); !errors.Is(err, integration.ErrLimit) {
			t.Errorf("%.60s: got %v, want a limit", s.Document, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := integration.Generate(ctx, &integration.Definition{Integration: "acme", GraphQL: &graphql.Settings{Document: petsSDL}}, integration.Options{})
	testkit.Equal(t, err, context.Canceled)
}

func TestLiveEndpoint(t *testing.T) {
	const unknown = `{"errors": [{"message": "Cannot query field \"isRepeatable\" on type \"__Directive\"."}]}`
	const off = `{"errors": [{"message": "GraphQL introspection is not allowed"}]}`
	for _, c := range []struct {
		name, full, basic, want string
		status, requests        int
	}{
		{name: "a new server", status: 200, full: petsAnswer, requests: 1},
		{name: "an old server", status: 400, full: unknown, basic: petsAnswer, requests: 2},
		{name: "an old server that answers 200", status: 200, full: unknown, basic: petsAnswer, requests: 2},
		{name: "introspection is off", status: 200, full: off, requests: 2, want: "introspection is off (GraphQL introspection is not allowed). Export the schema"},
		{name: "introspection is forbidden", status: 403, full: off, requests: 1, want: "403 Forbidden: introspection is off"},
		{name: "no sign-in", status: 401, full: "who?", requests: 1, want: "401 Unauthorized"},
		{name: "a web page", status: 200, full: "<html>", requests: 1, want: "HTML"},
		{name: "other JSON", status: 200, full: "{}", requests: 1, want: "holds no schema"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				testkit.Equal(t, r.Method+" "+r.Header.Get("Content-Type")+" "+r.Header.Get("Api-Version"), "POST application/json 7")
				query, _ := io.ReadAll(r.Body)
				answer := c.basic
				if answer == "" || strings.Contains(string(query), "isRepeatable") {
					w.WriteHeader(c.status)
					answer = c.full
				}
				_, _ = io.WriteString(w, answer)
			}))
			defer server.Close()
			s := graphql.Settings{URL: server.URL + "/graphql", Headers: map[string]string{"Api-Version": "7"}}
			_, err := try(t, s, integration.Options{})
			testkit.Equal(t, errors.Is(err, integration.ErrNotAllowed), true)

			set, err := try(t, s, integration.Options{TrustHosts: []string{server.URL}})
			testkit.Equal(t, int(requests.Load()), c.requests)
			var refused *integration.SourceError
			switch {
			case c.want == "" && err == nil:
				testkit.Equal(t, testkit.Tool(t, set, "pets").GraphQL.URL, s.URL)
			case c.want != "" && errors.As(err, &refused):
				failsWith(t, err, s.URL, c.want)
				testkit.Equal(t, max(refused.Status, 200), c.status)
			default:
				t.Fatalf("got %v, want %q", err, c.want)
			}
		})
	}
}

func FuzzSchema(f *testing.F) {
	for _, seed := range []string{tracker(f), petsSDL, petsSchema} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		set, err := try(t, graphql.Settings{Document: document}, integration.Options{Answers: true})
		if err != nil {
			return
		}
		lacks(t, fmt.Sprint(set.Warnings), "a fault in Spotlight")
		for _, tool := range set.Tools {
			for name, place := range tool.GraphQL.Inputs {
				if place.In != toolspec.InSelection {
					continue
				}
				// This parses both the document and the types.
				if _, err := graphql.RequestBody(tool.GraphQL, set.Types, fmt.Appendf(nil, `{%q: "__typename"}`, name)); err != nil {
					t.Errorf("%s: %v", tool.Name, err)
				}
			}
		}
	})
}

func BenchmarkGenerate(b *testing.B) {
	for _, types := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(types), func(b *testing.B) {
			s := graphql.Settings{Document: large(types)}
			b.SetBytes(int64(len(s.Document)))
			b.ReportAllocs()
			for b.Loop() {
				lenient(b, s)
			}
		})
	}
}

func TestFormsThatOlderServersPrint(t *testing.T) {
	const rest = "interface A { a: Int }\ninterface B { b: Int }\ntype Query { t: B }\n"
	want := text(t, generate(t, graphql.Settings{Document: rest + "type T implements A & B { a: Int b: Int }"}))
	for _, old := range []string{
		"type T implements A, B { a: Int b: Int }",
		"type T implements A B {\r\n a: Int b: Int }\r\ntype Mutation {\r\n}",
	} {
		testkit.Equal(t, text(t, lenient(t, graphql.Settings{Document: rest + old})), want)
	}
	_, err := try(t, graphql.Settings{Document: "type Mutation {\n}\ntype Query { a }"}, integration.Options{})
	failsWith(t, err, ":3: not valid GraphQL")
}

func TestTheNestingLimitInForceIsNamed(t *testing.T) {
	deep := strings.Repeat("[", 5000) + "Int" + strings.Repeat("]", 5000)
	_, err := try(t, graphql.Settings{Document: "type Query { a: " + deep + " }"}, integration.Options{})
	failsWith(t, err, "nesting limit of 500")
}
