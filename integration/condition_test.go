package integration_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// payments has a tool whose input v takes anything, and others that are written in the request's other parts.
const payments = `
servers: [{url: "https://pay.example"}]
paths:
  /pay:
    post:
      operationId: pay
      parameters:
        - {name: limit, in: query, schema: {type: number}}
        - {name: filter, in: query, schema: {type: object}}
        - {name: to, in: query, explode: false, schema: {type: array, items: {type: string}}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                v: {}
                amount: {type: integer, default: 1}
                code: {type: string}
                card: {type: object, properties: {brand: {type: string}}}
  /jobs/{name}:
    post: {operationId: startJob, parameters: [{name: name, in: path, required: true, schema: {type: string}}]}
  /jobs/purge: {post: {operationId: purge}}`

func paymentsUnless(t *testing.T, unless string) *toolspec.Set {
	t.Helper()
	return Generate(t, payments, "tools: {approval: {pay: {unless: "+unless+"}}}")
}

func runsUnasked(t *testing.T, set *toolspec.Set, tool, inputs string) bool {
	t.Helper()
	call, err := integration.Prepare(set, tool, []byte(inputs))
	Must(t, err)
	return call.Because == ""
}

func TestAConditionsKeywordsAreStrict(t *testing.T) {
	for _, c := range []struct{ schema, words, runs, waits string }{
		{
			schema: `{maximum: 5000}`, words: `v is at most 5000`, runs: `5000; 5000.0; 0.1; -1`,
			waits: `5001; "1"; null; [1]; {}; true; 5000.0000000000000001; 9000e-3; -18446744073709451616`,
		},
		{
			schema: `{type: integer, exclusiveMinimum: 0}`, words: `v is a whole number and v is above 0`,
			runs: `1`, waits: `0; 1.5; 1e-400`,
		},
		{schema: `{exclusiveMaximum: 10}`, words: `v is below 10`, runs: `9.5`, waits: `9.99999999999999999999`},
		{
			schema: `{enum: [usd, 9007199254740993]}`, words: `v is one of ["usd", 9007199254740993]`,
			runs: `"usd"; "\u0075sd"; 9007199254740993`, waits: `"USD"; ["usd"]; 9007199254740992; null`,
		},
		{schema: `{const: null}`, words: `v is null`, runs: `null`, waits: `"null"`},
		{
			schema: `{pattern: "^docs/"}`, words: `v matches /^docs//`,
			runs:  `"docs/a..b"; "docs/100%"; "docs/./a"`,
			waits: `"docs/../a"; "docs/%2E%2e%2fa"; "docs/..;/a"; "docs/.\t./a"; "docs/..?a"; "docs/..\\a"; 1; "a\ndocs/"`,
		},
		{
			schema: `{not: {const: prod}}`, words: `v is not "prod"`, runs: `"test"; "production"`,
			waits: `"prod"; "PROD"; "prod "; "\u200bprod"; "pr\u200bod"; "prod\u0000x"; ""; null; 1; ["prod"]`,
		},
		{schema: `{not: {pattern: "[^a-z]"}}`, words: `v does not match /[^a-z]/`, runs: `"a"`, waits: `"A"; "a1"`},
		{schema: `{not: {const: true}}`, words: `v is not true`, runs: `false`, waits: `true; "true"; 1; null`},
		{
			schema: `{items: {maximum: 5}}`, words: `each v[] is at most 5`,
			runs: `[1, 5]`, waits: `[]; [1, 6]; [1, "1"]; 1`,
		},
		{
			schema: `{minItems: 0, maxItems: 1}`, words: `v has 0 or more items and v has 1 or fewer items`,
			runs: `[]`, waits: `"a"`,
		},
		{schema: `{contains: {const: a}}`, words: `some v[] is "a"`, runs: `["b", "a"]`, waits: `[]; "a"`},
		{
			schema: `{properties: {sum: {maximum: 5}}, required: [id]}`, words: `v.id is given and v.sum is at most 5`,
			runs:  `{"sum": 5, "id": 1}; {"sum": 5, "id": 1, "note": 9}`,
			waits: `{"id": 1}; {"sum": 5}; {"sum": 5, "id": null}; {"sum": 5, "id": 1, "Sum": 9}; {"sum": 5, "id": 1, "sum[]": 9}; 1`,
		},
		{
			schema: `{properties: {a: {type: string}}, additionalProperties: false}`, words: `v.a is text and v has nothing else`,
			runs: `{"a": ""}`, waits: `{"a": "", "b": 1}; {}`,
		},
		{
			schema: `{anyOf: [{minimum: 1, maximum: 5}, {const: few}]}`,
			words:  `((v is at least 1 and v is at most 5) or v is "few")`, runs: `1; "few"`, waits: `6; "many"; null`,
		},
	} {
		set := paymentsUnless(t, "{v: "+c.schema+"}")
		Equal(t, Tool(t, set, "pay").Approval.Condition(), c.words)
		for want, values := range map[bool]string{true: c.runs, false: c.waits} {
			for value := range strings.SplitSeq(values, "; ") {
				if got := runsUnasked(t, set, "pay", `{"v":`+value+`}`); got != want {
					t.Errorf("%s with %s: runs unasked is %t", c.schema, value, got)
				}
			}
		}
		Equal(t, runsUnasked(t, set, "pay", `{}`), false)
	}
}

