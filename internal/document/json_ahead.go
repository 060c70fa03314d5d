package document

import (
	"bytes"
	"sync"
)

// aheadFrom is the size from which a second core pays.
const aheadFrom = 256 << 10

// A scout scans the objects in the second half of a text while the first half is
// being scanned. It cannot know what encloses them, or even that a brace is not
// inside a string. But what is at an offset depends on the text alone, so each
// object that the scanner does arrive at can be taken as the scout found it.
type scout struct {
	from  int
	done  sync.WaitGroup
	cells []cell
	found []scouted
}

type scouted struct {
	start, end  int // in the text
	first, last int // in the cells
	depth       int
}

func newScout(main *scanner) *scout {
	c := &scout{from: len(main.text) / 2}
	s := scanner{text: main.text, cells: make([]cell, 0, cap(main.cells)/2), maxDepth: main.maxDepth, stopped: main.stopped}
	c.done.Go(func() {
		// A failure can cost a pass over the rest of the text, so few are borne.
		for i, failures := c.from, 0; failures < 8; {
			skipped := nextObject(s.text[i:])
			if skipped < 0 {
				break
			}
			f := scouted{start: i + skipped, first: len(s.cells)}
			s.deepest = 0
			if f.end = s.value(f.start, 0); f.end == invalid {
				s.cells, i, failures = s.cells[:f.first], f.start+1, failures+1
				continue
			}
			f.last, f.depth = len(s.cells), s.deepest
			c.found, i = append(c.found, f), f.end
		}
		c.cells = s.cells
	})
	return c
}

// nextObject finds a brace that is not plainly part of a template, as in "/pets/{id}".
func nextObject(text []byte) int {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(text[at:], '{')
		if at += skipped; skipped < 0 || at+1 == len(text) {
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
	s.cells = append(s.cells, c.cells[f.first:f.last]...)
	return f.end, true
}
