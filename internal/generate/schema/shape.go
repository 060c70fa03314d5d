package schema

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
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
}

// Shape sketches the schema at n in a line, as in "{id: integer, tags: [string]}".
// It is empty when the schema says nothing.
func (r *Reader) Shape(n document.Node) string {
	if shape := r.shape(n, 2, 0); shape != "any" {
		return shape
	}
	return ""
}

// shape spells out this many levels of objects. hops counts lists and
// alternatives since the last object.
func (r *Reader) shape(n document.Node, levels, hops int) string {
	// Most properties are a scalar, or an object that is not spelled out.
	if types := typesOf(n.Get("type")); types != 0 && types&Array == 0 && (types&Object == 0 || levels == 0) {
		return types.word()
	}
	if target, err := r.Refs.Follow(n); err == nil && target != n {
		return r.sharedShape(target, levels, hops)
	}
	return r.sketch(r.gather(true, []document.Node{n}), levels, hops)
}

func (r *Reader) sharedShape(n document.Node, levels, hops int) string {
	key := shapeKey{n, levels*8 + hops}
	if shape, ok := r.shapes.Load(key); ok {
		return shape.(string)
	}
	shape := r.sketch(r.gather(true, []document.Node{n}), levels, hops)
	r.shapes.Store(key, shape)
	return shape
}

func (r *Reader) sketch(g gathered, levels, hops int) string {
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
				types, items = types|Array, value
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
		return "[" + r.shape(items, levels, hops+1) + "]"
	case choices.Len() > 1:
		var shapes []string
		size := 0
		for choice := range choices.Items() {
			if size > shapeBytes {
				shapes = append(shapes, "…")
				break
			}
			if shape := r.shape(choice, levels, hops+1); shape != "null" && shape != "any" && !slices.Contains(shapes, shape) {
				shapes, size = append(shapes, shape), size+len(shape)
			}
		}
		if len(shapes) > 1 { // "object" says nothing beside one that is spelled out
			shapes = slices.DeleteFunc(shapes, func(s string) bool { return s == "object" && levels > 0 })
		}
		if len(shapes) > 0 {
			return strings.Join(shapes, " | ")
		}
	}
	return types.word()
}

func (r *Reader) sketchObject(properties []declared, levels int) string {
	inner := 0
	if len(properties) <= wrapperWidth {
		inner = levels - 1
	}
	out := append(make([]byte, 0, 2*shapeBytes), '{')
	for _, p := range properties {
		if p.nodes[0].Get("writeOnly").True() {
			continue
		}
		if len(out) > 1 {
			out = append(out, ", "...)
		}
		if len(out) > shapeBytes*(1+inner) {
			out = append(out, "…"...)
			break
		}
		if naming.Legal(p.name) {
			out = append(out, p.name...)
		} else {
			out = document.AppendString(out, p.name)
		}
		out = append(append(out, ": "...), r.shape(p.nodes[0], inner, 0)...)
	}
	return string(append(out, '}'))
}

// word names the types, leaving out null unless it stands alone.
func (t Types) word() string {
	if t != Null {
		t &^= Null
	}
	word := ""
	for i, name := range &typeNames {
		if t == 1<<i {
			return name
		} else if t&(1<<i) != 0 {
			word += " | " + name
		}
	}
	if word == "" {
		return "any"
	}
	return word[len(" | "):]
}
