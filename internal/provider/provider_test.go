package provider

import (
	"encoding/json"
	"fmt"
	"iter"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Each state in testdata was written by a release, and is never written again.
func TestEveryReleasedStateIsRead(t *testing.T) {
	server := newProtocolServer(t.Context(), newProvider("test"))
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	testkit.Must(t, err)
	testkit.Equal(t, len(schemas.Diagnostics), 0)
	files, _ := filepath.Glob("testdata/*.tfstate")
	seen := map[string]bool{}
	for _, file := range files {
		var state struct {
			Resources []struct {
				Type      string
				Instances []struct {
					Version    int64 `json:"schema_version"`
					Attributes json.RawMessage
				}
			}
		}
		data, err := os.ReadFile(file)
		testkit.Must(t, err)
		testkit.Must(t, json.Unmarshal(data, &state))
		for _, r := range state.Resources {
			seen[r.Type] = true
			resp, err := server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
				TypeName: r.Type, Version: r.Instances[0].Version, RawState: &tfprotov6.RawState{JSON: r.Instances[0].Attributes},
			})
			if testkit.Must(t, err); len(resp.Diagnostics) > 0 {
				t.Fatalf("%s: %s: %s", file, r.Type, resp.Diagnostics[0].Detail)
			}
			upgraded, err := resp.UpgradedState.Unmarshal(schemas.ResourceSchemas[r.Type].ValueType())
			testkit.Must(t, err)
			var stored map[string]json.RawMessage
			testkit.Must(t, json.Unmarshal(r.Instances[0].Attributes, &stored))
			for name, value := range stored {
				if now, kept := members(upgraded)[name]; string(value) != "null" && (!kept || now.IsNull()) {
					t.Errorf("%s: %s lost %s", file, r.Type, name)
				}
			}
		}
	}
	testkit.Equal(t, len(seen), len(schemas.ResourceSchemas))
}

// hcl returns JSON as Terraform would send it, with each "?" unknown.
func hcl(t *testing.T, data string) tftypes.Value {
	v, err := decodeValue([]byte(data))
	testkit.Must(t, err)
	v, err = tftypes.Transform(v, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if text(v) == "?" {
			return unknown(tftypes.String), nil
		}
		return v, nil
	})
	testkit.Must(t, err)
	return v
}

func TestValuesTakeTheDefinitionsTypes(t *testing.T) {
	for given, want := range map[string]string{
		`{"openapi":{"headers":{"A":true,"B":2.5},"revision":1}}`:                             `{"openapi":{"headers":{"A":"true","B":"2.5"},"revision":"1"}}`,
		`{"graphql":{"depth":"3"},"tools":{"a":{"inputs":{"b":{"required":"true"}}}}}`:        `{"graphql":{"depth":3},"tools":{"a":{"inputs":{"b":{"required":true}}}}}`,
		`{"actions":{"a":{"request":{"body":[9007199254740993,0.1,1e+300,"1",null,{},[]]}}}}`: "",
		`{"openapi":{"document":{"openapi":3.1},"tools":{"approval":{"a":false}}}}`:           "",
	} {
		if want == "" {
			want = given
		}
		got, _ := encodeDefinition(hcl(t, given), asNull)
		testkit.Equal(t, string(got), want)
	}
	testkit.Equal(t, string(scalar(tftypes.NewValue(tftypes.Number, new(big.Float).SetInf(false)), nil)), `"+Inf"`)
}

func TestProblemsAreAtTheirPaths(t *testing.T) {
	for given, want := range map[string]string{
		`"text"`: "definition",
		`{"integration":"a","openapi":{"url":"a","tools":{"include":["a",""]}}}`:                       "definition.openapi.tools.include[1]",
		`{"integration":"tools","openapi":{"url":"a"}}`:                                                "definition.integration",
		`{"integration":"a","openapi":{}}`:                                                             "definition.openapi",
		`{"integration":"?","openapi":{"url":"?","baseURL":"?","auth":{"secrets":["?"]}}}`:             "definition.openapi.baseURL",
		`{"integration":"A","connection":"?","mcp":{"url":"?","auth":{"oauth2":{"connection":true}}}}`: "definition.integration",
	} {
		var paths []string
		for _, d := range checkDefinition(hcl(t, given)) {
			paths = append(paths, d.(diag.DiagnosticWithPath).Path().String())
		}
		testkit.Equal(t, strings.Join(paths, " "), want)
	}
}

