package integration

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/condition"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// checkCondition checks as much of an override's unless as can be checked without its tool.
func (c *checker) checkCondition(path []string, o approvaldefaults.Override) {
	if o.Unless == nil {
		return
	}
	if o.Free {
		c.Add(diagnostic.Conflict, path, "cannot both free the tool and give a condition")
	}
	unless, problems := condition.Parse(o.Unless)
	for _, p := range problems {
		c.Add(p.Code, under(under(path, "unless"), p.Path...), "%s", p.Message)
	}
	if problems != nil {
		return
	}
	if _, err := toolspec.NewChecker(unless.Schema()); err != nil {
		c.Add(diagnostic.Invalid, under(path, "unless"), "%v", err)
	}
}

// addConditions gives each finished tool the condition that the definition has for it.
// The problems are the inputs that a condition names and its tool lacks.
func (g *generator) addConditions() []Problem {
	var problems []Problem
	for _, entry := range g.conditions {
		tool := g.set.Tool(g.candidates[entry.operation].Final)
		if tool == nil || tool.Does != "" { // It was left out, passed over or replaced.
			continue
		}
		path := []string{string(g.block.kind), "tools", "approval", entry.key, "unless"}
		problems = append(problems, g.compareCondition(tool, g.block.rules.Approval[entry.key].Unless, path)...)
		tool.Approval.Unless = sortedJSON(approvaldefaults.Unless(g.overrides[entry.operation]...))
		if !tool.Approval.Conditional() {
			message := fmt.Sprintf("approval: %q frees no call, because another entry makes the tool wait", entry.key)
			g.warnOfKey("approval", entry.key,
				toolspec.Warning{Code: toolspec.UnmetCondition, Tool: tool.Name, Message: message})
		}
	}
	for name, written := range g.def.Tools {
		if written.Approval == nil || written.Approval.Unless == nil {
			continue
		}
		tool := g.set.Tool(name)
		path := []string{"tools", name, "approval", "unless"}
		problems = append(problems, g.compareCondition(tool, written.Approval.Unless, path)...)
		tool.Approval.Unless = sortedJSON(written.Approval.Unless)
	}
	return problems
}

// A conditionEntry is a key of tools.approval that has an unless, with the one operation that it names.
type conditionEntry struct {
	key       string
	operation int
}

// compareCondition returns the problems of a condition beside its tool, and warns if no call can meet it.
func (g *generator) compareCondition(tool *toolspec.Tool, written []byte, path []string) []Problem {
	unless, _ := condition.Parse(written)                   // Check has passed it.
	root, _ := toolschema.Parse("schema", tool.InputSchema) // It has just been written.
	findings := unless.Compare(root)
	for _, f := range findings.Unmeetable {
		at := g.def.written
		for _, key := range under(path, f.Path...) {
			at = childOf(at, key)
		}
		message := fmt.Sprintf("approval: the condition on %s %s, so it is never met", diagnostic.JoinPath(f.Path), f.Message)
		warning := toolspec.Warning{Code: toolspec.UnmetCondition, Tool: tool.Name, Message: message}
		g.set.Warnings = append(g.set.Warnings, atDefinitionNode(warning, at))
	}
	var problems []Problem
	for _, p := range findings.Unknown {
		if _, pinned := tool.Pinned[p.Path[0]]; pinned || tool.SecretInputs[p.Path[0]] != "" {
			p.Message = "is pinned by the definition, so no call gives it"
		}
		p.Path = slices.Concat(path, p.Path)
		problems = append(problems, g.def.placed(p))
	}
	return problems
}

// sortedJSON returns checked JSON with its keys in order, so that their order in a definition changes no set.
func sortedJSON(written []byte) []byte {
	value, err := document.ParseValue("unless", written)
	if err != nil {
		return nil // There is none.
	}
	var sorted bytes.Buffer
	_ = value.WriteSorted(&sorted) // A buffer takes every write.
	return sorted.Bytes()
}
