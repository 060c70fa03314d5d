// Spotlight turns an API description into tools for agents.
package main

import (
	"os"

	"github.com/spotlight-tools/spotlight/internal/cli"
	_ "github.com/spotlight-tools/spotlight/internal/cli/heap" // suits the heap to a short run
)

// version is set by a release build.
var version string

func main() { os.Exit(cli.Main(version)) }
