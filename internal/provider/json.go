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

// precision is how many bits Terraform keeps of a number.
const precision = 512

// An encoder writes a definition or a profile as JSON.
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

// value writes v, which is at that path. into is the Go type that it will be read into, or nil where any JSON will do.
func (e *encoder) value(v tftypes.Value, into reflect.Type, path []string) {
	if !v.IsKnown() {
		e.out = append(e.out, e.standIn(path)...)
		e.unknowns = append(e.unknowns, slices.Clone(path))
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
			// In YAML a null unless is one that was left empty, and is refused. Here it is how one is left out.
			if key == "unless" && all[key].IsNull() && matchesAny(path, approvalParts...) {
				continue
			}
			e.out = append(e.out, api.Quote(key)...)
			e.out = append(e.out, ':')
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
		if isBoundAsText(v, path) {
			e.out = append(e.out, text(v)...)
			return
		}
		e.out = append(e.out, scalar(v, into)...)
	}
}

// isBoundAsText reports whether a value is a bound in a condition, and is text that spells
// a number. That is what -var gives a variable that has no type.
func isBoundAsText(v tftypes.Value, path []string) bool {
	if !matchesAny(path, "*.tools.approval.*.unless.**", "tools.*.approval.unless.**") {
		return false
	}
	bounds := []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems",
	}
	_, err := strconv.ParseFloat(text(v), 64)
	return slices.Contains(bounds, path[len(path)-1]) && err == nil && json.Valid([]byte(text(v)))
}

// scalar returns a string, a number or a bool as JSON. It converts as Terraform does anywhere else:
// a number or a bool serves as text, and text that spells a whole number or a bool serves as one.
func scalar(v tftypes.Value, into reflect.Type) []byte {
	wanted := reflect.Invalid
	if into != nil {
		wanted = into.Kind()
	}
	if v.Type().Is(tftypes.String) {
		return convertText(text(v), wanted)
	}
	literal := strconv.FormatBool(isTrue(v))
	if v.Type().Is(tftypes.Number) {
		var n big.Float
		_ = v.As(&n) // it is a number
		literal = formatNumber(&n)
		if n.IsInf() { // JSON has no number for infinity
			wanted = reflect.String
		}
	}
	if wanted == reflect.String {
		return api.Quote(literal)
	}
	return []byte(literal)
}

// convertText returns text as the kind of JSON that is wanted if it spells one, and otherwise as a string.
func convertText(literal string, wanted reflect.Kind) []byte {
	if n, err := strconv.Atoi(literal); wanted == reflect.Int && err == nil {
		return []byte(strconv.Itoa(n))
	}
	if wanted == reflect.Bool && (literal == "true" || literal == "false") {
		return []byte(literal)
	}
	return api.Quote(literal)
}

// formatNumber writes a whole number with all its digits, if Terraform holds them all.
func formatNumber(n *big.Float) string {
	if n.IsInt() && n.MantExp(nil) <= precision {
		return n.Text('f', 0)
	}
	return n.Text('g', -1)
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
func decodeValue(data json.RawMessage) (tftypes.Value, error) {
	data = bytes.TrimSpace(data)
	switch data[0] {
	case '{':
		return decodeObject(data)
	case '[':
		return decodeTuple(data)
	case '"':
		var s string
		err := api.Unmarshal(data, &s)
		return stringValue(s), err
	case 't', 'f':
		return tftypes.NewValue(tftypes.Bool, data[0] == 't'), nil
	case 'n':
		return tftypes.NewValue(tftypes.DynamicPseudoType, nil), nil
	}
	n, _, err := big.ParseFloat(string(data), 10, precision, big.ToNearestEven)
	return tftypes.NewValue(tftypes.Number, n), err
}

func decodeObject(data json.RawMessage) (tftypes.Value, error) {
	object, err := api.ParseObject(data)
	if err != nil {
		return tftypes.Value{}, err
	}
	values := attributes{}
	types := map[string]tftypes.Type{}
	for _, member := range object {
		value, err := decodeValue(member.Value)
		if err != nil {
			return tftypes.Value{}, err
		}
		values[member.Name] = value
		types[member.Name] = value.Type()
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, values), nil
}

func decodeTuple(data json.RawMessage) (tftypes.Value, error) {
	var list []json.RawMessage
	if err := api.Unmarshal(data, &list); err != nil {
		return tftypes.Value{}, err
	}
	values := make([]tftypes.Value, len(list))
	types := make([]tftypes.Type, len(list))
	for i, item := range list {
		value, err := decodeValue(item)
		if err != nil {
			return tftypes.Value{}, err
		}
		values[i] = value
		types[i] = value.Type()
	}
	return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, values), nil
}
