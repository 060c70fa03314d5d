package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/prose"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxDescription is the most characters that every model API takes.
const maxDescription = 1024

// build turns one operation into a tool, or passes it over.
func (g *generator) build(o *outcome) {
	b := builder{generator: g, outcome: o, operation: &g.operations[o.index]}
	defer func() {
		// No caller could recover on this goroutine, and one operation must not cost the rest.
		if fault := recover(); fault != nil {
			b.warn(unreadable(b.operation, fmt.Errorf("a fault in Spotlight: %v", fault)))
		}
	}()
	if b.operation.Unsupported != nil {
		w := *b.operation.Unsupported
		w.PassedOver = true
		b.warn(w)
		return
	}
	draft, err := b.operation.Build()
	if err != nil {
		b.warn(unreadable(b.operation, err))
		return
	}
	b.complete(draft)
}

// A builder makes the outcome of one operation.
type builder struct {
	*generator
	outcome   *outcome
	operation *source.Operation
	warned    document.Set[warningKey]
}

type warningKey struct{ code, at, message string }

// warn adds a warning about the operation, unless it has that one already. A warning
// that passes the operation over replaces the tool and the other warnings.
func (b *builder) warn(w toolspec.Warning) {
	w.Tool = b.candidates[b.outcome.index].Final
	if w.At == "" {
		w = locationOf(b.operation).Mark(w)
	}
	if w.PassedOver {
		b.outcome.tool = nil
		b.outcome.warnings = nil
	}
	if b.warned.Add(warningKey{code: string(w.Code), at: w.At, message: w.Message}) {
		b.outcome.warnings = append(b.outcome.warnings, b.outOfInlineDocument(w))
	}
}

// complete approves and adjusts a draft, and writes its schema.
func (b *builder) complete(draft *source.Draft) {
	index := b.outcome.index
	because, doubt := b.decide(index, draft) // This comes first, since an adjustment may replace the summary.
	tool := b.newTool(draft, because)
	tool.ReadOnly = b.operation.Reads && doubt != freed
	inputs, places := b.adjuster.apply(index, draft, tool)
	if tool.Approval != nil {
		i := slices.IndexFunc(inputs, func(in source.Input) bool { return in.Name == approvaldefaults.Intent })
		if i >= 0 {
			b.warn(b.takesIntent(index, inputs, i, doubt == unsettled))
			return
		}
	}
	root := inputObject(inputs)
	written := b.cleaner.Write(root, cmp.Or(b.block.rules.SchemaBytes, schema.DefaultBytes))
	tool.InputSchema = written.JSON
	tool.Cut = written.Cut
	if written.Cut {
		b.outcome.uncut = root
	}
	tool.Description = describe(b.operation, draft)
	listCutPasswords(tool, inputs, b.adjuster.passwords)
	draft.Bind(tool, places)
	b.outcome.tool = tool

	if doubt == unsettled {
		b.warn(b.doubtWarning(index))
	}
	for _, w := range slices.Concat(draft.Warnings, credentialWarnings(tool.Name, inputs)) {
		b.warn(w)
	}
	for _, broken := range written.Broken {
		b.warn(unresolvedRef(draft, broken))
	}
}

func (b *builder) newTool(draft *source.Draft, because string) *toolspec.Tool {
	name := b.candidates[b.outcome.index].Name
	tool := &toolspec.Tool{
		Name:       name.Final,
		ID:         b.set.Integration + "." + name.Final,
		PlainNames: name.Earlier,
		Deprecated: draft.Deprecated,
		Answer:     draft.Answer,
		Auth:       b.block.auth,
		Security:   draft.Security,
	}
	for _, tag := range b.operation.Tags {
		tool.Tags = append(tool.Tags, strings.Clone(tag)) // A slice of the source would keep all of it in memory.
	}
	if because != "" {
		tool.Approval = &toolspec.Approval{Because: because}
	}
	return tool
}

