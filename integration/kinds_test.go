package integration_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func parseSource(t *testing.T, block string) *integration.Definition {
	t.Helper()
	def, err := integration.Parse([]byte("{integration: acme, " + block + "}"))
	Must(t, err)
	return def
}

func TestOnlyASourceWithoutADescriptionIsLive(t *testing.T) {
	t.Parallel()
	for block, want := range map[string]string{
		`openapi: {url: "https://a.example/api.yaml"}`:            "openapi live=false relists=false",
		`graphql: {url: "https://a.example"}`:                     "graphql live=true relists=false",
		`graphql: {url: "https://a.example", files: [a.graphql]}`: "graphql live=false relists=false",
		`mcp: {url: "https://a.example"}`:                         "mcp live=true relists=true",
		`mcp: {url: "https://a.example", file: list.json}`:        "mcp live=false relists=false",
		`tools: {a: {does: a, description: A.}}`:                  " live=false relists=false",
	} {
		info := parseSource(t, block).SourceInfo()
		Equal(t, fmt.Sprintf("%s live=%v relists=%v", info.Kind, info.Live, info.Relists), want)
	}
}

func TestDefinitionsReadAlikeUnlessARequestCouldDiffer(t *testing.T) {
	t.Parallel()
	for _, kind := range integration.Kinds() {
		with := func(settings string) *integration.Definition {
			return parseSource(t, string(kind)+": {"+settings+"}")
		}
		const url = `url: "https://a.example/one"`
		Equal(t, with(url).ReadsLike(with(url+", revision: 2, tools: {exclude: [a]}")), true)
		Equal(t, with(url).ReadsLike(with(`url: "https://a.example/two"`)), false)
		Equal(t, with(url).ReadsLike(with(url+", headers: {X-Path: two}")), false)
		Equal(t, with(url).ReadsLike(with(url+", auth: {secrets: [secret.KEY]}")), false)
	}
}

// A workspace stores a digest of these bytes.
func TestWhatRemainsWithoutTheDescription(t *testing.T) {
	t.Parallel()
	for block, want := range map[string]string{
		`openapi: {url: a.yaml, revision: 1, baseUrl: "https://a"}`: `"openapi":{"baseUrl":"https://a"}`,
		`graphql: {url: "https://a", files: [a], revision: 1}`:      `"graphql":{"url":"https://a"}`,
		`mcp: {url: "https://a", document: "[]", revision: 1}`:      `"mcp":{"url":"https://a","revision":"1"}`,
	} {
		def := parseSource(t, block)
		rules, _, err := def.WithoutDescription().Export()
		Must(t, err)
		Equal(t, string(rules), `{"integration":"acme",`+want+"}")
		Equal(t, def.ReadsLike(parseSource(t, block)), true)
	}
}

func TestAnUnknownBindingOrCredentialIsRefused(t *testing.T) {
	t.Parallel()
	set := toolspec.NewSet("acme", "Acme")
	set.Tools = []toolspec.Tool{
		{Name: "bound", ID: "acme.bound", InputSchema: []byte("{}"), ReadOnly: true},
		{Name: "unbound", ID: "acme.unbound", InputSchema: []byte("{}")},
	}
	set.Tools[0].HTTP = &toolspec.HTTP{Method: "GET", Path: "/", BaseURL: "https://acme.example"}
	set.Tools[0].Auth = &toolspec.Auth{Secrets: []string{"pasted-key"}}

	_, err := integration.Prepare(set, "unbound", nil)
	Says(t, err, "no binding of a kind that this release can call")

	call, err := integration.Prepare(set, "bound", nil)
	Must(t, err)
	err = integration.CheckSecrets(t.Context(), set, call, integration.Options{})
	Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	Equal(t, strings.Contains(err.Error(), "pasted-key"), false)
}