func TestAConditionJudgesWhatTheServerGets(t *testing.T) {
	for _, c := range []struct {
		unless, inputs string
		runs           bool
	}{
		{unless: `{amount: {maximum: 5}}`, inputs: `{}`},                            // The default would fit.
		{unless: `{amount: {maximum: 5}}`, inputs: `{"amount": 50e-1}`, runs: true}, // It is sent as 5.
		{unless: `{amount: {maximum: 5}, code: {const: a}}`, inputs: `{"amount": 5}`},
		{unless: `{amount: {maximum: 5}}`, inputs: `{"amount": 5, "filter": {"colour": "red"}}`, runs: true},
		{unless: `{amount: {maximum: 5}}`, inputs: `{"amount": 5, "filter": {"amount": 5}}`, runs: true},
		{unless: `{amount: {maximum: 5}}`, inputs: `{"amount": 5, "filter": {"amount": 9}}`},
		{unless: `{amount: {maximum: 5}}`, inputs: `{"amount": 5, "v": {"amount": 9}}`, runs: true},
		{unless: `{limit: {maximum: 5}}`, inputs: `{"limit": 5, "filter": {"LIMIT[]": 9}}`},
		{unless: `{limit: {maximum: 5}}`, inputs: `{"limit": 5, "filter": {"_method": "DELETE"}}`},
		{unless: `{filter: {properties: {limit: {maximum: 5}}}}`, inputs: `{"limit": 9, "filter": {"limit": 5}}`},
		{unless: `{to: {maxItems: 1}}`, inputs: `{"to": ["a"]}`, runs: true},
		{unless: `{to: {maxItems: 1}}`, inputs: `{"to": ["a,b"]}`},
	} {
		if got := runsUnasked(t, paymentsUnless(t, c.unless), "pay", c.inputs); got != c.runs {
			t.Errorf("%s with %s: runs unasked is %t", c.unless, c.inputs, got)
		}
	}
	_, err := integration.Prepare(paymentsUnless(t, `{amount: {maximum: 5}}`), "pay", []byte(`{"amount": 9, "amount": 1}`))
	Says(t, err, "duplicate")
}

