package openapi_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestWhereEachSchemePutsAKey(t *testing.T) {
	inAuthorization := func(prose string) string {
		return fmt.Sprintf("{type: apiKey, in: header, name: authorization, description: %q}", prose)
	}
	for scheme, want := range map[string]string{
		"{type: apiKey, in: header, name: X-Key}":      "X-Key||",
		"{type: ApiKey, in: Query, name: key}":         "|key|",
		"{type: apiKey, in: cookie, name: session}":    "Cookie||session=",
		"{type: apiKey, in: header, name: Host}":       "||",
		"{type: apiKey, in: header, name: 'X: Y'}":     "||",
		"{type: http, scheme: Bearer}":                 "Authorization||Bearer ",
		"{type: http, scheme: Token}":                  "Authorization||Token ",
		"{type: http, scheme: digest}":                 "||",
		"{type: http, scheme: basic}":                  "Authorization|| basic",
		"{type: basic}":                                "Authorization|| basic",
		"{type: oauth2, flows: {}}":                    "Authorization||Bearer ",
		"{type: mutualTLS}":                            "||",
		"{type: apiKey, in: header, name: X-Acme-OTP}": "X-Acme-OTP|| secondary",

		"{type: apiKey, in: query, name: t, deprecated: true}":                                    "|t| secondary",
		"{type: apiKey, in: header, name: Authorization, x-amazon-apigateway-authtype: awsSigv4}": "||",

		inAuthorization(""): "Authorization||",
		inAuthorization("Your API key, from the settings page."):        "Authorization||",
		inAuthorization("Put the token [from settings] here."):          "Authorization||",
		inAuthorization(`Keys must be prepended with "token" first.`):   "Authorization||token ",
		inAuthorization(`A key, with the required prefix "Api-Key"`):    "Authorization||Api-Key ",
		inAuthorization(`The word 'Acme' followed by the key`):          "Authorization||Acme ",
		inAuthorization("Send `Authorization: GenieKey <key>`"):         "Authorization||GenieKey ",
		inAuthorization(`For example "Token abc123"`):                   "Authorization||Token ",
		inAuthorization("Enter SSWS {key}"):                             "Authorization||SSWS ",
		inAuthorization("A bearer token, as the login call gives one."): "Authorization||Bearer ",
	} {
		s := Generate(t, "paths: {}\ncomponents: {securitySchemes: {s: "+scheme+"}}").Schemes[0]
		got := s.Header + "|" + s.Query + "|" + s.Prefix
		if s.Basic {
			got += " basic"
		}
		if s.Secondary {
			got += " secondary"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", scheme, got, want)
		}
	}
}

func TestEachToolSaysWhatItNeeds(t *testing.T) {
	const paths = `
paths:
  /a: {get: {operationId: inherits}}
  /b: {get: {operationId: open, security: []}}
  /c: {get: {operationId: both, security: [{key: [], app: []}, {oauth: [read]}]}}
  /d: {get: {operationId: optional, security: [{}, {key: []}]}}
  /e: {get: {operationId: sloppy, security: {key: }}}
`
	set := Generate(t, paths+"security: [{key: []}]")
	for name, want := range map[string]string{
		"inherits": `true [{"key":[]}]`,
		"open":     `false null`,
		"both":     `true [{"app":[],"key":[]},{"oauth":["read"]}]`,
		"optional": `false [{},{"key":[]}]`,
		"sloppy":   `true [{"key":[]}]`,
	} {
		tool := Tool(t, set, name)
		security, err := json.Marshal(tool.Security)
		Must(t, err)
		Equal(t, fmt.Sprintf("%t %s", tool.NeedsSignIn(), security), want)
	}
	Equal(t, Tool(t, set, "inherits").Digest(), Tool(t, Generate(t, paths), "inherits").Digest())
}