func TestACallWithoutAHostHasAnErrorOfItsOwn(t *testing.T) {
	t.Parallel()
	for _, block := range []string{
		`openapi: {document: {openapi: 3.1.0, paths: {/a: {get: {}}}}}`,
		`graphql: {document: "type Query { a: Int }"}`,
		`mcp: {document: '[{"name":"a"}]'}`,
	} {
		set, err := integration.Generate(t.Context(), parseSource(t, block), integration.Options{})
		Must(t, err)
		_, err = integration.Prepare(set, set.Tools[0].Name, nil)
		Equal(t, errors.Is(err, integration.ErrNoEndpoint), true)
	}
}

func TestAProgramCanRefuseAnID(t *testing.T) {
	t.Parallel()
	opts := integration.Options{CheckID: func(id string) error {
		if id == "inbox" {
			return errors.New("is taken")
		}
		return nil
	}}
	const definition = "name: A\nintegration: inbox\ntools: {a: {does: a, description: A.}}"
	_, err := integration.Read(t.Context(), "d.yaml", strings.NewReader(definition), "", opts)
	Says(t, err, "d.yaml:2: integration: is taken")

	def, err := integration.Parse([]byte(definition))
	Must(t, err)
	_, err = integration.Generate(t.Context(), def, opts)
	Says(t, err, "integration: is taken")
	Says(t, integration.CheckID("inbox", opts), "is taken")
	Must(t, integration.CheckID("inbox", integration.Options{}))

	bare, err := integration.Read(t.Context(), "-", strings.NewReader("openapi: 3.1.0\ninfo: {title: Inbox}"), "", opts)
	Must(t, err)
	Equal(t, bare.Definition.Integration, "inboxapi")
}

func TestEachProblemHasItsCodeAndColumn(t *testing.T) {
	t.Parallel()
	_, err := integration.Parse([]byte(`integration: Acme
name: [a]
openapi:
  url: a.yaml
  document: "{}"
  colour: blue
tools:
  a: {description: A.}`))
	refused, isRefusal := errors.AsType[*integration.DefinitionError](err)
	if !isRefusal {
		t.Fatal(err)
	}
	var got []string
	for _, p := range refused.Problems {
		got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Code))
	}
	Equal(t, strings.Join(got, ", "), "1:1 invalid, 2:1 wrong-type, 5:3 conflict, 6:3 unknown-key, 8:3 missing")
}

func TestAnUnmatchedPatternAndASavedListWarnAtTheirLines(t *testing.T) {
	t.Parallel()
	def, err := integration.Parse([]byte(`integration: acme
mcp:
  document: "[\n{\"name\":\"a\"},\n{\"name\":\"b\",\"inputSchema\":5}]"
  tools:
    exclude:
      - a
      - nothing`))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	var got []string
	for _, w := range set.Warnings {
		got = append(got, string(w.Code)+" "+w.Place())
	}
	Equal(t, strings.Join(got, ", "), "unmatched definition:7, unreadable mcp.document:3")
}

func TestANewTitleDoesNotChangeACall(t *testing.T) {
	t.Parallel()
	titled := func(title string) *toolspec.Set {
		list := `[{"name":"edit","description":"Edits.","title":"` + title + `"}]`
		def := parseSource(t, `mcp: {url: "https://acme.example", document: '`+list+`'}`)
		set, err := integration.Generate(t.Context(), def, integration.Options{})
		Must(t, err)
		return set
	}
	call, err := integration.Prepare(titled("Edit"), "edit", nil)
	Must(t, err)
	stored, err := json.Marshal(call)
	Must(t, err)
	var loaded integration.Call
	Must(t, json.Unmarshal(stored, &loaded))
	_, err = integration.Send(t.Context(), titled("Change"), &loaded, integration.Options{})
	Equal(t, err, integration.ErrWaits)

	// A digest of an earlier release covers the title, and holds for as long as that does.
	set := titled("Edit")
	loaded.Digest = fmt.Sprintf("%x", sha256.Sum256([]byte("{}"+set.Tools[0].Digest())))
	_, err = integration.Send(t.Context(), set, &loaded, integration.Options{})
	Equal(t, err, integration.ErrWaits)
	_, err = integration.Send(t.Context(), titled("Change"), &loaded, integration.Options{})
	Equal(t, err, integration.ErrChanged)
}
