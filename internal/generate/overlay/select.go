package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// maxQueryBytes bounds a JSONPath query, and so how deep its parser recurses.
const maxQueryBytes = 16 << 10

// A selector finds what JSONPath queries match.
//
// The library parses each query and makes its comparisons. Its own walk is not used, because that
// needs the whole description as Go maps, and can be neither bounded nor stopped.
type selector struct {
	root   *entry
	meter  *meter
	parser *jsonpath.Parser
	// trail holds the children that lead to the value being visited.
	trail []child
	filters
}

func newSelector(root *entry, m *meter) *selector {
	s := &selector{root: root, meter: m}
	s.parser = jsonpath.NewParser(jsonpath.WithRegistry(s.functions()))
	return s
}

// find returns the entries that a query in an overlay matches, each once.
func (s *selector) find(written document.Node) ([]*entry, error) {
	query, err := s.parse(written)
	if err != nil {
		return nil, err
	}
	s.resetFilters()
	var found document.Set[*entry]
	s.walk(query.Segments(), s.root.value, func(value) bool {
		e := s.root
		for _, c := range s.trail {
			e = e.at(c)
		}
		found.Add(e)
		return s.meter.spend(len(s.trail) + 1)
	})
	if s.meter.err != nil {
		return nil, written.Errorf("%w", s.meter.err)
	}
	return found.List(), nil
}

func (s *selector) parse(written document.Node) (*spec.PathQuery, error) {
	if written.Kind() != document.String {
		return nil, written.Errorf("%s must be a JSONPath query, not %s", written.Key(), written.Kind())
	}
	// A YAML block scalar ends with a line break, which RFC 9535 does not allow.
	text := strings.TrimSpace(written.Text())
	if len(text) > maxQueryBytes {
		return nil, written.Errorf("%w: %s is longer than %d bytes", document.ErrLimit, written.Key(), maxQueryBytes)
	}
	path, err := s.parser.Parse(text)
	if err != nil {
		return nil, written.Errorf("%s is not a query that RFC 9535 allows (%w); a name that is not "+
			"letters, digits and _ goes in brackets, as in $.paths['/pets'].get['x-internal']", written.Key(), err)
	}
	return path.Query(), nil
}

// walk calls found with each value that the segments lead to from v. It returns false if found did, or the meter.
func (s *selector) walk(segments []*spec.Segment, v value, found func(value) bool) bool {
	if len(segments) == 0 {
		return found(v)
	}
	if v.kind() < document.Array {
		return true
	}
	for _, selector := range segments[0].Selectors() {
		if !s.meter.spend(1) || !s.walkSelected(selector, segments[1:], v, found) {
			return false
		}
	}
	return !segments[0].IsDescendant() || s.walkChildren(nil, segments, v, found)
}

// walkSelected walks the rest of a query from each child of v that a selector picks.
func (s *selector) walkSelected(selector spec.Selector, rest []*spec.Segment, v value, found func(value) bool) bool {
	switch selector := selector.(type) {
	case spec.Name:
		c, ok := v.member(string(selector))
		return !ok || s.enter(c, rest, found)
	case spec.WildcardSelector:
		return s.walkChildren(nil, rest, v, found)
	case *spec.FilterSelector:
		return s.walkChildren(selector, rest, v, found)
	case spec.Index:
		return s.walkItems(sliceOf(selector), rest, v, found)
	case spec.SliceSelector:
		return s.walkItems(selector, rest, v, found)
	}
	s.meter.err = fmt.Errorf("the selector %s is of an unknown kind", selector)
	return false
}

// walkChildren walks from each child of v that passes the filter, if there is one.
func (s *selector) walkChildren(
	filter *spec.FilterSelector, rest []*spec.Segment, v value, found func(value) bool,
) bool {
	for c := range v.children() {
		if !s.meter.spend(1) {
			return false
		}
		passes := filter == nil || s.anyHolds(filter.LogicalOr, c.value)
		if passes && !s.enter(c, rest, found) {
			return false
		}
	}
	return true
}

// sliceOf returns the slice that picks one item.
func sliceOf(index spec.Index) spec.SliceSelector {
	if index == -1 {
		return spec.Slice(-1)
	}
	return spec.Slice(int(index), int(index)+1)
}

func (s *selector) walkItems(slice spec.SliceSelector, rest []*spec.Segment, v value, found func(value) bool) bool {
	if v.kind() != document.Array {
		return true
	}
	items := slices.Collect(v.children())
	if !s.meter.spend(len(items)) {
		return false
	}
	lower, upper := slice.Bounds(len(items))
	first := lower
	if slice.Step() < 0 {
		// Going backwards, the bounds are from upper down to just above lower.
		first = upper
		lower++
		upper++
	}
	for i := first; lower <= i && i < upper; i += slice.Step() {
		if !s.enter(items[i], rest, found) {
			return false
		}
	}
	return true
}

func (s *selector) enter(c child, rest []*spec.Segment, found func(value) bool) bool {
	s.trail = append(s.trail, c)
	goOn := s.walk(rest, c.value, found)
	s.trail = s.trail[:len(s.trail)-1]
	return goOn
}
