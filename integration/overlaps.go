package integration

import (
	"net/http"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// absentOperations returns the operations that were left out, replaced or passed over. It skips
// those whose method no tool that runs without asking has, since no such tool can spell them.
func (g *generator) absentOperations() []toolspec.Operation {
	offered := make(map[string]bool, len(g.set.Tools))
	freeMethods := map[string]bool{}
	for i := range g.set.Tools {
		tool := &g.set.Tools[i]
		offered[tool.Name] = tool.Does == ""
		if tool.Approval == nil {
			method, _ := tool.Route()
			freeMethods[method] = true
		}
	}
	// A server answers a HEAD with its GET.
	freeMethods[http.MethodGet] = freeMethods[http.MethodGet] || freeMethods[http.MethodHead]

	var absent []toolspec.Operation
	for i := range g.operations {
		op := &g.operations[i]
		name := g.candidates[i].Final
		if op.Path != "" && freeMethods[op.Method] && !offered[name] {
			absent = append(absent, toolspec.Operation{Name: name, Method: op.Method, BaseURL: op.BaseURL, Path: op.Path})
		}
	}
	return absent
}
