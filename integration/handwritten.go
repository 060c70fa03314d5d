package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Tool is a hand-written tool.
type Tool struct {
	// Does names the action that a call runs. If actions has none of that name, the embedding program supplies it.
	Does string `json:"does"`
	// Description tells the model what the tool is for.
	Description string `json:"description"`
	// Inputs holds the tool's inputs, by name.
	Inputs map[string]Input `json:"inputs,omitempty"`
	// Approval makes the tool wait. Without it, the tool waits only if it replaces a generated one that does.
	Approval *approvaldefaults.Override `json:"approval,omitzero"`
	// Fields chooses the fields of a JSON answer for a caller that chooses none. A minus sign leaves one out.
	Fields []string `json:"fields,omitempty"`
	// Hide names fields that are removed from every answer, at any depth, so that no caller gets them.
	Hide []string `json:"hide,omitempty"`
}

// Input is one input of a hand-written tool.
type Input struct {
	// Type is string, integer, number, boolean, object, array or file.
	Type string `json:"type,omitempty"`
	// Schema is the input's JSON Schema, in place of type.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Required says that every call must give the input.
	Required bool `json:"required,omitzero"`
	// Description tells the model what to give.
	Description string `json:"description,omitempty"`
	// Sensitive keeps the input's value out of the journal, hooks and logs.
	Sensitive bool `json:"sensitive,omitzero"`
}

// schema converts the input's schema as any source's is. With files, a binary string is a file.
func (in Input) schema(files bool, meter *schema.Meter) (*schema.Schema, error) {
	text := cmp.Or(string(in.Schema), "{}")
	if in.Type == fileType {
		text = `{"type":"string","format":"binary"}`
	} else if in.Type != "" {
		text = `{"type":"` + in.Type + `"}`
	}
	s, err := readSchema(text, files, meter)
	if err != nil {
		return nil, err
	}
	return s.Described(strings.TrimSpace(in.Description)), nil
}

// readSchema converts a JSON Schema that a definition holds. With files, a binary string is a file.
func readSchema(text string, files bool, meter *schema.Meter) (*schema.Schema, error) {
	doc, err := document.ParseJSON("schema", text)
	if err != nil {
		return nil, err
	}
	refs := &document.Resolver{Root: doc, IDs: true}
	reader := &schema.Reader{Refs: refs, Siblings: true, Files: files, Meter: meter}
	return reader.Read(doc.Root()), nil
}

// replaced reports whether a hand-written tool takes an operation's place. The
// plain name counts, so that a rename cannot bring the operation back.
func (g *generator) replaced(c *naming.Candidate) bool {
	isWritten := func(name string) bool {
		_, written := g.def.Tools[name]
		return written
	}
	return isWritten(c.Final) || slices.ContainsFunc(c.Earlier, isWritten)
}

// addHandWritten adds the definition's own tools to the set. That completes it, so its
// tools are then given their conditions, and the overlaps among them are found.
func (g *generator) addHandWritten() error {
	var problems []Problem
	for name, written := range g.def.Tools {
		tool := g.handWrittenTool(name, written)
		_, takesIntent := written.Inputs[approvaldefaults.Intent]
		if takesIntent && tool.Approval != nil {
			path := []string{"tools", name, "inputs", approvaldefaults.Intent}
			problem := Problem{Code: diagnostic.Conflict, Path: path, Message: intentIsKept}
			problems = append(problems, g.def.placed(problem))
		}
		g.set.Tools = append(g.set.Tools, tool)
	}
	if len(g.def.Tools) > 0 {
		slices.SortFunc(g.set.Tools, func(a, b toolspec.Tool) int { return strings.Compare(a.Name, b.Name) })
	}
	if err := g.size.err(); err != nil {
		return err
	}
	problems = append(problems, g.addConditions()...)
	g.set.FindOverlaps(g.absentOperations()...)
	return refusal(problems)
}

