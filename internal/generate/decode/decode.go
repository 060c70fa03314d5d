// Package decode fills Go values from the files that users write, strictly,
// and gathers every problem with its place.
package decode

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// A Decoder takes a file's shape from Go types and their json tags. A null counts as absent.
type Decoder struct {
	Problems []diagnostic.Diagnostic
	// Special, if set, sees each value first, and reports whether it has dealt with it.
	Special func(n document.Node, v reflect.Value, path []string) bool
	// Unknown, if set, may word the refusal of a key that a struct lacks.
	Unknown func(in reflect.Type, key string) string
}

// Refuse records a problem at n.
func (d *Decoder) Refuse(code diagnostic.Code, n document.Node, path []string, format string, args ...any) {
	problem := diagnostic.Diagnostic{Code: code, Message: fmt.Sprintf(format, args...), Path: slices.Clone(path)}
	d.Problems = append(d.Problems, placedAt(problem, n))
}

// Covers reports whether the value at path, or one around it, could not be read.
// Such a value should not also be reported as missing.
func (d *Decoder) Covers(path []string) bool {
	return slices.ContainsFunc(d.Problems, func(p diagnostic.Diagnostic) bool {
		return path == nil || len(p.Path) <= len(path) && slices.Equal(p.Path, path[:len(p.Path)])
	})
}

// expect reports whether n is of the wanted kind, and records a problem if it is not.
func (d *Decoder) expect(n document.Node, want document.Kind, path []string) bool {
	if n.Kind() != want {
		d.Refuse(diagnostic.WrongType, n, path, "must be %s, not %s", want, n.Kind())
	}
	return n.Kind() == want
}

// Decode fills v, which must be addressable, from n.
func (d *Decoder) Decode(n document.Node, v reflect.Value, path []string) {
	if d.Special != nil && d.Special(n, v, path) {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *json.RawMessage:
		*target = n.AppendJSON(nil)
	case *string:
		// In YAML, people leave the quotes off a version or a year.
		bareNumber := n.Unquoted() && n.Kind() == document.Number
		if bareNumber || d.expect(n, document.String, path) {
			*target = strings.Clone(n.Text())
		}
	case *bool:
		*target = d.expect(n, document.Bool, path) && n.True()
	case *int:
		*target = d.decodeInt(n, path)
	default:
		d.decodeContainer(n, v, path)
	}
}

func (d *Decoder) decodeInt(n document.Node, path []string) int {
	if !d.expect(n, document.Number, path) {
		return 0
	}
	number, _ := document.JSONNumber(n.Text()) // What JSON cannot spell is no whole number either.
	whole, err := strconv.Atoi(strings.TrimSuffix(number, ".0"))
	if err != nil {
		d.Refuse(diagnostic.WrongType, n, path, "must be a whole number, not %s", n.Text())
	}
	return whole
}

func (d *Decoder) decodeContainer(n document.Node, v reflect.Value, path []string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.Decode(n, v.Elem(), path)
	case reflect.String: // It has a type of its own.
		var text string
		d.Decode(n, reflect.ValueOf(&text).Elem(), path)
		v.SetString(text)
	case reflect.Slice:
		d.decodeSlice(n, v, path)
	case reflect.Map:
		d.decodeMap(n, v, path)
	default:
		d.decodeStruct(n, v, path)
	}
}

func (d *Decoder) decodeSlice(n document.Node, v reflect.Value, path []string) {
	if !d.expect(n, document.Array, path) {
		return
	}
	for item := range n.Items() {
		i := v.Len()
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		d.Decode(item, v.Index(i), append(path, strconv.Itoa(i)))
	}
}

func (d *Decoder) decodeMap(n document.Node, v reflect.Value, path []string) {
	v.Set(reflect.MakeMap(v.Type()))
	d.eachMember(n, path, func(key string, member document.Node) {
		if !member.Given() {
			return
		}
		value := reflect.New(v.Type().Elem()).Elem()
		if value.Kind() == reflect.String && member.Kind() == document.Bool {
			// People leave the quotes off a parameter or a header whose value is true.
			value.SetString(strconv.FormatBool(member.True()))
		} else {
			d.Decode(member, value, append(path, key))
		}
		v.SetMapIndex(reflect.ValueOf(strings.Clone(key)), value)
	})
}

// eachMember visits an object's members, and refuses a key that is given twice.
func (d *Decoder) eachMember(n document.Node, path []string, visit func(key string, member document.Node)) {
	if !d.expect(n, document.Object, path) {
		return
	}
	first := map[string]document.Node{}
	for key, member := range n.Written() {
		if earlier, again := first[key]; again {
			d.Refuse(diagnostic.Conflict, member, append(path, key),
				"is given twice; the first is on line %d", earlier.Line())
			continue
		}
		first[key] = member
		visit(key, member)
	}
}

func (d *Decoder) decodeStruct(n document.Node, v reflect.Value, path []string) {
	fields, keys := fieldsOf(v.Type())
	d.eachMember(n, path, func(key string, member document.Node) {
		at := append(path, key)
		field, known := fields[key]
		if !known {
			d.Refuse(diagnostic.UnknownKey, member, at, "%s", d.explainUnknown(v.Type(), key, keys))
			return
		}
		target := v.FieldByIndex(field.Index)
		switch {
		case !member.Given():
		case field.Tag.Get("takes") == "object" && member.Kind() == document.Object:
			d.decodeObjectAsText(member, target, at)
		default:
			d.Decode(member, target, at)
		}
	})
}

// decodeObjectAsText fills a string whose tag says takes:"object" with the object's JSON.
func (d *Decoder) decodeObjectAsText(n document.Node, v reflect.Value, path []string) {
	if d.Special != nil && d.Special(n, v, path) {
		return
	}
	v.SetString(string(n.AppendJSON(nil)))
}

// fieldsOf returns a struct's fields by their JSON keys, and the keys that are worth suggesting.
func fieldsOf(t reflect.Type) (fields map[string]reflect.StructField, keys []string) {
	fields = map[string]reflect.StructField{}
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		fields[key] = field
		if key != "$schema" {
			keys = append(keys, key)
		}
	}
	return fields, keys
}

func (d *Decoder) explainUnknown(in reflect.Type, key string, keys []string) string {
	if d.Unknown != nil {
		if message := d.Unknown(in, key); message != "" {
			return message
		}
	}
	if hint := naming.Suggest(key, keys); hint != "" {
		return "unknown key" + hint
	}
	return "unknown key; the keys here are " + strings.Join(keys, ", ")
}
