package sketch

import (
	"slices"
	"strings"
)

// Without returns a sketch without the members for which drops is true. drops is given the keys that lead to each.
func Without(sketch string, drops func(keys ...string) bool) string {
	return without(sketch, nil, drops)
}

func without(sketch string, keys []string, drops func(keys ...string) bool) string {
	alternatives := split(sketch, or)
	for i, alternative := range alternatives {
		if item, isList := between(alternative, "[", "]"); isList {
			alternatives[i] = List(without(item, keys, drops))
		} else if members, isObject := between(alternative, "{", "}"); isObject {
			alternatives[i] = "{" + membersWithout(split(members, ", "), keys, drops) + "}"
		}
	}
	return Either(alternatives)
}

func membersWithout(members, keys []string, drops func(keys ...string) bool) string {
	var kept []string
	for _, member := range members {
		key, value, hasValue := strings.Cut(member, ": ")
		inner := append(slices.Clip(keys), strings.TrimSuffix(key, "?"))
		switch {
		case drops(inner...):
		case hasValue:
			kept = append(kept, key+": "+without(value, inner, drops))
		default:
			kept = append(kept, member)
		}
	}
	return strings.Join(kept, ", ")
}