func (g *generator) handWrittenTool(name string, written Tool) toolspec.Tool {
	tool := toolspec.Tool{
		Name:        name,
		ID:          g.set.Integration + "." + name,
		Does:        written.Does,
		Description: schema.Clip(strings.TrimSpace(written.Description), maxDescription),
		Fields:      slices.Clone(written.Fields),
		Hide:        inOrder(written.Hide),
	}
	if because := g.handWrittenReason(name, written); because != "" {
		tool.Approval = &toolspec.Approval{Because: because}
	}
	g.bindAction(&tool)
	tool.Files = g.def.fileInputs(written)
	inputs := g.handWrittenInputs(&tool, written)
	result := schema.Write(inputObject(inputs), schema.DefaultBytes)
	tool.InputSchema = result.JSON
	tool.Cut = result.Cut
	for input, in := range written.Inputs {
		if in.Sensitive {
			tool.Sensitive = append(tool.Sensitive, input)
		}
	}
	listCutPasswords(&tool, inputs, newPasswordFinder())
	return tool
}

// bindAction gives a tool the action that it names, or warns that the definition has none of that name.
func (g *generator) bindAction(tool *toolspec.Tool) {
	bound, defined := g.def.Actions[tool.Does]
	if !defined {
		hint := naming.Suggest(tool.Does, slices.Collect(maps.Keys(g.def.Actions)))
		message := fmt.Sprintf("no action is named %q, so the embedding program must supply it%s", tool.Does, hint)
		warning := toolspec.Warning{Code: toolspec.UnboundAction, Tool: tool.Name, Message: message}
		g.set.Warnings = append(g.set.Warnings, warning)
		return
	}
	bound.Request.Method = strings.ToUpper(bound.Request.Method)
	tool.Auth = bound.Request.Auth
	bound.Request.Auth = nil
	tool.Action = &bound
	tool.ReadOnly = onlyReads(tool)
}

// onlyReads reports whether a tool's action is a read that does not look like a write. One that
// does is a write like any other: it is sent at most once, and its author says whether it waits.
func onlyReads(tool *toolspec.Tool) bool {
	request := &tool.Action.Request
	_, path, _ := action.Origin(request.URL) // Check has passed it.
	read := approvaldefaults.Read{ID: tool.Name, Path: path, Summary: tool.Description}
	return approvaldefaults.MethodReads(request.Method) && !approvaldefaults.LooksLikeAWrite(read)
}

// handWrittenReason returns why a hand-written tool waits: by its own setting, or else as the tool that it replaces.
func (g *generator) handWrittenReason(name string, written Tool) string {
	if written.Approval != nil {
		return approvaldefaults.Decide(g.set.Name, true, *written.Approval)
	}
	var reasons []string
	for _, i := range g.supported(naming.ParsePattern(name)) {
		c := &g.candidates[i]
		if c.Final != name && !slices.Contains(c.Earlier, name) {
			continue
		}
		draft, err := g.operations[i].Build()
		if err != nil {
			draft = &source.Draft{} // The operation is judged without its summary.
		}
		because, _ := g.decide(i, draft)
		reasons = append(reasons, because)
	}
	// The greatest is the reason of one that waits, and does not depend on their order.
	return slices.Max(append(reasons, ""))
}

// inputOrder lists a hand-written tool's inputs as they were written, or else by name.
func (d *Definition) inputOrder(tool string) []string {
	order := d.written.Get("tools").Get(tool).Get("inputs")
	return slices.SortedFunc(maps.Keys(d.Tools[tool].Inputs), func(a, b string) int {
		return cmp.Or(cmp.Compare(order.Get(a).Ordinal(), order.Get(b).Ordinal()), strings.Compare(a, b))
	})
}

func (g *generator) handWrittenInputs(tool *toolspec.Tool, written Tool) []source.Input {
	var inputs []source.Input
	for _, input := range g.def.inputOrder(tool.Name) {
		isFile := slices.Contains(tool.Files, input)
		s, _ := written.Inputs[input].schema(isFile, &g.size.schemas) // Check has passed it.
		inputs = append(inputs, source.Input{Name: input, Schema: s, Required: written.Inputs[input].Required})
	}
	return inputs
}
