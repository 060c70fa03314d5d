package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Definitions and previews are handled as Terraform sends them. The framework's own
// types walk the schema for each element, which a thousand tools would make slow.

// attributes holds the attributes of a resource or an object, by name.
type attributes = map[string]tftypes.Value

// isGiven reports whether a value is there, known and not null.
func isGiven(v tftypes.Value) bool { return v.Type() != nil && v.IsKnown() && !v.IsNull() }

// members returns a copy of the members of an object or a map, or nil for anything else.
func members(v tftypes.Value) attributes {
	var all attributes
	if !isGiven(v) || v.As(&all) != nil {
		return nil
	}
	return maps.Clone(all)
}

// items returns the items of a list, set or tuple, or nil for anything else.
func items(v tftypes.Value) []tftypes.Value {
	var all []tftypes.Value
	if !isGiven(v) || v.As(&all) != nil {
		return nil
	}
	return all
}

// text returns a string, or "" for anything else.
func text(v tftypes.Value) (s string) {
	if isGiven(v) {
		_ = v.As(&s) // for another type, s stays empty
	}
	return s
}

// knownTexts returns the known items of a set or a list of strings. It returns nil only if that is null or unknown.
func knownTexts(v tftypes.Value) []string {
	if !isGiven(v) {
		return nil
	}
	texts := []string{}
	for _, item := range items(v) {
		if item.IsKnown() {
			texts = append(texts, text(item))
		}
	}
	return texts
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
	inA := members(a)
	inB := members(b)
	anyValues := func(_, _ tftypes.Value) bool { return true }
	sameKeys := inA != nil && inB != nil && maps.EqualFunc(inA, inB, anyValues)
	if sameKeys {
		for key := range inA {
			inA[key] = agreed(inA[key], inB[key])
		}
		return tftypes.NewValue(a.Type(), inA)
	}
	if a.Equal(b) {
		return a
	}
	return unknown(a.Type())
}
