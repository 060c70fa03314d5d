package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// This file finds the properties that only answers have, so that a record can be put back as it was read.

// ReadOnly returns a JSON Pointer to each readOnly property of the object at n.
func (r *Reader) ReadOnly(n document.Node) []string {
	g := r.gather(true, []document.Node{n})
	var pointers []string
	for _, p := range g.properties() {
		if r.isReadOnly(p.nodes) {
			pointers = append(pointers, string(jsontext.Pointer("").AppendToken(p.name)))
		}
	}
	return pointers
}

// A ReadOnlyFinder finds the readOnly properties of closed objects. Any other object takes them as it is.
type ReadOnlyFinder struct{ finder Finder }

// NewReadOnlyFinder returns a finder that is safe for concurrent use.
func NewReadOnlyFinder() *ReadOnlyFinder {
	return &ReadOnlyFinder{finder: Finder{wanted: func(s *Schema) bool { return s.extras().readOnly != nil }}}
}

// maxReadOnlyObjects bounds the objects that are visited for one value, since its schemas can be recursive.
const maxReadOnlyObjects = 100

// A level is a place in a value, with each schema that may apply there.
type level struct {
	at      jsontext.Pointer
	schemas []*Schema
}

// Within returns JSON Pointers to the properties in a value of s, which stands at the given place. The
// nearest come first. A list needs no step, and * stands for each value of a map.
func (f *ReadOnlyFinder) Within(at jsontext.Pointer, s *Schema) (pointers []string) {
	if !f.finder.In(s) {
		return nil
	}
	levels := []level{{at: at, schemas: []*Schema{s}}}
	for i := 0; i < min(len(levels), maxReadOnlyObjects) && isShallow(levels[i].at); i++ {
		here := levels[i]
		fields, _ := fieldsOf(here.schemas)
		var names document.Set[string]
		for _, object := range withInner(here.schemas) {
			for _, name := range object.extras().readOnly {
				if fields[name] == nil && names.Add(name) { // Another alternative may take it.
					pointers = append(pointers, string(here.at.AppendToken(name)))
				}
			}
		}
		if len(fields) > 1 {
			delete(fields, anyKey) // It would stand for the named fields too.
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if slices.ContainsFunc(fields[name], f.finder.In) {
				levels = append(levels, level{at: here.at.AppendToken(name), schemas: fields[name]})
			}
		}
	}
	return pointers
}

func isShallow(at jsontext.Pointer) bool { return strings.Count(string(at), "/") <= searchDepth }
