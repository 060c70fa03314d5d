package schema

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

const (
	// shapeBytes is about the most that one object of a shape takes.
	shapeBytes = 600
	// An object with no more properties than this mostly wraps what is of interest.
	wrapperWidth = 5
)

type shapeKey struct {
	node   document.Node
	levels int
	hops   int
}

// Shape sketches the schema at n in a line, as in "{id: integer, tags: [string]}".
// It is empty when the schema says nothing.
func (r *Reader) Shape(n document.Node) string {
	shape := r.shape(n, 2, 0)
	if shape == sketch.Any {
		return ""
	}
	return shape
}

// shape spells out this many levels of objects. hops counts lists and
// alternatives since the last object.
func (r *Reader) shape(n document.Node, levels, hops int) string {
	// Most properties are a scalar, or an object that is not spelled out.
	types := typesOf(n.Get("type"))
	if types != 0 && types&Array == 0 && (types&Object == 0 || levels == 0) {
		return types.String()
	}
	target, err := r.Refs.Follow(n)
	if err == nil && target != n {
		return r.sharedShape(target, levels, hops)
	}
	return r.sketchParts(r.gather(true, []document.Node{n}), levels, hops)
}

func (r *Reader) sharedShape(n document.Node, levels, hops int) string {
	key := shapeKey{node: n, levels: levels, hops: hops}
	if shape, ok := r.shapes.Load(key); ok {
		return shape.(string)
	}
	shape := r.sketchParts(r.gather(true, []document.Node{n}), levels, hops)
	r.shapes.Store(key, shape)
	return shape
}

func (r *Reader) sketchParts(g gathered, levels, hops int) string {
	var types Types
	var items, choices document.Node
	for _, p := range g.parts {
		for key, value := range p.node.Members() {
			switch key {
			case "type":
				types |= typesOf(value)
			case "properties":
				types |= Object
			case "items":
				types |= Array
				items = value
			case "anyOf", "oneOf":
				choices = value
			}
		}
	}
	if levels > 0 {
		if properties := g.properties(); len(properties) > 0 {
			return r.sketchObject(properties, levels)
		}
	}
	switch {
	case hops > 2:
	case types&Array != 0:
		return sketch.List(r.shape(items, levels, hops+1))
	case choices.Len() > 1:
		if shapes := r.sketchChoices(choices, levels, hops+1); len(shapes) > 0 {
			return sketch.Either(shapes)
		}
	}
	return types.String()
}

// sketchChoices returns the distinct sketches of those alternatives that say something.
func (r *Reader) sketchChoices(choices document.Node, levels, hops int) []string {
	var shapes []string
	size := 0
	for choice := range choices.Items() {
		if size > shapeBytes {
			shapes = append(shapes, sketch.More)
			break
		}
		shape := r.shape(choice, levels, hops)
		if shape != "null" && shape != sketch.Any && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
			size += len(shape)
		}
	}
	if len(shapes) > 1 && levels > 0 {
		// The word "object" says nothing beside an object that is spelled out.
		shapes = slices.DeleteFunc(shapes, func(s string) bool { return s == "object" })
	}
	return shapes
}

func (r *Reader) sketchObject(properties []declared, levels int) string {
	inner := 0
	if len(properties) <= wrapperWidth {
		inner = levels - 1
	}
	w := sketch.Writer{Limit: shapeBytes * (1 + inner)}
	w.BeginObject()
	for _, p := range properties {
		if p.nodes[0].Get("writeOnly").True() {
			continue
		}
		key := p.name
		if !naming.Legal(key) {
			key = quote(key)
		}
		if !w.Member(key, false) {
			break
		}
		w.Value(r.shape(p.nodes[0], inner, 0))
	}
	w.EndObject()
	return w.String()
}

// String names the types as a sketch does. It leaves out null, unless that stands alone.
func (t Types) String() string {
	if t != Null {
		t &^= Null
	}
	var names []string
	for i, name := range &typeNames {
		if t == 1<<i {
			return name
		}
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return sketch.Any
	}
	return sketch.Either(names)
}
