// Package action checks and fills in the requests of hand-written tools.
package action

import (
	"fmt"
	"regexp"
	"strings"
)

// A Template is text in which ${{ inputs.NAME }} stands for an input.
type Template []Piece

// A Piece is literal text, or else the name of an input.
type Piece struct{ Text, Input string }

const longestName = 64

var expression = regexp.MustCompile(`^\s*inputs\.([A-Za-z0-9_.-]+)\s*$`)

// Parse splits text at its expressions.
func Parse(text string) (Template, error) {
	var t Template
	for text != "" {
		literal, rest, found := strings.Cut(text, "${{")
		if literal != "" {
			t = append(t, Piece{Text: literal})
		}
		if !found {
			break
		}
		inner, after, closed := strings.Cut(rest, "}}")
		m := expression.FindStringSubmatch(inner)
		if !closed || m == nil || len(m[1]) > longestName {
			written := strings.TrimSuffix("${{"+rest, after)
			return nil, fmt.Errorf("${{ inputs.NAME }} is the only expression, and %q is not one", written)
		}
		t = append(t, Piece{Input: m[1]})
		text = after
	}
	return t, nil
}

// Only returns the input's name if the template is exactly one expression.
func (t Template) Only() (string, bool) {
	if len(t) != 1 {
		return "", false
	}
	return t[0].Input, t[0].Input != ""
}
