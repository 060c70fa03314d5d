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

// Fail records a problem at n.
func (d *Decoder) Fail(n document.Node, path []string, format string, args ...any) {
	d.Problems = append(d.Problems, diagnostic.Diagnostic{
		Code: diagnostic.Invalid, Message: fmt.Sprintf(format, args...), Path: slices.Clone(path), File: n.Document().Name, Line: n.Line(),
	})
}

// Covers reports whether the value at path, or one around it, could not be read.
// Such a value should not also be reported as missing.
func (d *Decoder) Covers(path []string) bool {
	return slices.ContainsFunc(d.Problems, func(p diagnostic.Diagnostic) bool {
		return path == nil || len(p.Path) <= len(path) && slices.Equal(p.Path, path[:len(p.Path)])
	})
}

func (d *Decoder) is(n document.Node, want document.Kind, path []string) bool {
	if n.Kind() != want {
		d.Fail(n, path, "must be %s, not %s", want, n.Kind())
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
		if n.Unquoted() && n.Kind() == document.Number || d.is(n, document.String, path) {
			*target = strings.Clone(n.Text())
		}
	case *bool:
		*target = d.is(n, document.Bool, path) && n.True()
	case *int:
		if d.is(n, document.Number, path) {
			number, _ := document.JSONNumber(n.Text())
			var err error
			if *target, err = strconv.Atoi(strings.TrimSuffix(number, ".0")); err != nil {
				d.Fail(n, path, "must be a whole number, not %s", n.Text())
			}
		}
	default:
		d.decodeContainer(n, v, path)
	}
}

func (d *Decoder) decodeContainer(n document.Node, v reflect.Value, path []string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.Decode(n, v.Elem(), path)
	case reflect.Slice:
		if !d.is(n, document.Array, path) {
			return
		}
		for item := range n.Items() {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			d.Decode(item, v.Index(v.Len()-1), append(path, strconv.Itoa(v.Len()-1)))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		d.members(n, path, func(key string, member document.Node) {
			if member.Given() {
				value := reflect.New(v.Type().Elem()).Elem()
				d.Decode(member, value, append(path, key))
				v.SetMapIndex(reflect.ValueOf(strings.Clone(key)), value)
			}
		})
	default:
		d.decodeStruct(n, v, path)
	}
}

func (d *Decoder) members(n document.Node, path []string, each func(key string, member document.Node)) {
	if !d.is(n, document.Object, path) {
		return
	}
	first := map[string]document.Node{}
	for key, member := range n.Written() {
		if earlier, again := first[key]; again {
			d.Fail(member, append(path, key), "is given twice; the first is on line %d", earlier.Line())
			continue
		}
		first[key] = member
		each(key, member)
	}
}

func (d *Decoder) decodeStruct(n document.Node, v reflect.Value, path []string) {
	var keys []string
	fields := map[string]reflect.StructField{}
	for field := range v.Type().Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			if fields[key] = field; key != "$schema" {
				keys = append(keys, key)
			}
		}
	}
	d.members(n, path, func(key string, member document.Node) {
		switch field, known := fields[key]; {
		case !known && d.Unknown != nil && d.Unknown(v.Type(), key) != "":
			d.Fail(member, append(path, key), "%s", d.Unknown(v.Type(), key))
		case !known && naming.Suggest(key, keys) != "":
			d.Fail(member, append(path, key), "unknown key%s", naming.Suggest(key, keys))
		case !known:
			d.Fail(member, append(path, key), "unknown key; the keys here are %s", strings.Join(keys, ", "))
		case !member.Given():
		case field.Tag.Get("takes") == "object" && member.Kind() == document.Object:
			if target := v.FieldByIndex(field.Index); d.Special == nil || !d.Special(member, target, append(path, key)) {
				target.SetString(string(member.AppendJSON(nil)))
			}
		default:
			d.Decode(member, v.FieldByIndex(field.Index), append(path, key))
		}
	})
}
