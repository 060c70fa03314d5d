package integration

import (
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// absentOperations returns the operations that were left out, replaced or passed over.
func (g *generator) absentOperations() []toolspec.Operation {
	offered := make(map[string]bool, len(g.set.Tools))
	for i := range g.set.Tools {
		offered[g.set.Tools[i].Name] = g.set.Tools[i].Does == ""
	}
	var absent []toolspec.Operation
	for i := range g.operations {
		op := &g.operations[i]
		name := g.candidates[i].Final
		if op.Path != "" && !offered[name] {
			absent = append(absent, toolspec.Operation{
				Name: name, Method: op.Method, BaseURL: op.BaseURL, Path: op.Path,
				Patterns: func() map[string]string { return pathPatterns(op) },
			})
		}
	}
	return absent
}

// pathPatterns returns the patterns of an operation's path parameters. One that cannot be read has none.
func pathPatterns(op *source.Operation) map[string]string {
	if op.Build == nil {
		return nil
	}
	draft, err := op.Build()
	if err != nil {
		return nil
	}
	patterns := map[string]string{}
	for _, in := range draft.Inputs {
		if in.Place.In == toolspec.InPath {
			patterns[in.Place.Name] = in.Schema.Resolved().Pattern()
		}
	}
	return patterns
}
