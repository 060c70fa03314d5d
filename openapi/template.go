package openapi

import (
	"iter"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/route"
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
			name, rest, closed := "", "", false
			if key[0] == '{' {
				name, rest, closed = route.CutVariable(key)
			}
			switch {
			case key[0] == '?' && !inQuery:
				inQuery = true
				key = key[1:]
			case closed:
				key = rest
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

// fixedQuery returns the query that a path key or a base URL has.
func fixedQuery(template string) url.Values {
	template, _, _ = strings.Cut(template, "#")
	_, query, hasQuery := strings.Cut(template, "?")
	if !hasQuery {
		return nil
	}
	fixed, _ := url.ParseQuery(query) // It keeps the pairs that it can read.
	return fixed
}
