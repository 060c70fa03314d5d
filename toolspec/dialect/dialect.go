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

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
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
	// OpenAIResponses is the "tools" of a Responses request.
	OpenAIResponses Format = "openai-responses"
	// OpenAIResponsesStrict is the same, in strict mode wherever a tool's schema allows it.
	OpenAIResponsesStrict Format = "openai-responses-strict"
	// Anthropic is the "tools" of a Messages request.
	Anthropic Format = "anthropic"
	// AnthropicStrict is the same, in strict mode for as many tools as one request has room for.
	AnthropicStrict Format = "anthropic-strict"
	// Gemini is the "tools" of a generateContent request.
	Gemini Format = "gemini"
)

// A provider is all that differs between formats.
type provider struct {
	format Format
	name   string
	// maxTools is the most that one request may list. It is 0 if no limit is known.
	maxTools int
	// opening and closing stand around the list, and schemaKey is where a tool's schema goes.
	opening, closing string
	schemaKey        string
	// empty, if set, is written in place of a list that has no tools.
	empty string
	// toolOpening and toolClosing stand around a tool's members, where they are more than braces.
	toolOpening, toolClosing string
	// saysStrict has each tool say whether it is strict, and annotated gives it MCP's hints.
	saysStrict bool
	annotated  bool
	// rewrite, if set, fits a tool's schema to the part of JSON Schema that the provider takes.
	// It also returns how to read the model's arguments back, or nil if they are the tool's inputs as they stand.
	rewrite func(shown Tool, root *form) (Tool, *reading)
	// readsBack says that rewrite may return a reading.
	readsBack bool
}

func providers() []provider {
	openAI := provider{
		format:      OpenAI,
		name:        "OpenAI's Chat Completions API",
		maxTools:    128,
		opening:     "[",
		closing:     "]",
		schemaKey:   "parameters",
		toolOpening: `{"type":"function","function":{`,
		toolClosing: "}}",
		saysStrict:  true, // Unless they are told, some of OpenAI's APIs try to make a tool strict.
	}
	responses := provider{
		format:      OpenAIResponses,
		name:        "OpenAI's Responses API",
		opening:     "[",
		closing:     "]",
		schemaKey:   "parameters",
		toolOpening: `{"type":"function"`,
		saysStrict:  true,
	}
	inStrictMode := func(p provider, format Format) provider {
		p.format = format
		p.rewrite = rewriteForStrict
		p.readsBack = true
		return p
	}
	anthropic := provider{format: Anthropic, name: "Anthropic", opening: "[", closing: "]", schemaKey: "input_schema"}
	anthropicStrict := anthropic
	anthropicStrict.format = AnthropicStrict
	anthropicStrict.saysStrict = true
	anthropicStrict.rewrite = rewriteForAnthropic
	return []provider{
		{format: MCP, name: "MCP", opening: `{"tools":[`, closing: "]}", schemaKey: "inputSchema", annotated: true},
		openAI,
		inStrictMode(openAI, OpenAIStrict),
		responses,
		inStrictMode(responses, OpenAIResponsesStrict),
		anthropic,
		anthropicStrict,
		{
			format:    Gemini,
			name:      "Gemini",
			maxTools:  512,
			opening:   `[{"functionDeclarations":[`,
			closing:   "]}]",
			schemaKey: "parameters",
			empty:     "[\n]\n", // It refuses an entry that declares nothing.
			rewrite:   rewriteForGemini,
			readsBack: true,
		},
	}
}

// Formats lists all the formats.
func Formats() []Format {
	var formats []Format
	for _, p := range providers() {
		formats = append(formats, p.format)
	}
	return formats
}

// Rewrites reports whether the format changes schemas so that a model's arguments need [Format.Restore].
func (f Format) Rewrites() bool {
	p, err := providerOf(f)
	return err == nil && p.readsBack
}

func providerOf(format Format) (provider, error) {
	for _, p := range providers() {
		if p.format == format {
			return p, nil
		}
	}
	return provider{}, fmt.Errorf("there is no format named %q; they are %v", format, Formats())
}

// The codes of a [List]'s warnings. docs/reference/formats.md says what to do about each.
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

	set      *toolspec.Set
	provider provider
}

// Tool is what a model is shown of one tool.
type Tool struct {
	Name string
	// Description gives the reason, if the tool waits.
	Description string
	// Schema describes the arguments. It is nil for a Gemini function that takes none.
	Schema json.RawMessage
	// Strict says that Schema fits the provider's strict mode.
	Strict bool

	source *toolspec.Tool
	// whyNotStrict is set where strict mode was asked for, and cannot describe the tool.
	whyNotStrict string
	// offer is set while a list is made for Anthropic's strict mode.
	offer *strictOffer
}

// New lists a set's tools in a format. Each tool that waits gains a required
// input, intent, for the agent's own sentence.
func New(set *toolspec.Set, format Format) (*List, error) {
	p, err := providerOf(format)
	if err != nil {
		return nil, err
	}
	l := &List{Tools: make([]Tool, len(set.Tools)), set: set, provider: p}
	errs := make([]error, len(set.Tools))
	parallel.Each(len(set.Tools), func(i int) { l.Tools[i], _, errs[i] = p.show(&set.Tools[i]) })
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	chooseStrict(l.Tools)
	l.warnOfToolsNotStrict()
	l.warnOfTooManyTools()
	return l, nil
}

// show returns a tool as the model sees it. The reading is nil where the model's
// arguments are the tool's inputs as they stand.
func (p *provider) show(t *toolspec.Tool) (Tool, *reading, error) {
	schema, err := withIntent(t)
	if err != nil {
		return Tool{}, nil, schemaError(t, err)
	}
	schema = toolschema.WithoutIdleLimits(schema)
	shown := Tool{Name: t.Name, Description: description(t), Schema: schema, source: t}
	if p.rewrite == nil {
		return shown, nil, nil
	}
	root, err := parse(schema)
	if err != nil {
		return Tool{}, nil, schemaError(t, err)
	}
	rewritten, reader := p.rewrite(shown, root)
	return rewritten, reader, nil
}

func schemaError(t *toolspec.Tool, err error) error {
	return fmt.Errorf("the input schema of %s: %w", t.Name, err)
}

func (l *List) warnOfToolsNotStrict() {
	var reasons []string
	for _, t := range l.Tools {
		if t.whyNotStrict != "" {
			reasons = append(reasons, t.Name+" ("+t.whyNotStrict+")")
		}
	}
	if len(reasons) == 0 {
		return
	}
	const maxNamed = 3
	which := strings.Join(reasons[:min(maxNamed, len(reasons))], ", ")
	if len(reasons) > maxNamed {
		which += fmt.Sprintf(" and %d more", len(reasons)-maxNamed)
	}
	message := fmt.Sprintf(`strict mode cannot describe %d of %d tools. Listed with "strict": false: %s`,
		len(reasons), len(l.Tools), which)
	l.Warnings = append(l.Warnings, toolspec.Warning{Code: NotStrict, Message: message})
}

func (l *List) warnOfTooManyTools() {
	limit := l.provider.maxTools
	if limit == 0 || len(l.Tools) <= limit {
		return
	}
	message := fmt.Sprintf("there are %d tools, and %s refuses a request with more than %d. "+
		"Choose some with tools.include in the definition, by name ('issues-*'), tag:, method: or path:",
		len(l.Tools), l.provider.name, limit)
	l.Warnings = append(l.Warnings, toolspec.Warning{Code: TooManyTools, Message: message})
}
