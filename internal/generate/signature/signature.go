// Package signature writes a tool's inputs as a typed signature with short notes, which a model
// reads in a fraction of the tokens that JSON Schema takes:
//
//	title: string (max 80 chars) // Shown in lists.
//	state?: "open"|"closed" = "open"
//	labels?: [string | {id?: integer, name?: string}]
//	rules?: {include, exclude, …}
//
// Objects are opened while there is room, the required ones first. The rest only name their first fields.
// Any part can be opened by its path, such as "rules.include".
package signature

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Options say what is written, and for whom.
type Options struct {
	// Path names the part to open. It is empty for the inputs themselves.
	Path string
	// Uncut is the whole schema of a tool whose own was cut, if that is at hand.
	Uncut []byte
	// Room is the size in bytes to stay within. Only the names of the inputs, or the
	// description and the values of the part at Path, can take a signature past it.
	Room int
	// InputName and ToolName spell an input, and another tool of the same integration. Either may be nil.
	InputName, ToolName func(name string) string
}

// Signature is the inputs of a tool, or one part of them.
type Signature struct {
	// Text has a line for each input, and then for each id whose source is known. It is empty if there is no input.
	Text string
	// More is the path of a part whose fields or values Text does not all show, if there is one.
	More string
}

// Of returns the signature of a tool. It fails if the schema is not JSON, or the path leads nowhere.
func Of(tool *toolspec.Tool, options Options) (Signature, error) {
	root, err := rootOf(tool, options)
	if err != nil {
		return Signature{}, err
	}
	ids := idSources(tool, options)
	room := options.Room - len(ids)
	var w writer
	if options.Path == "" {
		w.inputs(root, room)
	} else {
		part, err := find(root, options.Path)
		if err != nil && tool.Cut && options.Uncut == nil {
			err = fmt.Errorf("%w (its deeper fields were not saved, and are shown once it is generated again)", err)
		}
		if err != nil {
			return Signature{}, err
		}
		w.part(part, room)
	}
	return Signature{Text: w.text + ids, More: w.more}, nil
}

// rootOf returns the object that the inputs make up. They are the tool's own, even if a host has changed them
// since the uncut schema was written, which only supplies their contents.
func rootOf(tool *toolspec.Tool, options Options) (*object, error) {
	own, err := toolschema.Parse("the input schema of "+tool.Name, tool.InputSchema)
	if err != nil {
		return nil, err
	}
	members := toolschema.FormOf(own).Members()
	if options.Uncut != nil {
		uncut, err := toolschema.Parse("the uncut schema of "+tool.Name, options.Uncut)
		if err != nil {
			return nil, err
		}
		for i, member := range members {
			if whole := toolschema.Property(uncut, member.Name); whole.Given() {
				members[i].Form = toolschema.FormOf(whole)
			}
		}
	}
	// Each optional value of GraphQL takes null, so saying so tells nothing.
	root := &object{reader: &reader{hidesNull: tool.GraphQL != nil, sources: map[string]string{}}}
	for _, source := range tool.IDSources {
		root.sources[source.Input] = strings.Join(source.Tools, " ")
	}
	root.addMembers(members)
	if options.InputName != nil {
		for _, f := range root.fields {
			f.label = options.InputName(f.name)
		}
	}
	root.rules = bindingRules(tool)
	if options.Path == "" && len(root.rules) > 0 {
		for _, f := range root.fields {
			f.note = strings.TrimSpace(strings.Replace(f.note, schema.NeededWithBody, "", 1)) // A rule says it of them all.
		}
	}
	return root, nil
}

// bindingRules says what the tool asks of several inputs together, which its schema may not.
func bindingRules(tool *toolspec.Tool) []string {
	rule := tool.InputRule()
	if len(rule.Schema) == 0 {
		return nil
	}
	parsed, err := toolschema.Parse("rule", rule.Schema)
	if err != nil {
		return nil // Such a rule asks for nothing.
	}
	form := toolschema.FormOf(parsed)
	rules := objectRules(form)
	if required := form.Required(); len(required) > 0 {
		rules = append(rules, "needs "+strings.Join(required, " and "))
	}
	for _, choices := range form.Choices() {
		if needs := neededByOne(choices); needs != "" {
			rules = append(rules, needs)
		}
	}
	subject := "the call "
	if !rule.Always {
		subject = "a call with a body "
	}
	for i := range rules {
		rules[i] = subject + rules[i]
	}
	return rules
}

// idSources says which tools give each id at or under the path. Ids that come from the same tools share a line.
func idSources(tool *toolspec.Tool, options Options) (lines string) {
	longestSources := 60 // The best source is always named, and the others if they fit in this many bytes.
	if options.Path != "" {
		longestSources = math.MaxInt
	}
	var givers []string
	inputs := map[string][]string{}
	for _, source := range tool.IDSources {
		isUnder := options.Path == "" || strings.HasPrefix(source.Input+".", options.Path+".")
		if !isUnder || len(source.Tools) == 0 {
			continue
		}
		tools := slices.Clone(source.Tools)
		if options.ToolName != nil {
			for i, name := range tools {
				tools[i] = options.ToolName(name)
			}
		}
		from, _ := joinWithin(tools, ", ", max(len(tools[0])+len(", "), longestSources))
		if inputs[from] == nil {
			givers = append(givers, from)
		}
		inputs[from] = append(inputs[from], source.Input)
	}
	for _, from := range givers {
		lines += strings.Join(inputs[from], ", ") + ": from " + from + "\n"
	}
	return lines
}
