// Package shape learns the keys and types of a tool's answers, and never their values.
package shape

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

// A shape grows no further than this, however many answers it has seen.
const (
	maxDepth  = 6
	maxFields = 100 // of one object
	maxTotal  = 400 // fields in all
	// maxItems is how many of a list's items are looked at.
	maxItems = 25
)

// anyKey stands for keys that are themselves data, such as ids or addresses.
const anyKey = "*"

type shape struct {
	// Types lists those seen, as JSON Schema names them.
	Types  []string `json:"t,omitempty"`
	Fields []*field `json:"f,omitempty"`
	Items  *shape   `json:"i,omitzero"`
	// More says that a bound kept something out.
	More bool `json:"m,omitzero"`
}

type field struct {
	Name     string `json:"n"`
	Optional bool   `json:"o,omitzero"`
	Value    shape  `json:"v"`
}

func parse(learned string) *shape {
	s := &shape{}
	if json.Unmarshal([]byte(learned), s) != nil {
		return &shape{}
	}
	return s
}

// Learn merges an answer into what was learned before, which may be "". An
// answer that is not a JSON object or list teaches nothing.
func Learn(learned string, answer []byte) string {
	value := jsontext.Value(bytes.TrimSpace(answer))
	kind := value.Kind()
	if kind != '{' && kind != '[' || !value.IsValid() {
		return learned
	}
	s := parse(learned)
	room := maxTotal - s.size()
	// Outer keys go first, so that one large member cannot use up the room.
	level := []sample{{into: s, value: value}}
	for depth := 0; len(level) > 0; depth++ {
		var next []sample
		for _, seen := range level {
			next = append(next, seen.into.add(seen.key, seen.value, depth, &room)...)
		}
		level = next
	}
	text, err := json.Marshal(s)
	if err != nil {
		return learned
	}
	return string(text)
}

// A sample is a value that a shape has yet to take in.
type sample struct {
	into  *shape
	value jsontext.Value
	// key is the one that the value stands under, if any.
	key string
}

func (s *shape) size() int {
	if s == nil {
		return 0
	}
	n := len(s.Fields) + s.Items.size()
	for _, f := range s.Fields {
		n += f.Value.size()
	}
	return n
}

func typeOf(value jsontext.Value) string {
	switch value.Kind() {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 'n':
		return "null"
	case 't', 'f':
		return "boolean"
	}
	if bytes.ContainsAny(value, ".eE") {
		return "number"
	}
	return "integer"
}

// add takes in a value's own type and keys, and returns what is inside it.
func (s *shape) add(under string, value jsontext.Value, depth int, room *int) (inside []sample) {
	kind := typeOf(value)
	again := slices.Contains(s.Types, kind)
	if !again {
		s.Types = append(s.Types, kind)
	}
	if kind != "object" && kind != "array" {
		return nil
	}
	keys, values := split(value)
	switch {
	case depth == maxDepth:
		s.More = s.More || len(values) > 0
	case kind == "array" && len(values) > 0:
		s.Items = cmp.Or(s.Items, &shape{})
		for _, item := range values {
			inside = append(inside, sample{into: s.Items, value: item})
		}
	case kind == "object":
		if s.keysAreData(under, keys, values) {
			s.Fields = slices.DeleteFunc(s.Fields, func(f *field) bool { return f.Name != anyKey })
			keys = slices.Repeat([]string{anyKey}, len(keys))
		}
		for i, key := range keys {
			if !isName(key) {
				keys[i] = anyKey
			}
		}
		for _, f := range s.Fields {
			f.Optional = f.Optional || !slices.Contains(keys, f.Name)
		}
		for i, key := range keys {
			if f := s.field(key, again, room); f != nil {
				inside = append(inside, sample{into: &f.Value, value: values[i], key: key})
			}
		}
	}
	return inside
}

// field finds or adds a field. It returns nil when there is no room.
func (s *shape) field(name string, optional bool, room *int) *field {
	if i := slices.IndexFunc(s.Fields, func(f *field) bool { return f.Name == name }); i >= 0 {
		return s.Fields[i]
	}
	if *room <= 0 || len(s.Fields) == maxFields {
		s.More = true
		return nil
	}
	*room--
	s.Fields = append(s.Fields, &field{Name: name, Optional: optional})
	return s.Fields[len(s.Fields)-1]
}

// split returns the first members of a valid object, or the first items of a list.
func split(value jsontext.Value) (keys []string, values []jsontext.Value) {
	s := rawjson.Scan(value)
	if s.Peek() == '[' {
		for i := range s.Items() {
			if i == maxItems {
				break
			}
			values = append(values, s.Take())
		}
		return nil, values
	}
	for key := range s.Members() {
		if len(keys) == 2*maxFields {
			break
		}
		keys = append(keys, string(rawjson.Text(key)))
		values = append(values, s.Take())
	}
	return keys, values
}

// Sketch writes what was learned on one line: {id: integer, tags?: [string]}.
func Sketch(learned string) string {
	if learned == "" {
		return ""
	}
	var w sketch.Writer
	parse(learned).write(&w)
	return w.String()
}

// write writes an alternative for each type that was seen.
func (s *shape) write(w *sketch.Writer) {
	first := true
	for _, kind := range [...]string{"object", "array", "string", "number", "integer", "boolean", "null"} {
		covered := kind == "integer" && slices.Contains(s.Types, "number")
		if covered || !slices.Contains(s.Types, kind) {
			continue
		}
		if !first {
			w.Or()
		}
		first = false
		switch kind {
		case "array":
			s.writeList(w)
		case "object":
			s.writeObject(w)
		default:
			w.Value(kind)
		}
	}
}

func (s *shape) writeList(w *sketch.Writer) {
	w.BeginList()
	if s.Items != nil {
		s.Items.write(w)
	} else if s.More {
		w.Value(sketch.More)
	}
	w.EndList()
}

func (s *shape) writeObject(w *sketch.Writer) {
	w.BeginObject()
	for _, f := range s.Fields {
		w.Member(f.Name, f.Optional && f.Name != anyKey)
		f.Value.write(w)
	}
	if s.More {
		w.MoreMembers()
	}
	w.EndObject()
}
