// Package mask hides the credentials among a call's inputs, for a journal or a log.
package mask

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// maxValues bounds the masked values that are returned, each of which the caller has to seek in other text.
const maxValues = 1000

// Inputs returns the inputs with "[secret]" in place of each credential, and the texts and numbers that it masked.
// A credential is a top-level input for which isMarked returns true, or a value at any depth that is named
// like one or that the schema gives the format "password". It returns nil if the inputs are not JSON.
func Inputs(inputs, schema []byte, isMarked func(input string) bool) (masked []byte, values []string) {
	var root *toolschema.Position
	if toolschema.MayHavePassword(schema) {
		parsed, _ := toolschema.Parse("schema", schema) // Without a schema, names and marks still count.
		root = toolschema.NewPosition(parsed)
	}
	m := &masker{isMarked: isMarked, inputs: inputs, decoder: jsontext.NewDecoder(bytes.NewBuffer(inputs))}
	if err := m.value(root, false); err != nil {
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
	isMarked func(input string) bool
	inputs   []byte
	decoder  *jsontext.Decoder
	// credential remembers the verdict on each name, since a list's records repeat theirs.
	credential map[string]bool

	// out holds the inputs up to the offset copied, with their masks.
	out    []byte
	copied int
	values []string
}

// value reads the next value. marked says that it is to be masked whatever its schema says.
func (m *masker) value(at *toolschema.Position, marked bool) error {
	if marked || at.IsPassword() {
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

func (m *masker) object(at *toolschema.Position) error {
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
		marked := m.namesCredential(name) || isRoot && m.isMarked(name)
		if err := m.value(at.Member(name), marked); err != nil {
			return err
		}
	}
	_, err := m.decoder.ReadToken()
	return err
}

func (m *masker) list(at *toolschema.Position) error {
	if _, err := m.decoder.ReadToken(); err != nil {
		return err
	}
	for m.decoder.PeekKind() != ']' {
		if err := m.value(at.Item(), false); err != nil {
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
	for len(m.values) < maxValues {
		token, err := decoder.ReadToken()
		if err != nil {
			return // The value has ended.
		}
		within, count := decoder.StackIndex(decoder.StackDepth())
		isKey := within == '{' && count%2 == 1
		if !isKey && (token.Kind() == '"' || token.Kind() == '0') {
			m.values = append(m.values, token.String())
		}
	}
}

func (m *masker) namesCredential(name string) bool {
	// Only the last words of a name count, and a map's keys may be data of any length and number.
	const maxNameLength = 100
	const maxRemembered = 10_000
	name = name[max(0, len(name)-maxNameLength):]
	verdict, known := m.credential[name]
	if known {
		return verdict
	}
	verdict = approvaldefaults.NamesCredential(name)
	if m.credential == nil {
		m.credential = map[string]bool{}
	}
	if len(m.credential) < maxRemembered {
		m.credential[name] = verdict
	}
	return verdict
}
