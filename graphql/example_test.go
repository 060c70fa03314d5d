package graphql_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/integration"
)

func ExampleRequestBody() {
	set, err := integration.Generate(context.Background(), &integration.Definition{
		Integration: "acme",
		GraphQL:     &graphql.Settings{Document: "type Query { user(id: ID!): User } type User { name: String avatar(size: Int!): String }"},
	}, integration.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, inputs := range []string{`{"id": 7}`, `{"id": 7, "select": "avatar(size: 32)"}`} {
		body, err := graphql.RequestBody(set.Tool("user").GraphQL, set.Types, []byte(inputs))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(body))
	}
	// Output:
	// {"query":"query User($id: ID!) { user(id: $id) { name } }","variables":{"id":7}}
	// {"query":"query User ($id: ID!) { user(id: $id) { avatar(size: 32) } }","variables":{"id":7}}
}