func TestABadConditionRefusesTheDefinition(t *testing.T) {
	for _, c := range []struct{ approval, want string }{
		{
			approval: `pay: {unless: {amonut: {maximum: 5}}}`,
			want:     `unless.amonut: unknown input; the tool takes limit, filter, to, v, amount, code, card; did you mean "amount"?`,
		},
		{
			approval: `pay: {unless: {card: {properties: {bran: {const: a}}}}}`,
			want:     `unless.card.properties.bran: unknown property; the properties here are brand`,
		},
		{
			approval: `pay: {unless: {amount: {max: 5}}}`,
			want:     `unless.amount.max: unknown keyword; a condition takes type, const, enum, minimum, maximum`,
		},
		{approval: `pay: {unless: {code: {format: email}}}`, want: `unless.code.format: unknown keyword`},
		{approval: `pay: {unless: {}}`, want: `unless: must give a schema for at least one input`},
		{approval: `pay: {because: It pays., unless: }`, want: `unless: must give a schema for at least one input`},
		{
			approval: `pay: {unless: {amount: {}}}`,
			want:     `unless.amount: must be a schema with at least one of the keywords type,`,
		},
		{approval: `pay: {unless: {amount: true}}`, want: `unless.amount: must be a schema`},
		{approval: `pay: {unless: {v: {items: {}}}}`, want: `unless.v.items: must be a schema`},
		{approval: `pay: {unless: {v: {anyOf: [{maximum: 1}, {}]}}}`, want: `unless.v.anyOf.1: must be a schema`},
		{
			approval: `pay: {unless: {v: {properties: {}}}}`,
			want:     `unless.v.properties: must give a schema for at least one property`,
		},
		{approval: `pay: {unless: {v: {enum: []}}}`, want: `unless.v.enum: must not be empty`},
		{
			approval: `pay: {unless: {amount: {maximum: "5"}}}`,
			want:     `unless.amount.maximum: must be a number, not text`,
		},
		{approval: `pay: {unless: {amount: {maximum: .inf}}}`, want: `unless.amount.maximum: must be a`},
		{approval: `pay: {unless: {amount: {maximum: 5, maximum: 9}}}`, want: `unless.amount.maximum: is given twice`},
		{approval: `pay: {unless: {v: {maximum: 5, maxLength: 5}}}`, want: `unless.v: no value can fit`},
		{approval: `pay: {unless: {v: {pattern: "("}}}`, want: `unless.v.pattern: error parsing regexp`},
		{
			approval: `pay: {unless: {v: {not: {properties: {a: {const: 1}}}}}}`,
			want:     `unless.v.not: takes one of const, enum and pattern`,
		},
		{approval: `pay: {unless: {v: {not: {enum: ["5", 6]}}}}`, want: `with values of one type`},
		{approval: `"pa*": {unless: {amount: {maximum: 5}}}`, want: `unless takes no pattern`},
		{
			approval: `pay: {unless: {code: {const: a}}}}, adjust: {pay: {inputs: {code: {value: a}}}`,
			want:     `unless.code: is pinned`,
		},
	} {
		_, err := Try(t, payments, "tools: {approval: {"+c.approval+"}}")
		Says(t, err, c.want)
	}
}

func TestAConditionThatFreesNothingIsWarnedOf(t *testing.T) {
	set := paymentsUnless(t, `{code: {const: 2024}}`)
	Equal(t, Codes(set), "unmet-condition")
	Holds(t, set.Warnings[0].Message, "the condition on code asks for a number, but the input takes text")

	set = Generate(t, payments, `tools: {approval: {pay: {unless: {amount: {maximum: 5}}}, "method:POST": true}}`)
	Equal(t, Codes(set), "unmet-condition")
	Equal(t, runsUnasked(t, set, "pay", `{"amount": 1}`), false)

	set = Generate(t, `paths: {/a: {post: {operationId: pay_1, parameters: [{name: n, in: query}]}}, /b: {post: {operationId: pay}}}`,
		`tools: {approval: {pay-1: {unless: {n: {const: 1}}}}}`)
	Equal(t, Codes(set), "ambiguous-override")
	Equal(t, Tool(t, set, "pay-1").Approval.Conditional(), false)
}

func TestAConditionCannotReachAnotherRoute(t *testing.T) {
	set := Generate(t, payments, `tools: {approval: {start-job: {unless: {name: {maxLength: 9}}}}}`)
	Equal(t, runsUnasked(t, set, "start-job", `{"name": "build"}`), true)
	_, err := integration.Prepare(set, "start-job", []byte(`{"name": "purge"}`))
	Says(t, err, "would send the request of purge")
}

func TestAConditionOnAHandWrittenTool(t *testing.T) {
	set := fromDefinition(t, `
actions: {pay: {request: {method: POST, url: "https://acme.example/pay", body: {sum: "${{ inputs.sum }}"}}}}
tools:
  pay: {does: pay, description: Pays., inputs: {sum: {type: integer}}, approval: {unless: {sum: {maximum: 5}}}}`)
	Equal(t, runsUnasked(t, set, "pay", `{"sum": 5}`), true)
	Equal(t, runsUnasked(t, set, "pay", `{"sum": 6}`), false)
}

func TestASelectedCredentialWaitsThoughTheConditionIsMet(t *testing.T) {
	set := fromDefinition(t, `
graphql:
  url: https://acme.example/graphql
  document: "type Query { a: Int } type Mutation { pay(sum: Int): Bill } type Bill { id: ID apiKey: String }"
  tools: {approval: {pay: {unless: {sum: {maximum: 5}}}}}`)
	Equal(t, runsUnasked(t, set, "pay", `{"sum": 5, "select": "id"}`), true)
	Equal(t, runsUnasked(t, set, "pay", `{"sum": 5, "select": "id apiKey"}`), false)
}

