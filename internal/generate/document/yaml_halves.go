package document

import (
	"context"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// halveFrom is the size from which a second core pays.
const halveFrom = 128 << 10

// A heading is a line that holds only a key, and so opens a block.
type heading struct {
	text         string
	line, indent int
}

var bareKey = regexp.MustCompile(`^ *(?:[\w/$][^\s#]*|'[^']*'|"[^"\\]*"):\r?\n$`)

// loadInHalves has the YAML library read the two halves of a large file at once,
// since it takes nine tenths of the run. The cut falls before a key, and the
// second half is read under the keys that enclose that one.
//
// The cut is only a guess. It stands if the library finds the first half to end
// inside just those mappings; otherwise, and on any error (an alias across the
// cut, say), the result is nil and the file is read whole.
func loadInHalves(ctx context.Context, text string, limits Limits) *yaml.Node {
	if len(text) < halveFrom || strings.Contains(text, "\n...") {
		return nil
	}
	cut, path := findCut(text)
	if path == nil {
		return nil
	}
	enclosing := path[:len(path)-1]
	at := path[len(path)-1]
	var lead strings.Builder // blank but for the enclosing keys, so that lines keep their numbers
	line := 1
	for _, h := range enclosing {
		lead.WriteString(strings.Repeat("\n", h.line-line) + h.text)
		line = h.line + 1
	}
	lead.WriteString(strings.Repeat("\n", at.line-line))

	var second *yaml.Node
	var group parallel.Group
	group.Go(func() {
		half := io.MultiReader(strings.NewReader(lead.String()), strings.NewReader(text[cut:]))
		second, _ = loadYAML(ctx, half, limits)
	})
	first, _ := loadYAML(ctx, strings.NewReader(text[:cut]), limits)
	group.Wait()
	if first == nil || second == nil || !join(first, second, path) {
		return nil
	}
	return first
}

// findCut returns the offset of the first heading past the middle that only
// headings enclose, and those headings with it last.
func findCut(text string) (int, []heading) {
	var path []heading
	var offset, number int
	for line := range strings.Lines(text) {
		number++
		offset += len(line)
		content := strings.TrimLeft(line, " ")
		if content == "" || content[0] == '#' || content[0] == '\n' || content[0] == '\r' {
			continue
		}
		h := heading{text: line, line: number, indent: len(line) - len(content)}
		for len(path) > 0 && path[len(path)-1].indent >= h.indent {
			path = path[:len(path)-1]
		}
		// Deeper keys are too often in lists, and "paths" has no first member to cut before.
		sibling := len(path) == 0 || path[len(path)-1].line < number-1
		path = append(path, h)
		if offset > len(text)/2 && len(path) <= 3 && sibling && allBare(path) {
			return offset - len(line), path
		}
	}
	return 0, nil
}

func allBare(path []heading) bool {
	for _, h := range path {
		if !bareKey.MatchString(h.text) {
			return false
		}
	}
	return true
}

// join appends the second half's members to the first's, along path.
func join(first, second *yaml.Node, path []heading) bool {
	h := path[0]
	for _, n := range []*yaml.Node{first, second} {
		if n.Kind != yaml.MappingNode || n.Style != 0 || n.Content[0].Column != h.indent+1 {
			return false
		}
	}
	rest := second.Content
	if rest[0].Line != h.line {
		return false
	}
	if len(path) > 1 {
		last := first.Content[len(first.Content)-2:]
		if last[0].Line != h.line || !join(last[1], rest[1], path[1:]) {
			return false
		}
		rest = rest[2:]
	}
	first.Content = append(first.Content, rest...)
	return true
}
