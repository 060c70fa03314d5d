package integration_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func withOAuth(settings string) (*integration.Definition, error) {
	return integration.Parse([]byte(`{integration: acme, connection: {oauth2: {discover: true, ` + settings + `}},
  mcp: {url: "https://acme.example/mcp", document: '{"tools": [{"name": "a", "inputSchema": {"type": "object"}}]}',
    auth: {oauth2: {connection: true}}}}`))
}

func TestSettingsOfASignIn(t *testing.T) {
	for settings, want := range map[string]string{
		`parameters: {state: fixed}`:          "belongs to OAuth itself",
		`parameters: {Code_Challenge: ""}`:    "belongs to OAuth itself",
		`parameters: {request_uri: "urn:a"}`:  "belongs to OAuth itself",
		`parameters: {scope: all}`:            "is set by connection.oauth2.scopes",
		`clientSecretIn: query`:               "must be header or body",
		`clientId: a, clientSecretIn: body`:   "needs clientSecret",
		`revocation: "https://a.example/out"`: "cannot stand beside discover",
	} {
		_, err := withOAuth(settings)
		testkit.Says(t, err, want)
	}
	def, err := withOAuth(`parameters: {max_age: 0, include_granted_scopes: true, prompt: ""}`)
	testkit.Must(t, err)
	testkit.Equal(t, def.Connection.OAuth2.Parameters["max_age"], "0")
	testkit.Equal(t, def.Connection.OAuth2.Parameters["include_granted_scopes"], "true")
}

func TestDiffShowsEachSettingOfASignIn(t *testing.T) {
	generate := func(settings string) *toolspec.Set {
		def, err := withOAuth(`clientId: a, clientSecret: secret.A, ` + settings)
		testkit.Must(t, err)
		set, err := integration.Generate(t.Context(), def, integration.Options{})
		testkit.Must(t, err)
		return set
	}
	for _, settings := range []string{`parameters: {hd: a.example}`, `clientSecretIn: body`, `resource: none`} {
		changes, err := toolspec.Diff(generate(""), generate(settings))
		testkit.Must(t, err)
		testkit.Equal(t, len(changes), 1)
		key, _, _ := strings.Cut(settings, ":")
		testkit.Holds(t, changes[0].Field+changes[0].Message, key)
		testkit.Equal(t, changes[0].Impact, toolspec.Sensitive)
	}
}

func TestDiffShowsADeclaredEndpointOnlyIfItIsUsed(t *testing.T) {
	changes := func(settings string) []toolspec.Change {
		var sets []*toolspec.Set
		for _, host := range []string{"as.example", "other.example"} {
			def, err := integration.Parse([]byte(`{integration: acme, connection: {oauth2: {` + settings + `}},
  openapi: {baseUrl: "https://acme.example", auth: {oauth2: {connection: true}}, document: {openapi: 3.1.0,
    paths: {/a: {get: {}}}, components: {securitySchemes: {user: {type: oauth2, flows: {authorizationCode:
      {authorizationUrl: /authorize, tokenUrl: "https://` + host + `/token"}}}}}}}}`))
			testkit.Must(t, err)
			set, err := integration.Generate(t.Context(), def, integration.Options{})
			testkit.Must(t, err)
			testkit.Equal(t, set.Schemes[0].Flow.Authorize, "https://acme.example/authorize")
			sets = append(sets, set)
		}
		found, err := toolspec.Diff(sets[0], sets[1])
		testkit.Must(t, err)
		return found
	}
	testkit.Equal(t, len(changes(`authorize: "https://as.example/a", token: "https://as.example/t"`)), 0)
	discovered := changes(`discover: true`)
	testkit.Equal(t, len(discovered), 1)
	testkit.Equal(t, discovered[0].Impact, toolspec.Sensitive)
}
