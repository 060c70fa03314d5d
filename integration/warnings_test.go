package integration_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// warningPlaces generates from the file named first, and gives a line for each warning.
func warningPlaces(t *testing.T, first string, opts integration.Options) string {
	t.Helper()
	src, err := integration.Open(t.Context(), first, "", opts)
	testkit.Must(t, err)
	set, err := integration.Generate(t.Context(), src.Definition, opts)
	testkit.Must(t, err)
	var lines []string
	for _, w := range set.Warnings {
		lines = append(lines, fmt.Sprintf("%s %s:%d", w.Code, w.Place(), w.Column))
	}
	return strings.Join(lines, "\n")
}

const describedWithFaults = `openapi: 3.0.3
paths:
  /logout:
    get: {operationId: logout}
  /pets:
    $ref: parts/pets.json
  /toys:
    get: {summary: One}
    get: {summary: Two}
`

const petsWithFaults = `{"post": {
  "parameters": [{"name": "a", "in": "nowhere"}],
  "requestBody": {"content": {"application/json": {"schema":
    {"$ref": "#/gone"}}}}}}`

func TestWarningsHaveAFileAndALine(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("type Filler {\n  id: ID\n}\n", 4000) // enough to be parsed in several pieces
	tests := map[string]struct {
		files map[string]string
		want  string
	}{
		"OpenAPI in several files": {
			files: map[string]string{
				"pets.yaml": "integration: pets\nopenapi:\n  url: api/main.yaml\n  tools:\n" +
					"    approval:\n      nothing: false\n      'get-*': true\n    adjust:\n      none: {description: x}",
				"api/main.yaml":       describedWithFaults,
				"api/parts/pets.json": petsWithFaults,
			},
			want: "dropped-parameter parts/pets.json:2:18\nlooks-like-a-write main.yaml:4:5\n" +
				"repeated-key main.yaml:9:5\nunmatched pets.yaml:9:7\nunmatched pets.yaml:6:7\n" +
				"unresolved-ref parts/pets.json:4:6",
		},
		"OpenAPI in the definition": {
			files: map[string]string{
				"pets.yaml": "integration: pets\nopenapi:\n  document:\n    openapi: 3.0.3\n    paths:\n" +
					"      /logout:\n        get: {}",
			},
			want: "looks-like-a-write pets.yaml:7:9",
		},
		"filters and scalars that match nothing": {
			files: map[string]string{
				"pets.yaml": "integration: pets\ngraphql:\n  document: 'type Query { a: Int }'\n" +
					"  scalars: {Gone: {}}\n  tools:\n    include: [a, b]\n    exclude:\n    - c",
			},
			want: "unmatched pets.yaml:8:7\nunmatched pets.yaml:6:18\nunmatched pets.yaml:4:13",
		},
		"an ambiguous key": {
			files: map[string]string{
				"pets.yaml": "integration: pets\nopenapi:\n  url: api.yaml\n  tools:\n    approval:\n      save: false",
				"api.yaml":  "openapi: 3.0.3\npaths: {/a: {put: {operationId: save}}, /b: {put: {operationId: save}}}",
			},
			want: "ambiguous-override pets.yaml:6:7",
		},
		"GraphQL in several files": {
			files: map[string]string{
				"pets.yaml":          "integration: pets\ngraphql: {files: [sdl/a.graphql, sdl/more/b.graphql]}",
				"sdl/a.graphql":      padding + "type Query {\n  logout: Int\n}",
				"sdl/more/b.graphql": "type Subscription { ticks: Int }",
			},
			want: "looks-like-a-write a.graphql:12002:3\nsubscription more/b.graphql:1:21",
		},
		"a GraphQL field with a description": {
			files: map[string]string{
				"pets.yaml": "integration: pets\ngraphql: {files: [a.graphql]}",
				"a.graphql": "type Query {\n  \"\"\"\n  Ends it.\n  \"\"\"\n  logout: Int\n}",
			},
			want: "looks-like-a-write a.graphql:5:3",
		},
		"written GraphQL operations": {
			files: map[string]string{
				"pets.yaml": "integration: pets\ngraphql:\n  document: 'type Query { a: Int }'\n" +
					"  operations: \"query A { a }\\n query B { b }\"",
			},
			want: "unreadable graphql.operations:2:2",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			for _, folder := range []string{"", "checked/out/"} {
				files := fstest.MapFS{}
				for path, text := range test.files {
					files[folder+path] = &fstest.MapFile{Data: []byte(text)}
				}
				testkit.Equal(t, warningPlaces(t, folder+"pets.yaml", integration.Options{Files: files}), test.want)
			}
		})
	}
}

func TestAWarningsFileHoldsNoHostOrQuery(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "openapi: 3.0.3\npaths:\n  /logout:\n    get: {}")
	}))
	defer server.Close()
	opts := integration.Options{AllowHosts: []string{server.Listener.Addr().String()}}
	testkit.Equal(t, warningPlaces(t, server.URL+"/v1/api.yaml?token=abc", opts), "looks-like-a-write api.yaml:4:5")
}
