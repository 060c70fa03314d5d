package sketch

import "strings"

// Brief returns only the keys of a sketch, and as many of them as fit in about size bytes:
//
//	{id, tags, owner: {login, …}, …}
//
// The keys of an outer object come before any of an inner one.
func Brief(sketch string, size int) string {
	for _, alternative := range split(sketch, or) {
		if inner, isList := between(alternative, "[", "]"); isList && strings.Contains(inner, "{") {
			return "[" + Brief(inner, size) + "]"
		}
		if members, isObject := between(alternative, "{", "}"); isObject {
			return "{" + briefMembers(split(members, ", "), size) + "}"
		}
	}
	return sketch
}

func briefMembers(members []string, size int) string {
	const fewMembers = 8
	var keys, values []string
	isWhole := true
	for _, member := range members {
		parts := split(member, ": ")
		key := strings.TrimSuffix(parts[0], "?")
		// An API that links everything would otherwise show nothing else.
		isLink := strings.HasSuffix(key, "_url") && len(members) > fewMembers
		if isLink || key == More || len(key) > size && keys != nil {
			isWhole = false
			continue
		}
		size -= len(key) + len(", ")
		keys = append(keys, key)
		values = append(values, strings.Join(parts[1:], ": "))
	}
	for i, value := range values {
		const smallest = len(": {id, …}")
		if strings.Contains(value, "{") && size >= smallest {
			// Each object that follows keeps some room, as the one that says how to page often comes last.
			kept := min(size/2, 3*smallest*countObjects(values[i+1:]))
			inner := ": " + Brief(value, size-kept)
			keys[i] += inner
			size -= len(inner)
		}
	}
	if !isWhole {
		keys = append(keys, More)
	}
	return strings.Join(keys, ", ")
}

func countObjects(values []string) (n int) {
	for _, value := range values {
		if strings.Contains(value, "{") {
			n++
		}
	}
	return n
}

func between(text, opening, closing string) (string, bool) {
	inner, opens := strings.CutPrefix(text, opening)
	inner, closes := strings.CutSuffix(inner, closing)
	return inner, opens && closes
}

// split cuts a sketch at each separator that is not inside brackets.
func split(text, separator string) (parts []string) {
	depth := 0
	start := 0
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '{' || text[i] == '[':
			depth++
		case text[i] == '}' || text[i] == ']':
			depth--
		case depth == 0 && i >= start && strings.HasPrefix(text[i:], separator):
			parts = append(parts, text[start:i])
			start = i + len(separator)
		}
	}
	return append(parts, text[start:])
}
