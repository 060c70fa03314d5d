package integration_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/spotlight-tools/spotlight/integration"
)

func ExampleSend_pages() {
	pages := map[string]string{
		"":  `{"issues": [{"number": 3, "body": "Long."}], "next_cursor": "b"}`,
		"b": `{"issues": [{"number": 2, "body": "Longer."}], "next_cursor": "c"}`,
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, pages[r.URL.Query().Get("cursor")])
	}))
	defer api.Close()
	def, err := integration.Parse([]byte(`
integration: acme
actions:
  list: {request: {method: GET, url: "` + api.URL + `/issues", query: {cursor: "${{ inputs.cursor }}"}}}
tools:
  list-issues: {does: list, description: Lists the issues., inputs: {cursor: {type: string}}}`))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	opts := integration.Options{TrustHosts: []string{"127.0.0.1"}}
	set, err := integration.Generate(ctx, def, opts)
	if err != nil {
		log.Fatal(err)
	}
	call, err := integration.Prepare(set, "list-issues", nil)
	if err != nil {
		log.Fatal(err)
	}

	call.Fields = []string{"number"}
	call.Pages = 2
	answer, err := integration.Send(ctx, set, call, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(answer.Body)) // the records of both pages
	fmt.Println(string(answer.Next)) // the inputs for the third
	// Output:
	// {"issues":[{"number":3},{"number":2}]}
	// {"cursor":"c"}
}
