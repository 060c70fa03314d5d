package graphql

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

// sketchBytes is about the most that the sketch of an answer takes.
const sketchBytes = 1200

// sketchAnswer sketches, in a line, the response to an operation's selection.
func (l *loader) sketchAnswer(root *selection) string {
	w := &sketch.Writer{Limit: sketchBytes}
	w.BeginObject()
	w.Member("data", false)
	l.sketchSelection(w, root)
	w.EndObject()
	return w.String()
}

// sketchSelection writes an object for each fragment, or one if there is none.
func (l *loader) sketchSelection(w *sketch.Writer, s *selection) {
	common := slices.DeleteFunc(slices.Clone(s.picks), pick.isFragment)
	if len(common) == len(s.picks) {
		l.sketchObject(w, common)
		return
	}
	first := true
	for _, p := range s.picks {
		if !p.isFragment() {
			continue
		}
		if !first && !w.Or() {
			return
		}
		first = false
		l.sketchObject(w, slices.Concat(common, p.inner.picks))
	}
}

func (l *loader) sketchObject(w *sketch.Writer, picks []pick) {
	w.BeginObject()
	for _, p := range picks {
		if p.isFragment() {
			w.MoreMembers()
			break
		}
		if !w.Member(cmp.Or(p.alias, p.name), false) {
			break
		}
		l.sketchValue(w, p.typ, p.inner)
	}
	w.EndObject()
}

func (l *loader) sketchValue(w *sketch.Writer, t *ast.Type, inner *selection) {
	def := l.of(t)
	switch {
	case t.Elem != nil:
		w.BeginList()
		l.sketchValue(w, t.Elem, inner)
		w.EndList()
	case inner != nil:
		l.sketchSelection(w, inner)
	case def.Kind == ast.Enum || def.Name == "ID": // An ID is always answered as text.
		w.Value(schema.String.String())
	case l.inputs.scalar(def).Types == schema.Array:
		w.Value(sketch.List(sketch.Any))
	default:
		w.Value(l.inputs.scalar(def).Types.String())
	}
}