// A transportFunc answers requests without a network.
type transportFunc func(*http.Request) int

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) {
	body := io.NopCloser(strings.NewReader("{}"))
	return &http.Response{StatusCode: f(r), Header: http.Header{}, Body: body, Request: r}, nil
}

func TestACallThatMeetsItsConditionIsSentOnce(t *testing.T) {
	const doubted = `
servers: [{url: "https://pay.example"}]
paths: {/pay: {get: {operationId: sendMoney, parameters: [{name: amount, in: query, schema: {type: integer}}]}}}`
	for tool, set := range map[string]*toolspec.Set{
		"pay":        paymentsUnless(t, `{amount: {maximum: 5}}`),
		"send-money": Generate(t, doubted, `tools: {approval: {send-money: {unless: {amount: {maximum: 5}}}}}`),
	} {
		sent := 0
		opts := integration.Options{Transport: transportFunc(func(*http.Request) int {
			sent++
			return http.StatusBadGateway
		})}
		call, err := integration.Prepare(set, tool, []byte(`{"amount": 5}`))
		Must(t, err)
		_, err = integration.Send(t.Context(), set, call, opts)
		Equal(t, errors.Is(err, integration.ErrUnknown), true)
		Equal(t, sent, 1)
		Equal(t, Codes(set), "")
	}
}

func TestSendJudgesAStoredCallAgain(t *testing.T) {
	opts := integration.Options{Transport: transportFunc(func(*http.Request) int { return http.StatusOK })}
	call, err := integration.Prepare(paymentsUnless(t, `{amount: {maximum: 9}}`), "pay", []byte(`{"amount": 9}`))
	Must(t, err)
	_, err = integration.Send(t.Context(), paymentsUnless(t, `{amount: {maximum: 5}}`), call, opts)
	Equal(t, errors.Is(err, integration.ErrWaits), true)

	// A call that waited before there was a condition keeps its digest, and still needs its approval.
	call, err = integration.Prepare(Generate(t, payments), "pay", []byte(`{"amount": 5}`))
	Must(t, err)
	set := paymentsUnless(t, `{amount: {maximum: 5}}`)
	_, err = integration.Send(t.Context(), set, call, opts)
	Equal(t, errors.Is(err, integration.ErrWaits), true)
	opts.Approved = call.Digest
	_, err = integration.Send(t.Context(), set, call, opts)
	Must(t, err)
}

func TestAConditionIsSavedWithItsSet(t *testing.T) {
	var saved bytes.Buffer
	Must(t, paymentsUnless(t, `{v: {minimum: 1, maximum: 5}}`).WriteJSON(&saved))
	Holds(t, saved.String(), `"unless":{"v":{"maximum":5,"minimum":1}}`)
	set, err := toolspec.ParseSet(saved.Bytes())
	Must(t, err)
	Equal(t, runsUnasked(t, set, "pay", `{"v": 5}`), true)

	fromLaterRelease, err := toolspec.ParseSet(bytes.Replace(saved.Bytes(), []byte(`"minimum"`), []byte(`"perDay"`), 1))
	Must(t, err)
	Equal(t, runsUnasked(t, fromLaterRelease, "pay", `{"v": 5}`), false)
}

func TestDiffCallsAConditionSensitive(t *testing.T) {
	always := Generate(t, payments)
	small := paymentsUnless(t, `{amount: {minimum: 1, maximum: 5}}`)
	wider := Generate(t, strings.Replace(payments, "v: {}", "v: {}\n                all: {type: boolean}", 1),
		`tools: {approval: {pay: {unless: {amount: {minimum: 1, maximum: 5}}}}}`)
	for _, c := range []struct {
		before, after *toolspec.Set
		want          string
	}{
		{before: always, after: small, want: "sensitive condition-changed"},
		{before: small, after: paymentsUnless(t, `{amount: {maximum: 5}}`), want: "sensitive condition-changed"},
		{before: small, after: paymentsUnless(t, `{amount: {maximum: 5, minimum: 1}}`)},
		{before: small, after: always, want: "minor condition-changed"},
		{before: always.Select(nil, []string{"pay"}), after: small, want: "sensitive added"},
		{before: small, after: wider, want: "sensitive input-added"},
	} {
		changes, err := toolspec.Diff(c.before, c.after)
		Must(t, err)
		var got []string
		for _, change := range changes {
			got = append(got, string(change.Impact)+" "+string(change.Kind))
		}
		Equal(t, strings.Join(got, ", "), c.want)
	}
}
