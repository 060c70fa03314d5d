package integration

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxDescription is the most characters that every model API takes.
const maxDescription = 1024

// build turns one operation into a tool, or passes it over.
func (g *generator) build(o *outcome) {
	op, c := &g.operations[o.index], &g.candidates[o.index]
	type warningKey struct{ code, at, message string }
	var given document.Set[warningKey]
	warn := func(w toolspec.Warning) {
		w.Tool = c.Final
		if w.At == "" {
			w = locationOf(op).Mark(w)
		}
		w = g.outOfInlineDocument(w)
		if w.PassedOver {
			o.tool, o.warnings = nil, nil
		}
		if given.Add(warningKey{code: string(w.Code), at: w.At, message: w.Message}) {
			o.warnings = append(o.warnings, w)
		}
	}
	defer func() {
		// No caller could recover on this goroutine, and one operation must not cost the rest.
		if fault := recover(); fault != nil {
			warn(unreadable(op, fmt.Errorf("a fault in Spotlight: %v", fault)))
		}
	}()
	if op.Unsupported != nil {
		w := *op.Unsupported
		w.PassedOver = true
		warn(w)
		return
	}
	draft, err := op.Build()
	if err != nil {
		warn(unreadable(op, err))
		return
	}

	tool := &toolspec.Tool{
		Name: c.Final, ID: g.set.Integration + "." + c.Final, PlainNames: c.Earlier, ReadOnly: op.Reads,
		Deprecated: draft.Deprecated, Answer: draft.Answer, Auth: g.block.auth,
	}
	for _, tag := range op.Tags {
		tool.Tags = append(tool.Tags, strings.Clone(tag)) // a slice of the source would keep all of it in memory
	}
	because, doubted := g.decide(o.index, draft) // before an adjustment replaces the source's summary
	inputs, places := g.adjuster.apply(o.index, draft, tool)
	if because != "" {
		tool.Approval = &toolspec.Approval{Because: because}
		if i := slices.IndexFunc(inputs, func(in source.Input) bool { return in.Name == approvaldefaults.Intent }); i >= 0 {
			warn(g.takesIntent(o.index, inputs, i, doubted))
			return
		}
	}
	written := schema.Write(inputObject(inputs), cmp.Or(g.block.rules.SchemaBytes, schema.DefaultBytes))
	tool.InputSchema, tool.Cut, tool.Description = written.JSON, written.Cut, describe(op, draft)
	listCutPasswords(tool, inputs, g.adjuster.passwords)
	draft.Bind(tool, places)
	o.tool = tool

	if doubted {
		warn(g.doubtWarning(o.index))
	}
	for _, w := range slices.Concat(draft.Warnings, advice(inputs)) {
		warn(w)
	}
	for _, broken := range written.Broken {
		warn(unresolvedRef(draft, broken))
	}
}

func locationOf(op *source.Operation) source.Location {
	switch {
	case op.Locate != nil:
		return op.Locate()
	case op.At != nil:
		return source.Location{At: op.At()}
	}
	return source.Location{}
}

func unresolvedRef(draft *source.Draft, broken schema.Broken) toolspec.Warning {
	location := source.Location{At: broken.At}
	if draft.Locate != nil && broken.Node.Given() {
		location = draft.Locate(broken.At, broken.Node)
	}
	message := broken.Message + "; that part takes any value"
	return location.Mark(toolspec.Warning{Code: toolspec.UnresolvedRef, Message: message})
}

// newPasswordFinder returns a finder of the passwords that their names do not give away.
func newPasswordFinder() *schema.Passwords {
	return &schema.Passwords{Skip: approvaldefaults.NamesCredential}
}

// listCutPasswords completes tool.Sensitive. A cut may have taken "format: password"
// out of the schema, and then nothing else says that the input is private.
func listCutPasswords(tool *toolspec.Tool, inputs []source.Input, passwords *schema.Passwords) {
	for _, in := range inputs {
		if tool.Cut && passwords.In(in.Schema) {
			tool.Sensitive = append(tool.Sensitive, in.Name)
		}
	}
	slices.Sort(tool.Sensitive)
	tool.Sensitive = slices.Compact(tool.Sensitive)
}

func unreadable(op *source.Operation, err error) toolspec.Warning {
	return toolspec.Warning{Code: toolspec.Unreadable, PassedOver: true, Message: fmt.Sprintf("%s is passed over: %v", label(op), err)}
}

// label names an operation as its source does.
func label(op *source.Operation) string {
	return strings.TrimSpace(op.Method + " " + cmp.Or(op.Path, op.ID))
}

