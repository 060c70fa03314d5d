package provider

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Definitions and previews are handled as Terraform sends them. The framework's own
// types walk the schema for each element, which a thousand tools would make slow.

// precision is the bits in a number of Terraform's.
const precision = 512

// members returns a copy of an object's or a map's, or nil for anything else.
func members(v tftypes.Value) map[string]tftypes.Value {
	var all map[string]tftypes.Value
	if v.Type() == nil || !v.IsKnown() || v.IsNull() || v.As(&all) != nil {
		return nil
	}
	return maps.Clone(all)
}

// items returns those of a list, set or tuple, or nil for anything else.
func items(v tftypes.Value) []tftypes.Value {
	var all []tftypes.Value
	if v.Type() == nil || !v.IsKnown() || v.IsNull() || v.As(&all) != nil {
		return nil
	}
	return all
}

// text returns a string, or "" for anything else.
func text(v tftypes.Value) (s string) {
	if v.Type() != nil && v.IsKnown() {
		_ = v.As(&s) // s stays empty
	}
	return s
}

func isTrue(v tftypes.Value) bool { return v.Equal(tftypes.NewValue(tftypes.Bool, true)) }

func stringValue(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func nullIfEmpty(s string) tftypes.Value {
	if s == "" {
		return tftypes.NewValue(tftypes.String, nil)
	}
	return stringValue(s)
}

func unknown(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, tftypes.UnknownValue) }

// agreed returns what two values of one type have in common, and leaves the rest unknown.
func agreed(a, b tftypes.Value) tftypes.Value {
	if x, y := members(a), members(b); x != nil && y != nil && maps.EqualFunc(x, y, func(_, _ tftypes.Value) bool { return true }) {
		for key := range x {
			x[key] = agreed(x[key], y[key])
		}
		return tftypes.NewValue(a.Type(), x)
	}
	if a.Equal(b) {
		return a
	}
	return unknown(a.Type())
}

// An encoder writes a definition as JSON.
type encoder struct {
	out []byte
	// standIn gives the JSON for a part that is unknown.
	standIn  func(path []string) string
	unknowns [][]string
}

// encodeDefinition returns the JSON, and the paths of the parts that are unknown.
func encodeDefinition(v tftypes.Value, standIn func(path []string) string) ([]byte, [][]string) {
	e := &encoder{standIn: standIn}
	e.value(v, reflect.TypeFor[integration.Definition](), nil)
	return e.out, e.unknowns
}

func asNull([]string) string { return "null" }

// value takes the Go type that v will be read into, or nil where any JSON will do.
func (e *encoder) value(v tftypes.Value, into reflect.Type, path []string) {
	if !v.IsKnown() {
		e.out, e.unknowns = append(e.out, e.standIn(path)...), append(e.unknowns, slices.Clone(path))
		return
	}
	if v.IsNull() {
		e.out = append(e.out, "null"...)
		return
	}
	switch v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		all := members(v)
		e.out = append(e.out, '{')
		for _, key := range slices.Sorted(maps.Keys(all)) {
			e.out = append(append(e.out, api.Quote(key)...), ':')
			e.value(all[key], partOf(into, key), append(path, key))
			e.out = append(e.out, ',')
		}
		e.out = append(bytes.TrimSuffix(e.out, []byte(",")), '}')
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		e.out = append(e.out, '[')
		for i, item := range items(v) {
			e.value(item, partOf(into, ""), append(path, strconv.Itoa(i)))
			e.out = append(e.out, ',')
		}
		e.out = append(bytes.TrimSuffix(e.out, []byte(",")), ']')
	default:
		e.out = append(e.out, scalar(v, into)...)
	}
}

// scalar converts as Terraform does anywhere else: a number or a bool serves as text,
// and text that spells a whole number or a bool serves as one.
func scalar(v tftypes.Value, into reflect.Type) []byte {
	wanted := reflect.Invalid
	if into != nil {
		wanted = into.Kind()
	}
	literal := strconv.FormatBool(isTrue(v))
	switch {
	case v.Type().Is(tftypes.String):
		literal = text(v)
		n, err := strconv.Atoi(literal)
		if wanted == reflect.Int && err == nil {
			return []byte(strconv.Itoa(n))
		}
		if wanted != reflect.Bool || literal != "true" && literal != "false" {
			return api.Quote(literal)
		}
	case v.Type().Is(tftypes.Number):
		var n big.Float
		_ = v.As(&n) // it is a number
		if literal = n.Text('g', -1); n.IsInt() && n.MantExp(nil) <= precision {
			literal = n.Text('f', 0)
		}
		if n.IsInf() { // which JSON cannot spell
			wanted = reflect.String
		}
	}
	if wanted == reflect.String {
		return api.Quote(literal)
	}
	return []byte(literal)
}

// partOf returns the type of a member or an item, or nil if t says nothing of it.
func partOf(t reflect.Type, key string) reflect.Type {
	if t == nil || t == reflect.TypeFor[json.RawMessage]() {
		return nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return partOf(t.Elem(), key)
	case reflect.Map, reflect.Slice:
		return t.Elem()
	case reflect.Struct:
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == key {
				return field.Type
			}
		}
	}
	return nil
}

// decodeValue returns the value that the same JSON has when it is written in HCL.
func decodeValue(data json.RawMessage) (v tftypes.Value, err error) {
	switch data = bytes.TrimSpace(data); data[0] {
	case '{':
		object, err := api.ParseObject(data)
		values, types := map[string]tftypes.Value{}, map[string]tftypes.Type{}
		for i := 0; i < len(object) && err == nil; i++ {
			v, err = decodeValue(object[i].Value)
			values[object[i].Name], types[object[i].Name] = v, v.Type()
		}
		if err != nil {
			return v, err
		}
		return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, values), nil
	case '[':
		var list []json.RawMessage
		err = api.Unmarshal(data, &list)
		values, types := make([]tftypes.Value, len(list)), make([]tftypes.Type, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			values[i], err = decodeValue(list[i])
			types[i] = values[i].Type()
		}
		if err != nil {
			return v, err
		}
		return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, values), nil
	case '"':
		var s string
		err = api.Unmarshal(data, &s)
		return stringValue(s), err
	case 't', 'f':
		return tftypes.NewValue(tftypes.Bool, data[0] == 't'), nil
	case 'n':
		return tftypes.NewValue(tftypes.DynamicPseudoType, nil), nil
	}
	n, _, err := big.ParseFloat(string(data), 10, precision, big.ToNearestEven)
	return tftypes.NewValue(tftypes.Number, n), err
}
