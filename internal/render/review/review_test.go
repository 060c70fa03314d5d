package review_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func pageOf(t *testing.T, kind string, tools ...toolspec.Tool) string {
	t.Helper()
	set := toolspec.NewSet("shop", "Shop")
	set.Described = &toolspec.Described{Kind: kind}
	set.Tools = tools
	var page strings.Builder
	testkit.Must(t, review.Write(&page, set))
	return page.String()
}

func TestThePageCountsWhatRunsAndWhatWaits(t *testing.T) {
	t.Parallel()
	schema := []byte("{}")
	page := pageOf(t, "graphql",
		toolspec.Tool{Name: "read", InputSchema: schema, ReadOnly: true},
		toolspec.Tool{Name: "freed", InputSchema: schema},
		toolspec.Tool{Name: "held", InputSchema: schema, Approval: &toolspec.Approval{Because: "It <b>costs</b>."}},
	)
	testkit.Holds(t, page, "· GraphQL", `id="runs">2<`, `id="waits">1<`, "1 tool may change data without asking",
		"Waits for a person: It &lt;b&gt;costs&lt;/b&gt;.")
	testkit.Holds(t, pageOf(t, "grpc"), "· grpc")
}

func TestThePageNamesCredentialsAndShowsNone(t *testing.T) {
	t.Parallel()
	page := pageOf(t, "openapi", toolspec.Tool{
		Name:        "get",
		InputSchema: []byte("{}"),
		Auth:        &toolspec.Auth{Secrets: []string{"secret.KEY"}, OAuth2: &toolspec.AuthOAuth2{Connection: true}},
		Pinned:      map[string]json.RawMessage{"key": []byte(`"s3cr3t"`), "size": []byte("20")},
		HTTP: &toolspec.HTTP{
			Method:  "GET",
			Path:    "/items",
			BaseURL: "https://me:s3cr3t@shop.example/v1?key=s3cr3t",
			Inputs:  map[string]toolspec.Place{"key": {In: toolspec.InHeader}, "size": {In: toolspec.InQuery}},
		},
	})
	testkit.Holds(t, page, "secret.KEY, the connected account", "key, size = 20", "https://shop.example/v1<")
	testkit.Equal(t, strings.Contains(page, "s3cr3t"), false)
}

func TestThePageSaysThatAGrantHasNoAccount(t *testing.T) {
	t.Parallel()
	set := toolspec.NewSet("shop", "Shop")
	set.TLS = &toolspec.TLS{Key: "secret.KEY"}
	set.Connection = &toolspec.Connection{OAuth2: &toolspec.OAuth2{Grant: "client_credentials", ClientSecret: "secret.CLIENT"}}
	auth := &toolspec.Auth{OAuth2: &toolspec.AuthOAuth2{Connection: true}}
	set.Tools = []toolspec.Tool{{Name: "get", InputSchema: []byte("{}"), Auth: auth}}
	var page strings.Builder
	testkit.Must(t, review.Write(&page, set))
	testkit.Holds(t, page.String(), "a token fetched with secret.CLIENT, the client certificate of secret.KEY")
}
