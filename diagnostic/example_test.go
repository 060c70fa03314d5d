package diagnostic_test

import (
	"fmt"

	"github.com/spotlight-tools/spotlight/diagnostic"
)

func ExampleDiagnostic_String() {
	problem := diagnostic.Diagnostic{Code: diagnostic.Missing, Message: "is required"}
	fmt.Println(problem)

	problem.Path = []string{"tools", "a.b", "does"}
	fmt.Println(problem)

	problem.File = "acme.yaml"
	problem.Line = 7
	fmt.Println(problem)
	// Output:
	// is required
	// tools."a.b".does: is required
	// acme.yaml:7: tools."a.b".does: is required
}

func ExampleList() {
	fmt.Println(diagnostic.List("definition", []diagnostic.Diagnostic{
		{Code: diagnostic.Missing, Path: []string{"integration"}, Message: "is required"},
		{Code: diagnostic.UnknownKey, Path: []string{"tool"}, Message: "unknown key"},
	}))
	// Output:
	// the definition has 2 problems:
	//   integration: is required
	//   tool: unknown key
}
