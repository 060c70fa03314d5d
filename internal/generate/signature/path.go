package signature

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// maxPath bounds a path, in bytes. In a schema that holds itself, one could go on without end.
const maxPath = 1000

// find returns the field at a path. A dot leads into an object or a list's objects, and #2 picks an alternative.
func find(root *object, path string) (*field, error) {
	if len(path) > maxPath {
		return nil, fmt.Errorf("the path is longer than %d bytes", maxPath)
	}
	if skipSeparators(path) == "" {
		return nil, errors.New("the path names no input")
	}
	var s search
	if found := s.from(&field{objects: []*object{root}}, path); found != nil {
		return found, nil
	}
	return nil, notFound(s.farthest, s.left)
}

// A search follows a path. Several alternatives may have a field of one name, so it tries each in turn.
type search struct {
	steps int
	// farthest is the field at which the least of the path was left.
	farthest *field
	left     string
}

func (s *search) from(at *field, path string) *field {
	path = skipSeparators(path)
	if path == "" {
		return at
	}
	if s.farthest == nil || len(path) < len(s.left) {
		s.farthest = at
		s.left = path
	}
	next, size := at.step(path)
	for _, f := range next {
		s.steps++
		if s.steps > maxSteps {
			break
		}
		if found := s.from(f, path[size:]); found != nil {
			return found
		}
	}
	return nil
}

// skipSeparators also skips a list's brackets, which a path needs none of but a model may write: items[0].price.
func skipSeparators(path string) string {
	path = strings.TrimLeft(path, ". ")
	inside, rest, _ := strings.Cut(path, "]")
	if index, isBracket := strings.CutPrefix(inside, "["); isBracket && strings.Trim(index, "0123456789*") == "" {
		return skipSeparators(rest)
	}
	return path
}

// step returns the fields inside f that the start of a path names, and how much of the path that took.
func (f *field) step(path string) (next []*field, size int) {
	word := firstStep(path)
	if number, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err == nil && word[0] == '#' {
		return f.alternative(number), len(word)
	}
	var maps []*field
	for _, inner := range f.reachable() {
		rest, fits := strings.CutPrefix(path, inner.name)
		fits = fits && inner.name != oneOf && (rest == "" || strings.ContainsAny(rest[:1], ".#["))
		switch {
		case inner.name == anyKey:
			maps = append(maps, inner)
		case fits && len(inner.name) > size: // A name may hold dots itself, so the longest that fits is meant.
			next = []*field{inner}
			size = len(inner.name)
		case fits && len(inner.name) == size:
			next = append(next, inner)
		}
	}
	if next == nil {
		return maps, len(word)
	}
	return next, size
}

func firstStep(path string) string {
	if end := strings.IndexAny(path[1:], ".#["); end >= 0 {
		return path[:end+1]
	}
	return path
}

// alternative returns a field that stands for one of the numbered objects of f, or none.
func (f *field) alternative(number int) []*field {
	objects := f.objects
	if len(objects) == 1 && (objects[0].number == 0 || objects[0].path == f.path) {
		objects = objects[0].alternatives()
	}
	if number < 1 || number > len(objects) {
		return nil
	}
	o := objects[number-1]
	return []*field{{
		path:    o.path,
		kinds:   []kind{{object: o}},
		note:    o.form.Keyword("description").Text(),
		objects: []*object{o},
	}}
}

// alternatives returns the objects of which one holds beside the object's own members.
func (o *object) alternatives() []*object {
	for _, f := range o.read() {
		if f.name == oneOf {
			return f.objects
		}
	}
	return nil
}

// reachable lists the fields that are one step inside f, in any of its alternatives.
func (f *field) reachable() (fields []*field) {
	for _, o := range f.objects {
		fields = append(fields, o.read()...)
		for _, alternative := range o.alternatives() {
			fields = append(fields, alternative.read()...)
		}
	}
	return fields
}

// notFound names the step at which a path goes wrong, and what could stand there.
func notFound(at *field, rest string) error {
	const mostNames = 600 // bytes
	var distinct document.Set[string]
	for _, f := range at.reachable() {
		if f.name != oneOf {
			distinct.Add(f.name)
		}
	}
	names := distinct.List()
	wrong := firstStep(rest)
	problem := fmt.Sprintf("%s has no field %q", at.path, wrong)
	if at.path == "" {
		problem = fmt.Sprintf("the tool has no input %q", wrong)
	}
	if nearest := naming.Nearest(wrong, names, 1); len(nearest) > 0 {
		return fmt.Errorf("%s; did you mean %s?", problem, nearest[0])
	}
	if len(names) == 0 {
		return fmt.Errorf("%s, nor any other", problem)
	}
	shown, isWhole := joinWithin(names, ", ", mostNames)
	if !isWhole {
		shown += ", …"
	}
	return fmt.Errorf("%s; it has %s", problem, shown)
}
