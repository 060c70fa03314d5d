package graphql_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const billing = `
	scalar Secret
	type Query { invoice: Invoice  party: Party  key: ApiKey }
	type Customer { id: ID! name: String apiToken: String password: String }
	type Invoice { id: ID! amount: Int customer: Customer seal: Secret }
	type ApiKey { id: ID! value: String }
	type Settings { host: String smtpPassword: String }
	union Party = Customer | Invoice
	type InvoicePayload { invoice: Invoice customer: Customer }
	type CustomerPayload { customer: Customer referrer: Customer }
	type KeyPayload { apiKey: ApiKey customer: Customer }
	type AuthPayload { token: String customer: Customer }
	type AccessToken { value: String }
	type GrantPayload { accessToken: AccessToken customer: Customer }
	type Webhook { id: ID! url: String secret: String }
	type OAuthClient { id: ID! clientSecret: String }
	type Bot { id: ID! token: String }
	type BotPayload { bot: Bot }
	type NotePayload { viewer: Customer }
	type Team { id: ID! name: String accessKey: String }
	type TeamPayload { team: Team customer: Customer }
	input Membership { customerId: ID! teamId: ID! }
	type Coin { symbol: String }
	type Wallet { id: ID! token: Coin tokenBalance: Int tokenSymbol: String tokenHash: String }
	extend type Query { wallet: Wallet }
	type Mutation { createKey: ApiKey  markPaid: InvoicePayload }`

func TestAMutationShowsOnlyTheCredentialsOfWhatItMakes(t *testing.T) {
	credentials := strings.Fields("apiToken password value token smtpPassword seal secret clientSecret accessKey")
	for field, want := range map[string]string{
		"pay: InvoicePayload":             "",
		"createInvoice: InvoicePayload":   "seal",
		"updateCustomer: Customer":        "",
		"updateCustomer: CustomerPayload": "",
		"addTagToCustomer: Customer":      "",
		"createCustomerNote: Customer":    "",
		"updateSettings: Settings":        "",
		"deleteApiKey: KeyPayload":        "",
		"verifyEmail: Customer":           "",
		"createCustomer: Customer":        "apiToken password",
		"customerCreate: CustomerPayload": "apiToken password",
		"createCustomer: Party":           "apiToken password",
		"apiKeyRotate: KeyPayload":        "value",
		"rotateApiToken: Customer":        "apiToken",
		"activateCustomer: GrantPayload":  "value",
		"activateCustomer: Customer":      "",

		"createOAuthApp: OAuthClient":                      "clientSecret",
		"registerApp(teamId: ID): OAuthClient":             "clientSecret",
		"createWebhookEndpoint(url: String): Webhook":      "secret",
		"addWebhookEndpoint(url: String): Webhook":         "secret",
		"addWebhookToTeam(team: ID): Webhook":              "secret",
		"createWebhook(id: ID): Webhook":                   "secret",
		"rotateWebhook(id: ID): Webhook":                   "secret",
		"createBotUser: BotPayload":                        "token",
		"addCustomer(teamId: ID, email: String): Customer": "apiToken password",
		"resetApiToken(customerId: ID): Customer":          "apiToken",

		"createNote(customerId: ID): Customer":                       "",
		"createNote: NotePayload":                                    "",
		"addCustomerToTeam(customerId: ID, teamId: ID): TeamPayload": "",
		"addCustomerToTeam(input: Membership): TeamPayload":          "",
		"addCustomerToTeam(email: String): TeamPayload":              "",
		"addCustomerToTeam(c: ID): TeamPayload":                      "",
		"addTeamCustomer(customerId: ID): TeamPayload":               "",
		"enableWebhook(id: ID): Webhook":                             "",
		"refreshCustomer: Customer":                                  "",
		"renewTeam(id: ID): TeamPayload":                             "",
		"upsertCustomer(id: ID): Customer":                           "",
		"makeCustomerAdmin(id: ID): Customer":                        "",
		"addSshKey(key: String): Team":                               "",

		"signIn: AuthPayload":     "token",
		"issueToken: AuthPayload": "token",
	} {
		set := generate(t, graphql.Settings{Document: billing + " extend type Mutation { " + field + " }"})
		name, _, _ := strings.Cut(field, ":")
		name, _, _ = strings.Cut(name, "(")
		var shown []string
		for word := range strings.FieldsSeq(set.Select([]string{name}, nil).Tools[0].GraphQL.Document) {
			if slices.Contains(credentials, word) {
				shown = append(shown, word)
			}
		}
		testkit.Equal(t, field+" "+strings.Join(shown, " "), field+" "+want)
	}
}

func TestASelectionThatNamesACredentialWaits(t *testing.T) {
	free := map[string]approvaldefaults.Override{"create-key": {Free: true}, "mark-paid": {Free: true}}
	set := generate(t, graphql.Settings{Document: billing, URL: "https://acme.example", Tools: toolspec.Rules{Approval: free}})
	for _, c := range [][3]string{
		{"invoice", "", ""},
		{"invoice", "amount customer { apiToken: name }", ""},
		{"invoice", "customer { name: apiToken }", "Customer.apiToken"},
		{"invoice", "seal", "Invoice.seal"},
		{"party", "__typename ... on Customer { ... { password } }", "Customer.password"},
		{"key", "value", "ApiKey.value"},
		{"mark-paid", "customer { apiToken }", "Customer.apiToken"},
		{"create-key", "value", ""},
		{"wallet", "tokenBalance tokenSymbol token { symbol }", ""},
		{"wallet", "tokenHash", "Wallet.tokenHash"},
	} {
		call, err := integration.Prepare(set, c[0], fmt.Appendf(nil, `{"select":%q}`, c[1]))
		testkit.Must(t, err)
		want := ""
		if c[2] != "" {
			want = "It asks Acme for " + c[2] + ", which may be a credential."
		}
		testkit.Equal(t, call.Because, want)
	}
}

func TestAPinnedSelectionThatNamesACredentialWaits(t *testing.T) {
	pin := toolspec.Adjustment{Inputs: map[string]toolspec.InputAdjustment{"select": {Value: json.RawMessage(`"value"`)}}}
	rules := toolspec.Rules{Adjust: map[string]toolspec.Adjustment{"key": pin}}
	set := generate(t, graphql.Settings{Document: billing, URL: "https://acme.example", Tools: rules})
	call, err := integration.Prepare(set, "key", nil)
	testkit.Must(t, err)
	testkit.Holds(t, call.Because, "ApiKey.value")
}
