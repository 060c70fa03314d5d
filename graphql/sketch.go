package graphql

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
)

// sketchBytes is about the most that the sketch of an answer takes.
const sketchBytes = 1200

// sketchAnswer sketches, in a line, the response to an operation's selection.
func (l *loader) sketchAnswer(root *selection) string {
	return string(append(l.appendShape([]byte("{data: "), root), '}'))
}

// appendShape appends an object for each fragment, or one if there is none.
func (l *loader) appendShape(dst []byte, s *selection) []byte {
	common := slices.DeleteFunc(slices.Clone(s.picks), func(p pick) bool { return p.typ == nil })
	if len(common) == len(s.picks) {
		return l.appendObject(dst, common)
	}
	start := len(dst)
	for _, p := range s.picks {
		if p.typ != nil {
			continue
		}
		if len(dst) > start {
			if dst = append(dst, " | "...); len(dst) > sketchBytes {
				return append(dst, "…"...)
			}
		}
		dst = l.appendObject(dst, slices.Concat(common, p.inner.picks))
	}
	return dst
}

func (l *loader) appendObject(dst []byte, picks []pick) []byte {
	dst = append(dst, '{')
	for i, p := range picks {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if len(dst) > sketchBytes || p.typ == nil {
			dst = append(dst, "…"...)
			break
		}
		dst = l.appendSketch(append(append(dst, cmp.Or(p.alias, p.name)...), ": "...), p.typ, p.inner)
	}
	return append(dst, '}')
}

func (l *loader) appendSketch(dst []byte, t *ast.Type, inner *selection) []byte {
	switch def := l.of(t); {
	case t.Elem != nil:
		return append(l.appendSketch(append(dst, '['), t.Elem, inner), ']')
	case inner != nil:
		return l.appendShape(dst, inner)
	case def.Kind == ast.Enum || def.Name == "ID": // an ID is always answered as text
		return append(dst, "string"...)
	default:
		return append(dst, typeWord(l.inputs.scalar(def).Types)...)
	}
}

func typeWord(types schema.Types) string {
	return cmp.Or(map[schema.Types]string{
		schema.String: "string", schema.Integer: "integer", schema.Number: "number", schema.Boolean: "boolean", schema.Object: "object", schema.Array: "[any]",
		schema.String | schema.Integer: "string | integer", schema.String | schema.Number: "string | number",
	}[types], "any")
}
