package decode

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Problem is one fault in a file. The public packages convert it to their own.
type Problem struct {
	File    string
	Line    int
	Path    []string
	Message string
}

func (p Problem) String() string {
	text := p.Message
	if len(p.Path) > 0 {
		text = Dotted(p.Path) + ": " + text
	}
	if p.File != "" {
		text = document.Place(p.File, p.Line) + ": " + text
	}
	return text
}

// List words all the problems of one thing, such as a definition.
func List[P fmt.Stringer](thing string, problems []P) string {
	if len(problems) == 1 {
		return problems[0].String()
	}
	var b strings.Builder
	fmt.Fprintf(&b, "the %s has %d problems:", thing, len(problems))
	for _, p := range problems {
		b.WriteString("\n  " + p.String())
	}
	return b.String()
}

// Dotted joins a path's keys, quoting those that would be misread.
func Dotted(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		if keys[i] = key; key == "" || strings.ContainsAny(key, ".:\" \t\r\n") {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

// Line returns the line of the value at path, or of the nearest one around it.
func Line(n document.Node, path []string) int {
	for _, key := range path {
		next := n.Get(key)
		if i, err := strconv.Atoi(key); err == nil {
			if items := slices.Collect(n.Items()); i >= 0 && i < len(items) {
				next = items[i]
			}
		}
		if !next.Given() {
			break
		}
		n = next
	}
	return n.Line()
}
