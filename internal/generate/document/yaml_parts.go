package document

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// The YAML library takes nine tenths of a run, on one core, and its nodes take ten times the
// file's size. So a large file is cut before keys, and the library reads the parts side by side.
// Each part's nodes become cells at once, so few are ever held.
//
// A cut is only a guess. It stands if the library finds that the part before it ends inside just
// the mappings that were expected. Otherwise, and on any error, the file is read whole.

// partBytes is the size after which a part ends at the next chance.
const partBytes = 64 << 10

// maxCutDepth is how deep a key may be for a cut to fall before it. Deeper keys are too often in lists.
const maxCutDepth = 3

// A heading is a line that holds only a key, and so opens a block.
type heading struct {
	text         string
	line, indent int
}

var bareKey = regexp.MustCompile(`^ *(?:[\w/$][^\s#]*|'[^']*'|"[^"\\]*"):\r?\n$`)

// A cut is where a part starts. The zero cut is the start of the file.
type cut struct {
	offset int
	// path holds the headings that enclose the cut, and last the one that follows it.
	path []heading
}

// enclosing returns the headings that a part is read under.
func (c cut) enclosing() []heading { return c.path[:max(0, len(c.path)-1)] }

// fileLine turns a line of the part that starts here into a line of the file.
func (c cut) fileLine(line int) int {
	if len(c.path) == 0 {
		return line
	}
	if line <= len(c.path) {
		return c.path[line-1].line
	}
	return c.path[len(c.path)-1].line + line - len(c.path)
}

// parseYAMLInParts fills the document, or reports that the file must be read whole.
func (d *Document) parseYAMLInParts(ctx context.Context, text string, cuts []cut, limits Limits) bool {
	if len(cuts) < 2 {
		return false
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	parts := make([]*Document, len(cuts))
	parallel.Each(len(cuts), func(i int) {
		end := cut{offset: len(text)}
		if i+1 < len(cuts) {
			end = cuts[i+1]
		}
		if ctx.Err() == nil {
			parts[i] = parsePart(ctx, text, cuts[i], end, limits)
		}
		if parts[i] == nil {
			giveUp()
		}
	})
	if ctx.Err() != nil {
		return false
	}
	d.join(parts, cuts)
	return true
}

// findCuts returns the starts of parts of about this size. Each is before a heading that only headings enclose.
func findCuts(text string, size int) []cut {
	cuts := []cut{{}}
	var path []heading
	var end, number int
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		number++
		content := strings.TrimLeft(line, " ")
		if content == "" || content[0] == '#' || content[0] == '\n' || content[0] == '\r' {
			continue
		}
		if len(path) == 0 && (strings.HasPrefix(line, "%YAML") || strings.TrimSpace(line) == "---") {
			continue
		}
		if line[0] == '%' || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...") {
			return nil // Only a reading of the whole can tell how many documents there are.
		}
		h := heading{text: line, line: number, indent: len(line) - len(content)}
		depth := len(path)
		for depth > 0 && path[depth-1].indent >= h.indent {
			depth--
		}
		// Before a mapping's first key there is nothing to join to.
		hasSibling := depth < len(path)
		path = append(path[:depth], h)
		if start-cuts[len(cuts)-1].offset >= size && hasSibling && len(path) <= maxCutDepth && allBare(path) {
			cuts = append(cuts, cut{offset: start, path: slices.Clone(path)})
		}
	}
	return cuts
}

func allBare(path []heading) bool {
	for _, h := range path {
		if !bareKey.MatchString(h.text) {
			return false
		}
	}
	return true
}

// parsePart reads the text between two cuts. It returns nil if that part cannot stand alone.
func parsePart(ctx context.Context, text string, start, end cut, limits Limits) *Document {
	text = text[start.offset:end.offset]
	// The library ends a line at a lone carriage return, and findCuts does not.
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		return nil
	}
	var lead string
	for _, h := range start.enclosing() {
		lead += h.text
	}
	text, substituted := substitute(lead + text)
	root, err := loadYAML(ctx, strings.NewReader(text), limits)
	if err != nil || !endsInside(root, start, end.path) {
		return nil
	}
	part := &Document{}
	tree := newYAMLTree(part, limits, substituted)
	// Aliases share one limit and merged keys yield to later ones, so both need the whole file.
	size, err := tree.measure(root)
	if err != nil || tree.aliased > 0 || tree.write(root, size) != nil || tree.merged {
		return nil
	}
	for i, line := range part.lines {
		part.lines[i] = uint32(start.fileLine(int(line)))
	}
	return part
}

// endsInside reports whether a part's last value lies in just the block mappings that the next part's path continues.
func endsInside(n *yaml.Node, start cut, path []heading) bool {
	for i, h := range path {
		if n.Kind != yaml.MappingNode || n.Style != 0 || n.Content[0].Column != h.indent+1 {
			return false
		}
		lastKey := n.Content[len(n.Content)-2]
		if i < len(path)-1 && start.fileLine(lastKey.Line) != h.line {
			return false
		}
		n = n.Content[len(n.Content)-1]
	}
	return true
}

// join fills the document with the parts' cells. A part's members continue the mappings that the one before left open.
func (d *Document) join(parts []*Document, cuts []cut) {
	var size extent
	for _, part := range parts {
		size.cells += int64(len(part.cells))
		size.bytes += int64(len(part.text))
	}
	d.reserve(size)
	var text strings.Builder
	text.Grow(int(size.bytes))

	// open holds the cells of the mappings that enclose the next cut, from the root inward.
	var open []int
	for i, part := range parts {
		// The part starts with those mappings and their keys, which the document has already.
		repeated := max(0, 2*len(open)-1)
		shift := len(d.cells) - repeated
		d.appendCells(part, repeated, text.Len())
		text.WriteString(part.text)
		for depth, at := range open {
			end := shift + int(part.next(uint32(2*depth)))
			d.cells[at].size = uint32(end - at - 1)
			d.cells[at].flags |= wide
		}
		if i+1 == len(parts) {
			break
		}
		last := part.lastValues(len(cuts[i+1].path))
		for depth, at := range last {
			if at < repeated {
				last[depth] = open[depth]
			} else {
				last[depth] = at + shift
			}
		}
		open = last
	}
	d.text = text.String()
}

// appendCells adds a part's cells from the given one on. Its text will start at textOffset.
func (d *Document) appendCells(part *Document, from, textOffset int) {
	for _, c := range part.cells[from:] {
		if c.kind < Array {
			c.at += uint32(textOffset)
		}
		d.cells = append(d.cells, c)
	}
	d.lines = append(d.lines, part.lines[from:]...)
	d.columns = append(d.columns, part.columns[from:]...)
}

// lastValues returns the cells of the root, its last value, that one's last value and so on: count in all.
func (d *Document) lastValues(count int) []int {
	cells := []int{0}
	for len(cells) < count {
		object := uint32(cells[len(cells)-1])
		last := object
		for at := object + 1; at < d.next(object); at = d.next(at) {
			last = at
		}
		cells = append(cells, int(last))
	}
	return cells
}