func TestOnlySomeUnknownsBlockAPreview(t *testing.T) {
	for given, want := range map[string]string{
		`{"name":"?","openapi":{"baseUrl":"?","headers":{"A":"?"},"tools":{"approval":{"a":"?"}}}}`: "",
		`{"mcp":{"url":"?","file":"list.json"}}`:                                                    "",
		`{"graphql":{"url":"?","files":["a"],"headers":{"A":"?"}}}`:                                 "",
		`{"openapi":{"url":"?","baseUrl":"a"}}`:                                                     "definition.openapi.url",
		`{"actions":{"headers":{"request":"?"}}}`:                                                   "definition.actions.headers.request",
		`{"mcp":{"url":"?"}}`:                                                                       "definition.mcp.url",
		`{"graphql":{"headers":{"A":"?"}}}`:                                                         "definition.graphql.headers.A",
		`{"openapi":{"revision":"?"}}`:                                                              "definition.openapi.revision",
		`{"openapi":{"tools":{"exclude":["?"]}}}`:                                                   "definition.openapi.tools.exclude.0",
		`"?"`: "definition",
	} {
		all, blocking := versions(hcl(t, given))
		testkit.Equal(t, strings.Join(blocking, "."), want)
		testkit.Equal(t, len(all) == 2 && string(all[0]) != string(all[1]), want == "")
	}
}

func TestHeadersGoToTheirHost(t *testing.T) {
	h := headers{}
	h.add("API.example", "X-Key", "any")
	h.add("api.example:8443", "X-Key", "exact")
	h.add("tls.example:443", "X-Key", "tls")
	for location, want := range map[string]string{
		"https://api.example/a": "any", "https://Api.example:8443/a": "exact", "https://api.example:1/a": "any",
		"https://tls.example/a": "tls", "http://tls.example/a": "", "https://api.example.org/a": "", "api.example": "",
	} {
		testkit.Equal(t, h.forSource(location).Get("X-Key"), want)
	}
}

// eachPartUnknown yields a value once for each of its parts, with that part unknown.
func eachPartUnknown(t *testing.T, whole tftypes.Value) iter.Seq2[string, tftypes.Value] {
	return func(yield func(string, tftypes.Value) bool) {
		testkit.Must(t, tftypes.Walk(whole, func(part *tftypes.AttributePath, _ tftypes.Value) (bool, error) {
			changed, err := tftypes.Transform(whole, func(p *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
				if p.Equal(part) {
					return unknown(v.Type()), nil
				}
				return v, nil
			})
			return yield(part.String(), changed), err
		}))
	}
}

func TestAnUnknownPartNeverFailsAValidDefinition(t *testing.T) {
	for _, given := range []string{
		`{"integration":"a","openapi":{"url":"a.yaml","baseUrl":"https://a.example","headers":{"A":"b"},
			"auth":{"secrets":["secret.A"]},"tools":{"include":["a"],"approval":{"a":false,"b":{"because":"Why."}},
			"adjust":{"a":{"description":"Does.","inputs":{"b":{"value":1},"c":{"as":"d"}}}}}}}`,
		`{"integration":"a","connection":{"holder":"requester","oauth2":{"discover":true,"scopes":["a"]}},
			"mcp":{"url":"https://a.example/mcp","auth":{"oauth2":{"connection":true}}}}`,
		`{"integration":"a","connection":{"oauth2":{"authorize":"https://a.example/a","token":"https://a.example/t",
			"clientId":"a","clientSecret":"secret.A"}},
			"graphql":{"url":"https://a.example","files":["a.graphql"],"depth":2,"auth":{"oauth2":{"connection":true}}}}`,
		`{"integration":"a",
			"actions":{"pay":{"request":{"method":"POST","url":"https://a.example/pay","body":{"id":"$inputs.id"}}}},
			"tools":{"pay":{"does":"pay","description":"Pays.","inputs":{"id":{"type":"string","required":true}}}}}`,
	} {
		testkit.Equal(t, fmt.Sprint(checkDefinition(hcl(t, given))), "[]")
		for part, definition := range eachPartUnknown(t, hcl(t, given)) {
			for _, d := range checkDefinition(definition) {
				t.Errorf("with %s unknown: %s", part, d.Detail())
			}
		}
	}
}

func TestAProfileIsCheckedAsFarAsItIsKnown(t *testing.T) {
	for given, want := range map[string]string{
		`{"permissions":{"allow":["?"],"deny":"?"},"mcp_servers":["?",{"name":"?","command":"?"}],"native":null}`: "",
		`{"permissions":{"alow":"?"},"mcp_servers":null,"native":null}`:                                           "permissions.alow",
		`{"permissions":{"allow":["?","fly"]},"mcp_servers":null,"native":null}`:                                  "permissions.allow[1]",
	} {
		_, diags := profileOf(members(hcl(t, given)))
		var paths []string
		for _, d := range diags {
			paths = append(paths, d.(diag.DiagnosticWithPath).Path().String())
		}
		testkit.Equal(t, strings.Join(paths, " "), want)
	}
}