func inputObject(inputs []source.Input) *schema.Schema {
	root := &schema.Schema{Types: schema.Object, Closed: true, Properties: make([]schema.Property, len(inputs))}
	for i, in := range inputs {
		if root.Properties[i] = (schema.Property{Name: in.Name, Schema: in.Schema}); in.Required {
			root.Required = append(root.Required, in.Name)
		}
	}
	return root
}

func describe(op *source.Operation, draft *source.Draft) string {
	text := draft.Summary
	switch rest, repeats := strings.CutPrefix(draft.Description, strings.TrimSuffix(text, ".")); {
	case repeats && (rest == "" || text == "" || strings.ContainsAny(rest[:1], " .,\n")):
		text = draft.Description + text[min(len(text), len(draft.Description)):]
	case draft.Description != "":
		text += "\n\n" + draft.Description
	}
	// The mark is added last, or it could be the only whole sentence that fits.
	mark := ""
	if draft.Deprecated {
		mark = "Deprecated. "
	}
	return strings.Clone(mark + schema.Clip(cmp.Or(text, label(op), "A tool without a description."), maxDescription-len(mark)))
}

func (g *generator) takesIntent(operation int, inputs []source.Input, at int, doubted bool) toolspec.Warning {
	tool := g.candidates[operation].Final
	lead := tool + ` waits for approval and has an input named "intent", which is kept for the agent's own sentence. `
	if doubted {
		lead += "It waits because it looks like a write. "
	}
	if path := g.adjuster.renaming(operation, approvaldefaults.Intent); path != nil {
		return toolspec.Warning{Code: toolspec.TakesIntent, PassedOver: true, Message: lead +
			"To offer it with its approval kept, give another name at " + diagnostic.JoinPath(path) + ". Or set its approval to false, or exclude it."}
	}
	taken := map[string]bool{}
	for _, in := range inputs {
		taken[in.Name] = true
	}
	name := g.set.Integration + "_intent"
	if inputs[at].Place.In == toolspec.InPath {
		name = "intent_id"
	}
	adjust := fmt.Sprintf("%s: {inputs: {intent: {as: %s}}}", tool, naming.Unique(naming.Alias(name), taken))
	return toolspec.Warning{Code: toolspec.TakesIntent, PassedOver: true, Adjust: adjust, Message: lead + fmt.Sprintf(
		"To offer it with its approval kept, rename the input under %s.tools.adjust: {%s}. Or set its approval to false, or exclude it.",
		g.block.kind, adjust)}
}

// advice points out what is legal but probably not wanted.
func advice(inputs []source.Input) []toolspec.Warning {
	var warnings []toolspec.Warning
	for _, in := range inputs {
		if in.Required && looksLikeCredential(in) {
			warnings = append(warnings, toolspec.Warning{Code: toolspec.CredentialInput, Message: fmt.Sprintf(
				"the required input %q looks like a key, which the model would have to hold. Store it as a secret that is sent under that name, list it in auth.secrets, and pin the input to any text in adjust", in.Name)})
		}
	}
	return warnings
}

func looksLikeCredential(in source.Input) bool {
	if in.Place.In == toolspec.InPath {
		return false
	}
	name := strings.ToLower(in.Name)
	if !strings.HasSuffix(name, "key") && !strings.HasSuffix(name, "token") && !strings.HasSuffix(name, "secret") {
		return false
	}
	name = strings.NewReplacer("-", "", "_", "", ".", "").Replace(name)
	if in.Place.In != toolspec.InHeader && in.Place.In != toolspec.InQuery { // in a body, a key is as often the subject of the call
		return name == "apikey" || name == "apitoken"
	}
	return name == "token" || slices.ContainsFunc(
		[]string{"apikey", "apitoken", "apisecret", "accesstoken", "accesskey", "authtoken", "authkey", "appkey", "secretkey", "clientsecret", "subscriptionkey", "privatetoken"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// absentOperations returns the routes of the operations that were left out, replaced or passed over.
func (g *generator) absentOperations() []toolspec.Tool {
	offered := make(map[string]bool, len(g.set.Tools))
	free := map[string]bool{}
	for i := range g.set.Tools {
		tool := &g.set.Tools[i]
		method, _ := tool.Route()
		offered[tool.Name] = tool.HTTP != nil
		free[method] = free[method] || tool.Approval == nil
	}
	free[http.MethodGet] = free[http.MethodGet] || free[http.MethodHead]
	var absent []toolspec.Tool
	for i := range g.operations {
		op := &g.operations[i]
		name := g.candidates[i].Final
		if op.Path == "" || !free[op.Method] || offered[name] {
			continue
		}
		binding := &toolspec.HTTP{Method: op.Method, Path: op.Path, BaseURL: op.BaseURL}
		absent = append(absent, toolspec.Tool{Name: name, HTTP: binding})
	}
	return absent
}
