package integration_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func ExampleGenerate() {
	def, err := integration.Parse([]byte(`
integration: petstore
name: Petstore
openapi:
  url: petstore.yaml
  tools: {include: ["*-pet", list-pets]}
`))
	if err != nil {
		log.Fatal(err)
	}
	set, err := integration.Generate(context.Background(), def, integration.Options{Files: fixtures.FS})
	if err != nil {
		log.Fatal(err)
	}
	for _, tool := range set.Tools {
		if tool.Approval != nil {
			fmt.Println(tool.ID, "waits:", tool.Approval.Because)
		} else {
			fmt.Println(tool.ID, "runs")
		}
	}
	// Output:
	// petstore.add-pet waits: It changes data in Petstore.
	// petstore.delete-pet waits: It changes data in Petstore.
	// petstore.list-pets runs
	// petstore.update-pet waits: It changes data in Petstore.
}

func ExampleParse() {
	_, err := integration.Parse([]byte("integration: Acme\nopenapi:\n  url: api.yaml\n  tools: {aproval: {}}\n"))
	var refused *integration.DefinitionError
	if errors.As(err, &refused) {
		for _, p := range refused.Problems {
			fmt.Println(p.Line, p.Path, p.Message)
		}
	}
	// Output:
	// 1 [integration] must be at most 64 lowercase letters and digits, not "Acme"
	// 4 [openapi tools aproval] unknown key; did you mean "approval"?
}

func ExampleOpen() {
	ctx, opts := context.Background(), integration.Options{Files: fixtures.FS}
	src, err := integration.Open(ctx, "payments.json", "", opts)
	if err != nil {
		log.Fatal(err)
	}
	set, err := src.Generate(ctx, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range set.Warnings {
		fmt.Println(w.Code, w.Tool, w.At)
	}
	// Output:
	// takes-intent create-order #/paths/~1orders/post
	// takes-intent refund-order #/paths/~1orders~1{intent}~1refund/post
}

func ExamplePrepare() {
	ctx, opts := context.Background(), integration.Options{Files: fixtures.FS}
	src, err := integration.Open(ctx, "petstore.spotlight.yaml", "", opts)
	if err != nil {
		log.Fatal(err)
	}
	set, err := src.Generate(ctx, opts)
	if err != nil {
		log.Fatal(err)
	}
	call, err := integration.Prepare(set, "delete-pet", []byte(`{"petId": 7}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(call.Request.Method, call.Request.URL)
	fmt.Println(call.Because)
	_, err = integration.Send(ctx, set, call, opts)
	fmt.Println(err)
	// Output:
	// DELETE https://eu.petstore.example/v3/pets/7
	// It deletes a pet for good.
	// the call waits for a person's approval
}

func ExampleSend() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Method, " ", r.URL.Path, " with ", r.Header.Get("X-Api-Key"))
	}))
	defer api.Close()
	description, _ := fixtures.FS.ReadFile("petstore.yaml")
	def := &integration.Definition{Integration: "petstore", OpenAPI: &openapi.Settings{
		Document: string(description),
		BaseURL:  api.URL,
		Auth:     &toolspec.Auth{Secrets: []string{"secret.PETSTORE_KEY"}},
		Tools:    toolspec.Rules{Include: []string{"*-pet"}},
	}}
	ctx, opts := context.Background(), integration.Options{
		AllowHosts: []string{"127.0.0.1"},
		Secret: func(context.Context, string) (integration.Secret, error) {
			return integration.Secret{Value: "pk_8f14e45f", Bindings: []integration.Binding{{Host: "127.0.0.1", Header: "X-Api-Key"}}}, nil
		},
	}
	set, _ := integration.Generate(ctx, def, opts)
	call, _ := integration.Prepare(set, "delete-pet", []byte(`{"petId": 7}`))

	opts.Approved = call.Digest // once a person has seen call.Request, and agreed
	answer, _ := integration.Send(ctx, set, call, opts)
	fmt.Println(string(answer.Body))
	// Output: DELETE /pets/7 with [secret]
}
