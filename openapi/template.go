package openapi

import (
	"iter"
	"strings"
)

// A piece is a run of text, or one {variable}, of a path key.
type piece struct {
	text              string
	variable, inQuery bool
}

// pathPieces splits a path key. Descriptions add a ?query or a #fragment to tell
// operations apart: the first is sent, and the second is passed over, as is RFC
// 6570's {?a,b}.
func pathPieces(key string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		inQuery := false
		for key != "" && key[0] != '#' {
			name, rest, closed := strings.Cut(key, "}")
			switch {
			case key[0] == '?' && !inQuery:
				inQuery = true
				key = key[1:]
			case key[0] == '{' && closed:
				if strings.HasPrefix(name, "{{") {
					rest = strings.TrimPrefix(rest, "}")
				}
				key = rest
				name = strings.TrimLeft(name, "{")
				isVariable := name != "" && name[0] != '?' && name[0] != '&'
				if isVariable && !yield(piece{text: name, variable: true, inQuery: inQuery}) {
					return
				}
			default:
				end := 1 + strings.IndexAny(key[1:]+"#", "{?#")
				if !yield(piece{text: key[:end], inQuery: inQuery}) {
					return
				}
				key = key[end:]
			}
		}
	}
}

// braced respells the variables that a web framework's routes leave in a key,
// /:id and /<int:id>. Either may be plain text, so only a declared name counts.
func braced(key string, declared func(name string) bool) string {
	if !strings.Contains(key, "/:") && !strings.Contains(key, "/<") {
		return key
	}
	segments := strings.Split(key, "/")
	for i, segment := range segments {
		name, rest := frameworkVariable(segment)
		if name != "" && declared(name) && !strings.Contains(key, "{"+name+"}") {
			segments[i] = "{" + name + "}" + rest
		}
	}
	return strings.Join(segments, "/")
}

// frameworkVariable returns the name in a segment that starts with :id or <int:id>, and what follows it.
func frameworkVariable(segment string) (name, rest string) {
	if inner, ok := strings.CutPrefix(segment, ":"); ok {
		end := strings.IndexAny(inner+".", ".:?#")
		return inner[:end], inner[end:]
	}
	inner, rest, closed := strings.Cut(segment, ">")
	if !closed || segment[0] != '<' {
		return "", ""
	}
	return inner[strings.LastIndexAny(inner, "<:")+1:], rest
}
