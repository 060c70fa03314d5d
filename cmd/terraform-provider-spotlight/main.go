// Command terraform-provider-spotlight is the provider that Terraform and OpenTofu start.
package main

import (
	"context"
	"log"

	"github.com/spotlight-tools/spotlight/internal/provider"
)

// version is set by a release build.
var version = "dev"

func main() {
	if err := provider.Serve(context.Background(), version); err != nil {
		log.Fatal(err)
	}
}
