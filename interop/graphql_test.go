//go:build interop

package interop_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// yoga serves an SDL file until the test ends, and returns the endpoint.
func yoga(t *testing.T, schema string, flags ...string) string {
	t.Helper()
	path, err := filepath.Abs(schema)
	if err != nil {
		t.Fatal(err)
	}
	cmd := node(t, append([]string{"yoga.mjs", path}, flags...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func introspectLive(t *testing.T, url string) *toolspec.Set {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), binary, "generate", url, "--kind", "graphql", "--integration", "live").Output()
	if err != nil {
		t.Fatal(err)
	}
	set, err := toolspec.ParseSet(out)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// postGraphQL makes a call, and returns the answer with its failure.
func postGraphQL(t *testing.T, set *toolspec.Set, name, inputs string) (string, error) {
	t.Helper()
	binding := set.Tool(name).GraphQL
	body, err := graphql.RequestBody(binding, set.Types, json.RawMessage(inputs))
	if err != nil {
		t.Fatal(err)
	}
	resp, err := http.Post(binding.URL, "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(answer), graphql.Failure(binding, answer)
}

func TestGraphQLAgainstYoga(t *testing.T) {
	set := introspectLive(t, yoga(t, "../fixtures/tracker.graphql"))
	called := map[string]bool{}
	for _, c := range [][3]string{
		{"issue", `{"id": 7}`, `"assignee":{"id":"text"`},
		{"issues", `{"filter": {"or": [{"titleContains": "a"}]}}`, `"issues":{"filter":{"or":[{"titleContains":"a"}]},"state":"OPEN","first":20}`},
		{"issues", `{"before": "c", "select": "totalCount"}`, `{"issues":{"totalCount":1}},"extensions":{"issues":{"state":"OPEN","last":20,"before":"c"}}`},
		{"person", `{"by": {"email": "a"}, "select": "avatar(size: 32)"}`, `"avatar":{"size":32}`},
		{"search", `{"text": "a"}`, `"title_Person":"text"`},
		{"webhooks", `{}`, `[{"id":"text","url":"text"}]`},
		{"open-issues", `{}`, `"title":"text"`},
		{"issue-create", `{"input": {"title": "a"}}`, `"userErrors":[{"message":"text"`},
		{"issue-schedule", `{"id": "1", "due": null}`, `"issueSchedule":{"id":"1","due":null}`},
		{"labels-rename", `{"id": "1", "name": "b"}`, `{"labels":{"rename":{"id":"text","name":"text"}}}`},
		{"labels-purge-unused", `{}`, `{"labels":{"purgeUnused":1}}`},
	} {
		called[c[0]] = true
		if answer, err := postGraphQL(t, set, c[0], c[1]); err != nil || !strings.Contains(answer, c[2]) {
			t.Errorf("%s: got %s, %v; want %s", c[0], answer, err, c[2])
		}
	}
	if len(called) != len(set.Tools) {
		t.Errorf("called %d tools of %d", len(called), len(set.Tools))
	}
	if schema := string(set.Tool("person").InputSchema); !strings.Contains(schema, `"maxProperties":1`) {
		t.Errorf("@oneOf was lost: %s", schema)
	}
	if _, err := postGraphQL(t, set, "labels-rename", `{"id": "missing", "name": "b"}`); err == nil || !strings.Contains(err.Error(), "may have run: there is no such record") {
		t.Errorf("got %v", err)
	}
}

func TestYogaWithoutIntrospection(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), binary, "generate", yoga(t, "../fixtures/tracker.graphql", "--no-introspection"), "--kind", "graphql").CombinedOutput()
	if said := strings.Join(strings.Fields(string(out)), " "); err == nil || !strings.Contains(said, "introspection is off") || !strings.Contains(said, "graphql.files") {
		t.Errorf("got %v: %s", err, out)
	}
}

// A live server gives the documents that its SDL does, and runs each one that needs no input.
func TestRealSchemaOnYoga(t *testing.T) {
	const path = "graphql/linear.graphql.gz"
	file := filepath.Join(t.TempDir(), "schema.graphql")
	if err := os.WriteFile(file, read(t, path), 0o600); err != nil {
		t.Fatal(err)
	}
	live, ran := introspectLive(t, yoga(t, file)), 0
	for _, tool := range generate(t, path).Tools {
		if other := live.Tool(tool.Name); other == nil || other.GraphQL.Document != tool.GraphQL.Document {
			t.Fatalf("%s differs when it is introspected", tool.Name)
		}
		var schema struct{ Required []string }
		if err := json.Unmarshal(tool.InputSchema, &schema); err != nil || len(schema.Required) > 0 {
			continue
		}
		ran++
		if _, err := postGraphQL(t, live, tool.Name, "{}"); err != nil {
			t.Errorf("%s: %v", tool.Name, err)
		}
	}
	if ran < 50 {
		t.Errorf("only %d tools ran", ran)
	}
}

func TestGraphQLDocumentsAreSmall(t *testing.T) {
	credential := regexp.MustCompile(`(?i) \w*(secret|password|accessToken|authToken|privateKey) `)
	var sizes []int
	for _, path := range corpus(t, "graphql") {
		for _, tool := range generate(t, path).Tools {
			sizes = append(sizes, len(tool.GraphQL.Document))
			if parts := strings.SplitN(tool.GraphQL.Document, "{", 3); tool.ReadOnly && len(parts) == 3 {
				selection := regexp.MustCompile(`on \w+|\w+: | hasPassword`).ReplaceAllString(parts[2], " ")
				if found := credential.FindString(selection); found != "" {
					t.Errorf("%s: %s selects%s", path, tool.Name, found)
				}
			}
		}
	}
	slices.Sort(sizes)
	median, largest := sizes[len(sizes)/2], sizes[len(sizes)-1]
	if t.Logf("%d documents: median %d bytes, largest %d", len(sizes), median, largest); median >= 2<<10 || largest > 16<<10 {
		t.Error("want a median under 2 KB, and none over 16 KB")
	}
}

func TestGraphQLAtTheLeastAndMostDepth(t *testing.T) {
	for _, path := range []string{"graphql/github.graphql.gz", "graphql/saleor.graphql.gz"} {
		schema, err := gqlparser.LoadSchema(&ast.Source{Input: string(read(t, path))})
		if err != nil {
			t.Fatal(err)
		}
		for _, depth := range []int{1, 5} {
			for _, tool := range generate(t, path, func(d *integration.Definition) { d.GraphQL.Depth = depth }).Tools {
				if _, faults := gqlparser.LoadQueryWithRules(schema, tool.GraphQL.Document, nil); len(faults) > 0 || len(tool.GraphQL.Document) > 16<<10 {
					t.Errorf("%s at depth %d: %s has %d bytes: %v", path, depth, tool.Name, len(tool.GraphQL.Document), faults)
				}
			}
		}
	}
}

func TestGraphQLDefaultsHoldWhatIsAskedForFirst(t *testing.T) {
	for path, tools := range map[string]map[string]string{
		"graphql/github.graphql.gz": {
			"repository":   "nameWithOwner description url stargazerCount forkCount isPrivate owner login defaultBranchRef primaryLanguage licenseInfo",
			"search":       "issueCount repositoryCount Issue PullRequest Repository title number state url nameWithOwner stargazerCount endCursor",
			"create-issue": "id number title url state author",
		},
		"graphql/linear.graphql.gz": {"issues": "identifier title priority url state assignee team hasNextPage endCursor"},
	} {
		set := generate(t, path)
		for name, fields := range tools {
			for field := range strings.FieldsSeq(fields) {
				if !strings.Contains(set.Tool(name).GraphQL.Document, " "+field+" ") {
					t.Errorf("%s: %s lacks %s", path, name, field)
				}
			}
		}
	}
}
