package integration_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func fromDefinition(t *testing.T, text string) *toolspec.Set {
	t.Helper()
	def, err := integration.Parse([]byte("integration: acme\nname: Acme\n" + text))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	return set
}

func TestAReadThatLooksLikeAWriteWaitsUntilTheDefinitionDecides(t *testing.T) {
	const description = `paths: {/a: {get: {operationId: faucet, summary: Sends a coin.}}}`
	for rules, want := range map[string]string{
		``:                         "It may change data in Acme.|looks-like-a-write",
		`approval: {faucet: true}`: "It may change data in Acme.|looks-like-a-write",
		`adjust: {faucet: {description: Gets one.}}`: "It may change data in Acme.|looks-like-a-write",
		`approval: {faucet: {because: It pays.}}`:    "It pays.|",
		`approval: {faucet: false}`:                  "|",
	} {
		set := Generate(t, description, "tools: {"+rules+"}")
		Equal(t, Tool(t, set, "faucet").Approval.Reason()+"|"+Codes(set), want)
	}
}

func TestAConsequentialReadIsAWrite(t *testing.T) {
	set := Generate(t, `paths: {/gate: {
		get: {operationId: gate, x-openai-isConsequential: true},
		post: {operationId: shut, x-openai-isConsequential: false}}}`)
	Equal(t, Names(set)+Codes(set), "gate! shut!")
	Equal(t, Tool(t, set, "gate").Approval.Because, "It changes data in Acme.")
	Equal(t, Tool(t, set, "gate").ReadOnly, false)
}

func TestADoubtedReadWithAnIntentInputSaysWhyItIsPassedOver(t *testing.T) {
	const description = `paths: {/a: {get: {operationId: sendText, parameters: [{name: intent, in: query}]}}}`
	set := Generate(t, description)
	Equal(t, Names(set)+Codes(set), "takes-intent")
	Holds(t, set.Warnings[0].Message, "looks like a write")
	Equal(t, Names(Generate(t, description, "tools: {approval: {send-text: false}}")), "send-text")
}

func TestHandWrittenReadsThatLookLikeWrites(t *testing.T) {
	set := fromDefinition(t, `
openapi: {document: {openapi: 3.0.3, paths: {/a: {get: {operationId: faucet, summary: Sends a coin.}}}}}
actions: {get: {request: {method: GET, url: "https://acme.example/b"}}}
tools:
  faucet: {does: get, description: A coin.}
  purge-cache: {does: get, description: Empties it.}
  show-cache: {does: get, description: Shows it.}`)
	Equal(t, Names(set), "faucet! purge-cache show-cache")
	Equal(t, Tool(t, set, "purge-cache").ReadOnly, false)
	Equal(t, Tool(t, set, "show-cache").ReadOnly, true)
}

func TestAnIDWithACounterFreesNothing(t *testing.T) {
	for _, c := range []struct {
		first, second string
		ambiguous     bool
	}{
		{first: "delete_1", second: "delete", ambiguous: true},
		{first: "delete", second: "delete_1", ambiguous: true},
		{first: "delete1", second: "delete2", ambiguous: true},
		{first: "deleteUsingDELETE_1", second: "deleteUsingDELETE", ambiguous: true},
		{first: "dropV2", second: "dropV2_1", ambiguous: true},
		{first: "dropV2", second: "dropV1"},
		{first: "drop-v2", second: "drop"},
		{first: "sha-256", second: "md5"},
	} {
		description := fmt.Sprintf(`paths: {"/drafts/{id}": {delete: {operationId: %s}}, "/users/{id}": {delete: {operationId: %s}}}`,
			c.first, c.second)
		set := Generate(t, description, "tools: {approval: {"+c.first+": false}}")
		if waits := strings.Count(Names(set), "!"); (waits == 2) != c.ambiguous {
			t.Errorf("%s beside %s: %s", c.first, c.second, Names(set))
		} else if c.ambiguous {
			Equal(t, Codes(set), "ambiguous-override")
			Holds(t, set.Warnings[0].Message, `as the key: "DELETE /drafts/{id}"`)
		}
	}
}

func TestAKeyMayBeARoute(t *testing.T) {
	const description = `paths:
  /drafts/{id}: {delete: {operationId: delete}, put: {operationId: save}}
  /Drafts/{id}: {delete: {operationId: delete_1}}
  /files/*: {delete: {operationId: delete_2}}`
	set := Generate(t, description, `tools: {
    approval: {"delete /drafts/{id}": false, "DELETE /files/*": false},
    adjust: {"DELETE /Drafts/{id}": {description: Mine.}},
    exclude: ["PUT /drafts/{id}"]}`)
	Equal(t, Names(set)+Codes(set), "delete delete-1! delete-2")
	Equal(t, Tool(t, set, "delete-1").Description, "Mine.")

	set = Generate(t, description, `tools: {approval: {"DELETE /files/x": false}}`)
	Holds(t, set.Warnings[0].Message, `matches no operation; did you mean "DELETE /files/*"?`)
}
