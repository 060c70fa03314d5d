// Package shape learns the keys and types of a tool's answers, and never their values.
package shape

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/iancoleman/strcase"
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
	if kind := value.Kind(); kind != '{' && kind != '[' || !value.IsValid() {
		return learned
	}
	s := parse(learned)
	room := maxTotal - s.size()
	// Outer keys go first, so that one large member cannot use up the room.
	for level, depth := []sighting{{into: s, value: value}}, 0; len(level) > 0; depth++ {
		var next []sighting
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

// A sighting is a value that a shape has yet to take in.
type sighting struct {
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
func (s *shape) add(under string, value jsontext.Value, depth int, room *int) (inside []sighting) {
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
			inside = append(inside, sighting{into: s.Items, value: item})
		}
	case kind == "object":
		if len(keys) > 0 && (namesAMap(under) || holdsMany(under, values) || s.isMap(keys, values) || keyedByData(keys, values)) {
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
				inside = append(inside, sighting{&f.Value, values[i], key})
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
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	_, err := dec.ReadToken()
	most := maxItems
	if value.Kind() == '{' {
		most = 2 * maxFields
	}
	for err == nil && len(values) < most && dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		if value.Kind() == '{' {
			key, _ := dec.ReadToken() // the value is valid
			keys = append(keys, key.String())
		}
		var member jsontext.Value
		member, err = dec.ReadValue()
		end := int(dec.InputOffset())
		values = append(values, value[end-len(member):end])
	}
	return keys, values
}

// namesAMap reports whether a key is one under which APIs keep their users' own keys.
func namesAMap(key string) bool {
	words := strings.Split(strcase.ToSnake(key), "_")
	return slices.Contains([]string{"labels", "annotations", "tags", "env", "variables", "customfields", "headers"}, strings.Join(words, "")) ||
		slices.Contains([]string{"map", "dict", "lookup"}, words[len(words)-1]) && len(words) > 1 ||
		slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return word == "by" || word == "per" }) // as in totalByUser, but not createdBy
}

// holdsMany reports whether an object's key is a plural and its values are of one type, as in
// "votes": {"ann": 1}. Some plurals name a record, and metadata is either.
func holdsMany(key string, values []jsontext.Value) bool {
	words := strings.Split(strcase.ToSnake(key), "_")
	last := words[len(words)-1]
	plural := strings.HasSuffix(last, "s") && !slices.Contains([]string{"ss", "us", "is", "as"}, last[max(len(last)-2, 0):]) || last == "people" || last == "metadata"
	records := []string{"links", "urls", "permissions", "settings", "options", "preferences", "details", "attributes", "stats", "coordinates", "dimensions"}
	return plural && !slices.Contains(records, last) && !slices.ContainsFunc(values, func(v jsontext.Value) bool {
		return strings.Replace(typeOf(v), "integer", "number", 1) != strings.Replace(typeOf(values[0]), "integer", "number", 1)
	})
}

// isMap reports whether earlier objects here were a map, or had none of these
// keys and only values of the same type.
func (s *shape) isMap(keys []string, values []jsontext.Value) bool {
	if len(s.Fields) == 1 && s.Fields[0].Name == anyKey {
		return true
	}
	kind := typeOf(values[0])
	return len(s.Fields) > 0 && len(s.Fields)+len(keys) > 2 &&
		!slices.ContainsFunc(values, func(v jsontext.Value) bool { return typeOf(v) != kind }) &&
		!slices.ContainsFunc(s.Fields, func(f *field) bool {
			return slices.Contains(keys, f.Name) || !slices.Equal(f.Value.Types, []string{kind})
		})
}

// keyedByData reports whether one object looks like a map: most of its keys are
// none that a programmer would choose, or its values are alike, or each repeats its key.
func keyedByData(keys []string, values []jsontext.Value) bool {
	odd, repeated := 0, 0
	for i, key := range keys {
		if !isName(key) {
			odd++
		}
		if repeated == i && values[i].Kind() == '{' && hasOwnKey(key, values[i]) {
			repeated++
		}
	}
	return 2*odd > len(keys) || repeated == len(keys) || len(keys) >= 4 && alike(values)
}

// hasOwnKey reports whether an object's id or name is the key that it stands under.
func hasOwnKey(key string, object jsontext.Value) bool {
	names, values := split(object)
	for i, name := range names {
		if slices.Contains([]string{"id", "key", "name", "login", "username", "slug"}, name) && strings.EqualFold(string(values[i]), `"`+key+`"`) {
			return true
		}
	}
	return false
}

// alike reports whether all the values are objects with the same keys.
func alike(values []jsontext.Value) bool {
	if slices.ContainsFunc(values, func(v jsontext.Value) bool { return v.Kind() != '{' }) {
		return false
	}
	first, _ := split(values[0])
	return len(first) > 1 && !slices.ContainsFunc(values[1:], func(v jsontext.Value) bool {
		keys, _ := split(v)
		return !slices.Equal(keys, first)
	})
}

func isName(key string) bool {
	name, annotation := strings.CutPrefix(key, "@") // as in @odata.nextLink
	name = strings.TrimLeft(name, "_$")
	digits, lower, upper := 0, false, false
	for i, r := range name {
		switch {
		case 'a' <= r && r <= 'z':
			lower = true
		case 'A' <= r && r <= 'Z':
			upper = true
		case i > 0 && (r == '_' || r == '-' || r == '.' && annotation):
		case i > 0 && '0' <= r && r <= '9':
			digits++
		default:
			return false
		}
	}
	// Names have few digits, as line1 and sha256 do. ABC12, user_42 and cus_Nff2H are ids.
	stem := strings.TrimRight(name, "0123456789")
	id := digits > 2 && !strings.HasSuffix(stem, "sha") || !lower || upper && strings.Contains(name, "_") || strings.TrimRight(stem, "_-") != stem
	return name != "" && len(key) <= 48 && (digits == 0 || !id)
}

// Sketch writes what was learned on one line: {id: integer, tags?: [string]}.
func Sketch(learned string) string {
	if learned == "" {
		return ""
	}
	return parse(learned).String()
}

func (s *shape) String() string {
	if s == nil {
		return ""
	}
	var ways []string
	for _, kind := range [...]string{"object", "array", "string", "number", "integer", "boolean", "null"} {
		switch {
		case !slices.Contains(s.Types, kind), kind == "integer" && slices.Contains(s.Types, "number"):
		case kind == "array" && s.Items == nil && s.More:
			ways = append(ways, "[…]")
		case kind == "array":
			ways = append(ways, "["+s.Items.String()+"]")
		case kind == "object":
			ways = append(ways, s.object())
		default:
			ways = append(ways, kind)
		}
	}
	return strings.Join(ways, " | ")
}

func (s *shape) object() string {
	var members []string
	for _, f := range s.Fields {
		name := f.Name
		if f.Optional && name != anyKey {
			name += "?"
		}
		members = append(members, name+": "+f.Value.String())
	}
	if s.More {
		members = append(members, "…")
	}
	return "{" + strings.Join(members, ", ") + "}"
}
