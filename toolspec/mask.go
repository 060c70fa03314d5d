package toolspec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// mostMaskedValues bounds what a caller of MaskInputs has to seek in other text.
const mostMaskedValues = 1000

// MaskInputs returns a call's inputs as a journal or a log should have them, with "[secret]" in place of each
// credential: an input in Sensitive, or a value at any depth that is named like one or has the format "password".
// It also returns the first thousand texts and numbers that it masked, which an error may repeat.
//
// The inputs need not fit the tool. It returns nil if they are not JSON.
func (t *Tool) MaskInputs(inputs json.RawMessage) (masked json.RawMessage, values []string) {
	m := &masker{tool: t, inputs: inputs, decoder: jsontext.NewDecoder(bytes.NewBuffer(inputs))}
	var root *position
	if bytes.Contains(t.InputSchema, []byte(`"password"`)) {
		if schema, err := t.schemaRoot(); err == nil {
			root = newPosition([]document.Node{schema})
		}
	}
	if m.value(root, false) != nil {
		return nil, nil
	}
	if _, err := m.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, nil
	}
	if m.out == nil {
		return inputs, nil
	}
	return append(m.out, inputs[m.copied:]...), m.values
}

// A masker reads inputs once, and copies them only if it has something to mask.
type masker struct {
	tool    *Tool
	inputs  []byte
	decoder *jsontext.Decoder
	// credential remembers the verdict on each name, since a list's records repeat theirs.
	credential map[string]bool

	out    []byte
	copied int
	values []string
}

// value reads the next value. private says that its name or place marks it.
func (m *masker) value(at *position, private bool) error {
	if private || at != nil && at.password {
		return m.mask()
	}
	switch m.decoder.PeekKind() {
	case '{':
		return m.object(at)
	case '[':
		return m.list(at)
	}
	return m.decoder.SkipValue()
}

func (m *masker) object(at *position) error {
	if _, err := m.decoder.ReadToken(); err != nil {
		return err
	}
	isRoot := m.decoder.StackDepth() == 1
	for m.decoder.PeekKind() != '}' {
		key, err := m.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := key.String()
		private := m.namesCredential(name) || isRoot && m.isSensitiveInput(name)
		if err := m.value(at.member(name), private); err != nil {
			return err
		}
	}
	_, err := m.decoder.ReadToken()
	return err
}

func (m *masker) list(at *position) error {
	if _, err := m.decoder.ReadToken(); err != nil {
		return err
	}
	for m.decoder.PeekKind() != ']' {
		if err := m.value(at.item(), false); err != nil {
			return err
		}
	}
	_, err := m.decoder.ReadToken()
	return err
}

// mask replaces the next value, unless it is true, false or null, which hide nothing.
func (m *masker) mask() error {
	written, err := m.decoder.ReadValue()
	if err != nil {
		return err
	}
	if kind := written.Kind(); kind == 't' || kind == 'f' || kind == 'n' {
		return nil
	}
	m.collect(written)
	end := int(m.decoder.InputOffset())
	m.out = append(m.out, m.inputs[m.copied:end-len(written)]...)
	m.out = append(m.out, `"[secret]"`...)
	m.copied = end
	return nil
}

// collect notes the texts and numbers in a value, without its keys.
func (m *masker) collect(value jsontext.Value) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for len(m.values) < mostMaskedValues {
		token, err := decoder.ReadToken()
		if err != nil {
			return // the value has ended
		}
		within, count := decoder.StackIndex(decoder.StackDepth())
		isKey := within == '{' && count%2 == 1
		if !isKey && (token.Kind() == '"' || token.Kind() == '0') {
			m.values = append(m.values, token.String())
		}
	}
}

// isSensitiveInput also goes by the API's own name for an input, which the definition may have changed.
func (m *masker) isSensitiveInput(name string) bool {
	return slices.Contains(m.tool.Sensitive, name) || m.namesCredential(m.tool.Places()[name].Name)
}

func (m *masker) namesCredential(name string) bool {
	// Only the last words of a name count, and a map's keys may be data of any length and number.
	const longestName, mostRemembered = 100, 10_000
	name = name[max(0, len(name)-longestName):]
	verdict, known := m.credential[name]
	if known {
		return verdict
	}
	verdict = approvaldefaults.NamesCredential(name)
	if m.credential == nil {
		m.credential = map[string]bool{}
	}
	if len(m.credential) < mostRemembered {
		m.credential[name] = verdict
	}
	return verdict
}

// A position is a place in the inputs, with every schema that may apply there. It is nil where none does.
// Each is worked out once, when it is first reached.
type position struct {
	schemas  []document.Node
	password bool
	members  map[string]*position
	items    *position
	listed   bool // items is known
}

func newPosition(schemas []document.Node) *position {
	p := &position{}
	seen := map[document.Node]bool{}
	for len(schemas) > 0 {
		schema := schemas[0]
		schemas = schemas[1:]
		if schema.Kind() != document.Object || seen[schema] {
			continue
		}
		seen[schema] = true
		p.schemas = append(p.schemas, schema)
		p.password = p.password || schema.Get("format").Text() == "password"
		schemas = append(schemas, referent(schema), schema.Get("then"), schema.Get("else"))
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			schemas = slices.AppendSeq(schemas, schema.Get(keyword).Items())
		}
	}
	if p.schemas == nil {
		return nil
	}
	return p
}

// member takes every pattern to match a name that no property has, which masks too much and never too little.
func (p *position) member(name string) *position {
	if p == nil {
		return nil
	}
	if inner, known := p.members[name]; known {
		return inner
	}
	var schemas []document.Node
	for _, schema := range p.schemas {
		if property := schema.Get("properties").Get(name); property.Given() {
			schemas = append(schemas, property)
			continue
		}
		schemas = append(schemas, schema.Get("additionalProperties"))
		for _, patterned := range schema.Get("patternProperties").Members() {
			schemas = append(schemas, patterned)
		}
	}
	inner := newPosition(schemas)
	const mostRemembered = 1000
	if p.members == nil {
		p.members = map[string]*position{}
	}
	if len(p.members) < mostRemembered {
		p.members[name] = inner
	}
	return inner
}

func (p *position) item() *position {
	if p == nil {
		return nil
	}
	if !p.listed {
		var schemas []document.Node
		for _, schema := range p.schemas {
			schemas = append(schemas, schema.Get("items"))
			schemas = slices.AppendSeq(schemas, schema.Get("prefixItems").Items())
		}
		p.items = newPosition(schemas)
		p.listed = true
	}
	return p.items
}
