package harness_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/harness"
)

func Example() {
	profile, err := harness.Parse([]byte(`permissions: {ask: ["execute(git push *)"], deny: ["read(.env)"]}`))
	if err != nil {
		log.Fatal(err)
	}
	decision := profile.Decide(harness.Execute, "npm test && git push", harness.Place{Dir: "/repo"})
	rendering, err := profile.Render(harness.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decision.Reason())
	for _, path := range slices.Sorted(maps.Keys(rendering.Files)) {
		fmt.Println(path)
	}
	// Output:
	// The profile asks before execute(git push *).
	// claude/mcp.json
	// claude/settings.json
	// codex/config.toml
	// codex/rules/spotlight.rules
	// cursor/cli-config.json
	// cursor/mcp.json
}
