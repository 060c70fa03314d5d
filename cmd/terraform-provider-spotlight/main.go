// Command terraform-provider-spotlight is the provider that Terraform and OpenTofu start.
package main

import (
	"context"
	"log"
	"runtime/debug"

	"github.com/spotlight-tools/spotlight/internal/provider"
)

// version is set by a release build.
var version = "dev"

func main() {
	debug.SetGCPercent(400) // a plan is short, and nearly all that it allocates is soon garbage
	if err := provider.Serve(context.Background(), version); err != nil {
		log.Fatal(err)
	}
}
