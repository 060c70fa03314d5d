// Package diagnostic is how Spotlight says what is wrong, and where: a warning about
// a tool set, or a problem with a definition, a profile or a call's inputs.
//
// Programs should act on a diagnostic's Code and Path. Its Message is for people and models, and may change.
package diagnostic

import (
	"fmt"
	"strconv"
	"strings"
)

// Diagnostic is one thing that is wrong, or that a person should know.
type Diagnostic struct {
	Code Code `json:"code"`
	// Tool is the name of the tool that a warning concerns, even if it was passed over.
	Tool string `json:"tool,omitempty"`
	// PassedOver says that the warning's operation is not among the tools.
	PassedOver bool `json:"passedOver,omitzero"`
	// Message says what is wrong. It does not repeat Path.
	Message string `json:"message"`

	// Path holds the keys, and the positions in lists, that lead to the fault in a definition, a profile or inputs.
	Path []string `json:"path,omitempty"`
	// At is the place in an API's description, as a reference from its first file.
	At string `json:"at,omitempty"`
	// File, Line and Column are the place in text. Lines and columns count from 1, and are 0 where they are not known.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`

	// Adjust, when set, is the line of YAML under tools.adjust that settles a warning.
	Adjust string `json:"adjust,omitempty"`
}

// String gives the file and line, the path and the message, as far as each is known.
func (d Diagnostic) String() string {
	text := d.Message
	if len(d.Path) > 0 {
		text = JoinPath(d.Path) + ": " + text
	}
	if d.File != "" {
		text = d.Place() + ": " + text
	}
	return text
}

// Place gives "file:line", the file alone if no line is known, or "".
func (d Diagnostic) Place() string {
	if d.File == "" || d.Line == 0 {
		return d.File
	}
	return d.File + ":" + strconv.Itoa(d.Line)
}

// JoinPath joins a path's keys with dots, and quotes those that would be misread.
func JoinPath(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = key
		if key == "" || strings.ContainsAny(key, ".:\" \t\r\n") {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

// List words all the problems of one thing, such as a definition.
func List(thing string, problems []Diagnostic) string {
	if len(problems) == 1 {
		return problems[0].String()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "the %s has %d problems:", thing, len(problems))
	for _, problem := range problems {
		text.WriteString("\n  " + problem.String())
	}
	return text.String()
}
