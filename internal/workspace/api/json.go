package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// options returns the options for all of the API's JSON.
// They use the older rule for omitempty, which keeps an input that is pinned to "" or {}.
func options() jsonv2.Options {
	return jsonv2.JoinOptions(jsonv2.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true),
		jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
}

// Marshal writes a value as it is sent and stored. Raw JSON keeps its numbers and its order.
func Marshal[T any](value T) ([]byte, error) { return jsonv2.Marshal(value, options()) }

// Unmarshal reads what [Marshal] wrote.
func Unmarshal[T any](data []byte, value *T) error { return jsonv2.Unmarshal(data, value, options()) }

// UnmarshalShared is [Unmarshal] for data that never changes again. Raw JSON in the value is part of data, not a copy.
func UnmarshalShared[T any](data []byte, value *T) error {
	share := jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, raw *json.RawMessage) (err error) {
		*raw, err = readShared(dec, data)
		return err
	})
	return jsonv2.Unmarshal(data, value, options(), jsonv2.WithUnmarshalers(share))
}

// readShared reads a value from a decoder of data, and returns that part of data.
func readShared(dec *jsontext.Decoder, data []byte) (json.RawMessage, error) {
	value, err := dec.ReadValue()
	end := int(dec.InputOffset())
	return data[end-len(value) : end : end], err
}

// SameJSON reports whether two values are written alike, but for spaces, escapes and the order of members.
func SameJSON[T any](a, b T) bool {
	canonical := func(value T) jsontext.Value {
		data, _ := Marshal(value)
		text := jsontext.Value(data)
		// Text that has no canonical form is compared as it is.
		_ = text.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
		return text
	}
	return bytes.Equal(canonical(a), canonical(b))
}

// Object is a JSON object whose members keep their order and their spelling.
type Object []Member

// Member is one name of an [Object], with its value.
type Member struct {
	Name  string
	Value json.RawMessage
}

// ParseObject reads an object, whose values are parts of data. Empty data gives an empty object.
func ParseObject(data []byte) (Object, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	first, err := dec.ReadToken()
	switch {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err == nil && first.Kind() != '{':
		return nil, errors.New("not a JSON object")
	}
	var o Object
	if err == nil {
		o, err = readMembers(dec, data)
	}
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("not valid JSON: more follows the object")
	}
	return o, nil
}

// readMembers reads the rest of an object whose opening brace has been read.
func readMembers(dec *jsontext.Decoder, data []byte) (Object, error) {
	var o Object
	for dec.PeekKind() != '}' {
		name, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		member := Member{Name: name.String()} // the token is valid only until the next read
		member.Value, err = readShared(dec, data)
		if err != nil {
			return nil, err
		}
		o = append(o, member)
	}
	_, err := dec.ReadToken()
	return o, err
}

// Get returns a member's value, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := slices.IndexFunc(o, func(m Member) bool { return m.Name == name }); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Without returns a copy that lacks the named members.
func (o Object) Without(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(names, m.Name) })
}

// Merge returns a copy with the changes laid over it. Where both have an object,
// those are merged too. Any other value, null included, replaces the old one.
func (o Object) Merge(changes Object) Object {
	merged := slices.Clone(o)
	position := make(map[string]int, len(o))
	for i, m := range o {
		position[m.Name] = i
	}
	for _, change := range changes {
		i, found := position[change.Name]
		if !found {
			merged = append(merged, change)
			continue
		}
		before, beforeErr := ParseObject(merged[i].Value)
		after, afterErr := ParseObject(change.Value)
		if beforeErr == nil && afterErr == nil {
			change.Value = before.Merge(after).JSON()
		}
		merged[i] = change
	}
	return merged
}

// JSON writes the object.
func (o Object) JSON() json.RawMessage { return o.AppendJSON(nil) }

// AppendJSON appends the object.
func (o Object) AppendJSON(out []byte) []byte {
	size := len("{}")
	for _, m := range o {
		size += len(`"":,`) + len(m.Name) + len(m.Value)
	}
	out = append(slices.Grow(out, size), '{')
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, Quote(m.Name)...)
		out = append(out, ':')
		out = append(out, m.Value...)
	}
	return append(out, '}')
}

// Quote writes text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // bytes that are not UTF-8 become U+FFFD
	return quoted
}