func locationOf(op *source.Operation) source.Location {
	if op.Locate == nil {
		return source.Location{}
	}
	return op.Locate()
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
func newPasswordFinder() *schema.Finder {
	return schema.NewPasswordFinder(approvaldefaults.NamesCredential)
}

// listCutPasswords completes tool.Sensitive. A cut may have taken "format: password"
// out of the schema, and then nothing else says that the input is private.
func listCutPasswords(tool *toolspec.Tool, inputs []source.Input, passwords *schema.Finder) {
	for _, in := range inputs {
		if tool.Cut && passwords.In(in.Schema) {
			tool.Sensitive = append(tool.Sensitive, in.Name)
		}
	}
	slices.Sort(tool.Sensitive)
	tool.Sensitive = slices.Compact(tool.Sensitive)
}

func unreadable(op *source.Operation, err error) toolspec.Warning {
	message := fmt.Sprintf("%s is passed over: %v", label(op), err)
	return toolspec.Warning{Code: toolspec.Unreadable, PassedOver: true, Message: message}
}

// label names an operation as its source does.
func label(op *source.Operation) string {
	return strings.TrimSpace(op.Method + " " + cmp.Or(op.Path, op.ID))
}

func inputObject(inputs []source.Input) *schema.Schema {
	root := &schema.Schema{Types: schema.Object, Closed: true, Properties: make([]schema.Property, len(inputs))}
	for i, in := range inputs {
		root.Properties[i] = schema.Property{Name: in.Name, Schema: in.Schema}
		if in.Required {
			root.Required = append(root.Required, in.Name)
		}
	}
	return root
}

// describe cleans and joins a summary and a description, without saying the summary twice.
func describe(op *source.Operation, draft *source.Draft) string {
	text := draft.Summary
	if !draft.Reworded {
		text = prose.Clean(text)
	}
	more := prose.CleanOperation(draft.Description)
	rest, repeats := strings.CutPrefix(more, strings.TrimSuffix(text, "."))
	switch {
	case repeats && (rest == "" || text == "" || strings.ContainsAny(rest[:1], " .,\n")):
		text = more + text[min(len(text), len(more)):]
	case more != "":
		text += "\n\n" + more
	}
	// The mark is added last, or it could be the only whole sentence that fits.
	mark := ""
	if draft.Deprecated {
		mark = "Deprecated. "
	}
	if text == "" {
		text = cmp.Or(label(op), "A tool without a description.")
	}
	return strings.Clone(mark + prose.WithoutLooseEnd(clipParagraphs(text, maxDescription-len(mark))))
}

// clipParagraphs is [schema.Clip], but keeps the end of a paragraph that fits, which may lack its full stop.
func clipParagraphs(text string, limit int) string {
	clipped := schema.Clip(text, limit)
	rest, isStart := strings.CutPrefix(text, clipped)
	if end := strings.Index(rest, "\n\n"); isStart && end > 0 && len(clipped)+end <= limit {
		return text[:len(clipped)+end]
	}
	return clipped
}

// takesIntent passes over a tool that waits and has an input named "intent", and says how to get it back.
func (g *generator) takesIntent(operation int, inputs []source.Input, at int, doubted bool) toolspec.Warning {
	tool := g.candidates[operation].Final
	w := toolspec.Warning{Code: toolspec.TakesIntent, PassedOver: true}
	w.Message = tool + ` waits for approval and has an input named "intent", which is kept for the agent's own sentence. `
	if doubted {
		w.Message += "It waits because it looks like a write. "
	}
	var remedy string
	if path := g.adjuster.renaming(operation, approvaldefaults.Intent); path != nil {
		remedy = "give another name at " + diagnostic.JoinPath(path)
	} else {
		w.Adjust = fmt.Sprintf("%s: {inputs: {intent: {as: %s}}}", tool, g.nameForIntent(inputs, at))
		remedy = fmt.Sprintf("rename the input under %s.tools.adjust: {%s}", g.block.kind, w.Adjust)
	}
	w.Message += "To offer it with its approval kept, " + remedy + ". Or set its approval to false, or exclude it."
	return w
}

// nameForIntent suggests a free name for the input at this position.
func (g *generator) nameForIntent(inputs []source.Input, at int) string {
	taken := map[string]bool{}
	for _, in := range inputs {
		taken[in.Name] = true
	}
	name := g.set.Integration + "_intent"
	if inputs[at].Place.In == toolspec.InPath {
		name = "intent_id"
	}
	return naming.Unique(naming.Alias(name), taken)
}

// credentialWarnings points out the required inputs that a model should not have to fill.
func credentialWarnings(tool string, inputs []source.Input) []toolspec.Warning {
	var warnings []toolspec.Warning
	for _, in := range inputs {
		if !in.Required || !looksLikeCredential(in) {
			continue
		}
		w := toolspec.Warning{Code: toolspec.CredentialInput}
		w.Adjust = fmt.Sprintf("%s: {inputs: {%s: {secret: secret.KEY}}}", tool, in.Name)
		w.Message = fmt.Sprintf("the required input %q looks like a key, which the model would have to hold. "+
			"Store it as a secret, and fill the input with that under tools.adjust: {%s}", in.Name, w.Adjust)
		warnings = append(warnings, w)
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
	if in.Place.In != toolspec.InHeader && in.Place.In != toolspec.InQuery {
		return name == "apikey" || name == "apitoken" // In a body, a key is as often the subject of the call.
	}
	endings := []string{
		"apikey", "apitoken", "apisecret", "accesstoken", "accesskey", "authtoken", "authkey", "appkey", "secretkey",
		"clientsecret", "subscriptionkey", "privatetoken",
	}
	return name == "token" || slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(name, end) })
}
