package document

import (
	"bytes"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// aheadFrom is the size from which a second core pays.
const aheadFrom = 256 << 10

// A scout scans the objects in the second half of a text while the first half is
// being scanned. It cannot know what encloses them, or even that a brace is not
// inside a string. But what is at an offset depends on the text alone, so each
// object that the scanner does arrive at can be taken as the scout found it.
type scout struct {
	from int
	done parallel.Group
	// Both write into one array, the scout from its cell number offset on. The scanner's
	// slice is capped where unread cells begin, so too low a guess costs only a copy.
	array  []cell
	offset int
	cells  []cell
	found  []scouted
}

type scouted struct {
	start, end  int // in the text
	first, last int // in the cells
	depth       int
}

func newScout(main *scanner) *scout {
	// The scout takes a little more than half, since the scanner also copies what it has found.
	c := &scout{from: len(main.text) / 100 * 45}
	c.offset = guessCells(main.text[:c.from])
	c.array = make([]cell, c.offset+guessCells(main.text[c.from:]))
	main.cells = c.array[:0:c.offset]
	s := scanner{text: main.text, cells: c.array[c.offset:c.offset], maxDepth: main.maxDepth, stopped: main.stopped}
	c.done.Go(func() {
		// A failure can cost a pass over the rest of the text, so the scout gives up after a few.
		for i, failures := c.from, 0; failures < 8; {
			skipped := nextObject(s.text[i:])
			if skipped < 0 {
				break
			}
			f := scouted{start: i + skipped, first: len(s.cells)}
			s.deepest = 0
			f.end = s.value(f.start, 0)
			if f.end == invalid {
				s.cells = s.cells[:f.first]
				i = f.start + 1
				failures++
				continue
			}
			f.last = len(s.cells)
			f.depth = s.deepest
			c.found = append(c.found, f)
			i = f.end
		}
		c.cells = s.cells
	})
	return c
}

// guessCells samples text, and errs high. Memory that is allocated is cleared, and
// so paged in, whether it is used or not.
func guessCells(text []byte) int {
	const samples, size = 256, 256
	var marks, seen int
	for at := 0; at+size <= len(text); at += max(len(text)/samples, size) {
		// One of these follows each key, and one precedes each member or item.
		for _, mark := range [...]string{`":`, ",", "{", "["} {
			marks += bytes.Count(text[at:at+size], []byte(mark))
		}
		seen += size
	}
	return int(1.1*float64(marks)/float64(max(seen, 1))*float64(len(text))) + 8
}

// nextObject finds a brace that is not plainly part of a template, as in "/pets/{id}".
func nextObject(text []byte) int {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(text[at:], '{')
		at += skipped
		if skipped < 0 || at+1 == len(text) {
			return -1
		}
		if next := text[at+1]; next == '"' || next <= ' ' {
			return at
		}
	}
}

// take appends the object at offset i if the scout found it, and returns its end.
func (c *scout) take(s *scanner, i, depth int) (int, bool) {
	c.done.Wait()
	for len(c.found) > 0 && c.found[0].start < i {
		c.found = c.found[1:]
	}
	if len(c.found) == 0 || c.found[0].start != i || depth+c.found[0].depth >= s.maxDepth {
		return 0, false
	}
	f := c.found[0]
	if cap(s.cells) > 0 && &s.cells[:1][0] == &c.array[0] {
		s.cells = c.array[:len(s.cells):min(c.offset+f.last, len(c.array))]
	}
	s.cells = append(s.cells, c.cells[f.first:f.last]...)
	return f.end, true
}
