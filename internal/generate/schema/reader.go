package schema

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Reader converts the schemas of one description, in any dialect from Swagger 2
// to JSON Schema 2020-12. It is safe for concurrent use.
//
// Wherever it cannot keep a rule exactly it drops the rule, so that the result
// never refuses a value that the description allows.
type Reader struct {
	Refs *document.Resolver
	// Siblings makes every keyword count beside a $ref, as from OpenAPI 3.1 on.
	Siblings bool
	// Files reads a binary string as a file.
	Files bool
	// Habits reads a schema as the frameworks that write API descriptions mean it, where that
	// differs from what it says: an enum of flags takes their sums, and a default makes a property optional.
	Habits bool
	// Meter, if set, is shared with other readers of the same source.
	Meter *Meter

	ownMeter Meter
	defs     sync.Map // document.Node, a string for several, or the key of a derived one -> *Def
	shapes   sync.Map // shapeKey -> string
	listed   sync.Map // a long anyOf or oneOf -> the *document.Set of what it refers to
}

// Read converts the schema at n. A missing one takes any value.
func (r *Reader) Read(n document.Node) *Schema {
	return (&conversion{Reader: r}).read(nil, n)
}

// A conversion is one walk through schemas.
type conversion struct {
	*Reader
	// exact is set under "not" and "if", where a looser schema makes the whole
	// stricter. There references are inlined, and any loss is noted.
	exact *exactness
}

type exactness struct {
	lost  bool
	nodes int
}

// maxExactNodes bounds the inlining, which a recursive schema would make endless.
const maxExactNodes = 200

// markLossy notes that the result takes other values than the source does.
func (c *conversion) markLossy() {
	if c.exact != nil {
		c.exact.lost = true
	}
}

// read converts the schema that holds where all the nodes hold. hidden lists
// the readOnly properties of the object that it is an alternative for.
func (c *conversion) read(hidden []string, nodes ...document.Node) *Schema {
	c.meter().used.Add(schemaBytes)
	if c.exact != nil {
		c.exact.nodes++
		if c.exact.nodes > maxExactNodes {
			c.markLossy()
			return &Schema{}
		}
		return c.merge(c.gather(true, nodes), hidden)
	}
	g := c.gather(false, nodes)
	switch {
	case len(g.targets.List()) == 0:
		return c.merge(g, hidden)
	case len(g.targets.List()) == 1 && !g.constrains && g.broken == nil:
		return &Schema{Ref: c.def(g.targets.List(), hidden), Description: g.description, Nullable: g.nullable}
	}
	// Merging with a shared schema waits for its first use, since the result may hold itself.
	return &Schema{Ref: c.def(nodes, hidden)}
}

func (r *Reader) def(nodes []document.Node, hidden []string) *Def {
	var key any = nodes[0]
	if len(nodes) > 1 || len(hidden) > 0 {
		var all strings.Builder
		for _, n := range nodes {
			fmt.Fprintf(&all, "%p.%d ", n.Document(), n.Ordinal())
		}
		key = all.String() + string(document.AppendStrings(nil, hidden))
	}
	if d, ok := r.defs.Load(key); ok {
		return d.(*Def)
	}
	kept := slices.Clone(nodes)
	d, _ := r.defs.LoadOrStore(key, NewDef(defName(kept[0]), func() *Schema {
		if r.meter().Exceeded() {
			return tooLarge()
		}
		c := &conversion{Reader: r}
		return c.merge(c.gather(true, kept), hidden)
	}))
	return d.(*Def)
}

func defName(n document.Node) string {
	u := n.Document().URL
	if n.Ordinal() == 0 && u != nil {
		return strings.TrimSuffix(path.Base(u.Path), path.Ext(u.Path))
	}
	return cmp.Or(n.Key(), "schema")
}

// gathered is a schema taken apart: the objects that allOf and $ref join.
type gathered struct {
	parts   []part                      // in the source's order
	targets document.Set[document.Node] // references that were not entered
	entered document.Set[document.Node]
	broken  []Broken

	constrains bool // some part says more than may stand beside a reference
	never      bool
	nullable   bool

	// Of these two, what is said nearest to the surface counts.
	description   string
	readOnly      bool
	describedAt   int
	readOnlyKnown int
}

type part struct {
	node  document.Node
	depth int // 1 for the schema itself, and one more for each allOf or $ref
}

// maxChain bounds a chain of allOf and $ref.
const maxChain = 500

func (r *Reader) gather(enter bool, nodes []document.Node) (g gathered) {
	for _, n := range nodes {
		r.collect(&g, n, 1, enter)
	}
	return g
}

func (r *Reader) collect(g *gathered, n document.Node, depth int, enter bool) {
	if n.Kind() != document.Object {
		g.never = g.never || n.Kind() == document.Bool && !n.True()
		g.constrains = g.constrains || g.never
		return
	}
	if enter && !g.entered.Add(n) {
		return
	}
	ref := n.Get("$ref")
	if r.Siblings && ref.Kind() != document.String {
		ref = n.Get("$dynamicRef")
	}
	isRef := ref.Kind() == document.String
	if isRef {
		r.collectTarget(g, ref, depth, enter)
	}
	// Before OpenAPI 3.1, only what noteAnnotation takes counts beside a reference.
	counts := !isRef || r.Siblings
	placed := false
	for key, value := range n.Members() {
		if g.noteAnnotation(key, value, depth) || !counts {
			continue
		}
		switch {
		case key == "allOf", (key == "anyOf" || key == "oneOf") && value.LenUpTo(2) == 1:
			for item := range value.Items() {
				r.collect(g, item, depth+1, enter)
			}
		case key == "properties":
			// The part takes its place here, so that properties keep their order among those of allOf.
			g.parts = append(g.parts, part{node: n, depth: depth})
			g.constrains = true
			placed = true
		case !g.constrains:
			g.constrains = isConverted(key)
		}
	}
	if counts && !placed {
		g.parts = append(g.parts, part{node: n, depth: depth})
	}
}

func (r *Reader) collectTarget(g *gathered, ref document.Node, depth int, enter bool) {
	target, err := r.Refs.Resolve(ref)
	switch {
	case err != nil:
		at := strings.TrimSuffix(r.Refs.At(ref), "/$ref")
		g.broken = append(g.broken, Broken{At: at, Message: err.Error(), Node: ref})
	case depth > maxChain:
		message := fmt.Sprintf("more than %d references lead from one to the next", maxChain)
		g.broken = append(g.broken, Broken{At: r.Refs.At(ref), Message: message, Node: ref})
	case enter:
		r.collect(g, target, depth+1, enter)
	default:
		g.targets.Add(target)
	}
}

func (g *gathered) noteAnnotation(key string, value document.Node, depth int) bool {
	switch key {
	case "description":
		if g.describedAt == 0 || depth <= g.describedAt {
			if text := Prose(value); text != "" {
				g.description = text
				g.describedAt = depth
			}
		}
	case "nullable", "x-nullable":
		g.nullable = g.nullable || value.True()
	case "readOnly":
		readOnly, ok := value.Bool()
		if ok && (g.readOnlyKnown == 0 || depth <= g.readOnlyKnown) {
			g.readOnly = readOnly
			g.readOnlyKnown = depth
		}
	default:
		return false
	}
	return true
}
