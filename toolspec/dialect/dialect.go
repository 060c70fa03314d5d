// Package dialect gives a tool set the shape that a model API takes, and reads
// the model's calls back.
//
//	list, err := dialect.New(set, dialect.OpenAIStrict) // encodes as the request's "tools"
//	call, err := list.Read(name, arguments)             // the tool's own inputs
//
// No provider's format can say that a call waits for a person. The program that
// makes the call must check its tool's Approval first.
package dialect

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Format is a provider's way of listing tools.
type Format string

// The formats.
const (
	// MCP is a result of tools/list.
	MCP Format = "mcp"
	// OpenAI is the "tools" of a Chat Completions request.
	OpenAI Format = "openai"
	// OpenAIStrict is the same, in strict mode wherever a tool's schema allows it.
	OpenAIStrict Format = "openai-strict"
	// Anthropic is the "tools" of a Messages request.
	Anthropic Format = "anthropic"
	// Gemini is the "tools" of a generateContent request.
	Gemini Format = "gemini"
)

// The codes of a [List]'s warnings. docs/formats.md says what to do about each.
const (
	TooManyTools toolspec.Code = "too-many-tools"
	NotStrict    toolspec.Code = "not-strict"
)

// List is a set's tools in one format. It is safe for concurrent use, so long as
// the set does not change.
type List struct {
	// Tools is in the set's order. It serves programs that fill in an SDK's own types.
	Tools []Tool
	// Warnings holds what the format adds to the set's own.
	Warnings []toolspec.Warning

	set    *toolspec.Set
	format Format
}

// Tool is what a model is shown of one tool.
type Tool struct {
	Name string
	// Description gives the reason, if the tool waits.
	Description string
	// Schema describes the arguments. It is nil for a Gemini function that takes none.
	Schema json.RawMessage
	// Strict says that Schema fits OpenAI's strict mode.
	Strict bool

	source *toolspec.Tool
	loose  string // why it is not strict, where that was asked for
}

// New lists a set's tools in a format. Each tool that waits gains a required
// input, intent, for the agent's own sentence.
func New(set *toolspec.Set, format Format) (*List, error) {
	if _, known := providerOf(format); !known {
		return nil, fmt.Errorf("there is no format named %q; they are %v", format, []Format{MCP, OpenAI, OpenAIStrict, Anthropic, Gemini})
	}
	l := &List{Tools: make([]Tool, len(set.Tools)), set: set, format: format}
	faults := make([]error, len(set.Tools))
	parallel.Each(len(set.Tools), func(i int) { l.Tools[i], _, faults[i] = show(&set.Tools[i], format) })
	for _, err := range faults {
		if err != nil {
			return nil, err
		}
	}
	l.warn()
	return l, nil
}

// show returns a tool as the model sees it. The reading is nil where the model's
// arguments are the tool's inputs as they stand.
func show(t *toolspec.Tool, format Format) (Tool, *reading, error) {
	shown := Tool{Name: t.Name, Description: description(t), source: t}
	var root *form
	var err error
	if shown.Schema, err = withIntent(t); err == nil && (format == OpenAIStrict || format == Gemini) {
		root, err = parse(shown.Schema)
	}
	switch {
	case err != nil:
		return shown, nil, fmt.Errorf("the input schema of %s: %w", t.Name, err)
	case format == Gemini:
		var g *gemini
		shown.Schema, g = writeGemini(root, len(shown.Schema))
		return shown, &reading{root: root, gemini: g}, nil
	case format == OpenAIStrict:
		var strict []byte
		if strict, shown.loose = writeStrict(root); strict != nil {
			shown.Schema, shown.Strict = strict, true
			return shown, &reading{root: root}, nil
		}
	}
	return shown, nil, nil
}

func (l *List) warn() {
	var loose []string
	for _, t := range l.Tools {
		if t.loose != "" {
			loose = append(loose, t.Name+" ("+t.loose+")")
		}
	}
	if len(loose) > 0 {
		const named = 3
		which := strings.Join(loose[:min(named, len(loose))], ", ")
		if len(loose) > named {
			which += fmt.Sprintf(" and %d more", len(loose)-named)
		}
		l.Warnings = append(l.Warnings, toolspec.Warning{Code: NotStrict, Message: fmt.Sprintf(
			`strict mode cannot describe %d of %d tools. Listed with "strict": false: %s`, len(loose), len(l.Tools), which)})
	}
	if p, _ := providerOf(l.format); p.most > 0 && len(l.Tools) > p.most {
		l.Warnings = append(l.Warnings, toolspec.Warning{Code: TooManyTools, Message: fmt.Sprintf(
			"there are %d tools, and %s refuses a request with more than %d. Choose some with --include and --exclude, or tools.include "+
				`in the definition, by name ('issues-*'), tag:, method: or path:. "spotlight tools search" finds those for a task`, len(l.Tools), p.name, p.most)})
	}
}
