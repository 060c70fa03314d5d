package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/sketch"
)

const (
	// xmlBytes is about the most that a sketch of XML takes, and xmlLevels how deep it goes.
	xmlBytes  = 2000
	xmlLevels = 6
)

// XMLShape sketches the document that the schema at n describes, with the names that its "xml"
// keywords give: <order id="integer"><code>string</code></order>. It is empty if there are no elements to tell.
func (r *Reader) XMLShape(n document.Node) string {
	root := r.readXML([]document.Node{n}, "")
	if len(root.properties) == 0 && !root.items.Given() {
		return ""
	}
	root.name = cmp.Or(root.name, root.component)
	if root.name == "" && len(root.properties) == 1 {
		// An object without a name only holds the document's own element.
		if only := r.readXML(root.properties[0].nodes, root.properties[0].name); len(only.properties) > 0 {
			root = only
		}
	}
	root.name = cmp.Or(root.name, "root")
	root.wrapped = true
	w := xmlWriter{Reader: r}
	for w.levels = xmlLevels; w.levels > 0; w.levels-- {
		w.out.Reset()
		w.element(root, 0)
		if w.out.Len() <= xmlBytes {
			break
		}
	}
	return w.out.String()
}

// An xmlNode is what a schema says of one element or attribute.
type xmlNode struct {
	name, prefix, namespace  string
	component                string // the name of the shared schema that it refers to
	attribute, text, wrapped bool
	value                    string // what a scalar holds
	properties               []declared
	items                    document.Node
}

// readXML reads the schema that holds where all the nodes hold. name is its name unless it gives another.
func (r *Reader) readXML(nodes []document.Node, name string) xmlNode {
	g := r.gather(true, nodes)
	x := xmlNode{name: name, properties: g.properties()}
	if ref := nodes[0].Get("$ref").Text(); strings.Contains(ref, "#/") {
		x.component = ref[strings.LastIndexByte(ref, '/')+1:]
	}
	slices.SortStableFunc(g.parts, func(a, b part) int { return cmp.Compare(b.depth, a.depth) })
	var types Types
	for _, p := range g.parts {
		types |= typesOf(p.node.Get("type"))
		x.items = cmp.Or(p.node.Get("items"), x.items)
		x.take(p.node.Get("xml"))
		if enum := p.node.Get("enum"); enum.Len() > 0 && enum.Size() <= maxExample {
			x.value = strings.Join(namesIn(enum), "|")
		}
	}
	x.take(nodes[0].Get("xml")) // Authors write it beside a reference in every version.
	x.value = cmp.Or(x.value, types.String())
	return x
}

func (x *xmlNode) take(xml document.Node) {
	nodeType := xml.Get("nodeType").Text() // OpenAPI 3.2
	x.name = cmp.Or(xml.Get("name").Text(), x.name)
	x.prefix = cmp.Or(xml.Get("prefix").Text(), x.prefix)
	x.namespace = cmp.Or(xml.Get("namespace").Text(), x.namespace)
	x.attribute = x.attribute || xml.Get("attribute").True() || nodeType == "attribute"
	x.text = x.text || xml.Get("x-ms-text").True() || nodeType == "text" || nodeType == "cdata"
	x.wrapped = x.wrapped || xml.Get("wrapped").True() || nodeType == "element"
}

func (x *xmlNode) qualifiedName() string {
	if x.prefix == "" {
		return x.name
	}
	return x.prefix + ":" + x.name
}

func (x *xmlNode) declaration() string {
	if x.namespace == "" {
		return ""
	}
	return " " + strings.TrimSuffix("xmlns:"+x.prefix, ":") + `="` + x.namespace + `"`
}

type xmlWriter struct {
	*Reader
	out    strings.Builder
	levels int
}

func (w *xmlWriter) element(x xmlNode, depth int) {
	if x.items.Given() && !x.wrapped {
		w.repeat(x, depth)
		return
	}
	var children []xmlNode
	w.out.WriteString("<" + x.qualifiedName() + x.declaration())
	for _, p := range x.properties {
		if depth >= w.levels || w.out.Len() > xmlBytes || w.isReadOnly(p.nodes) {
			continue
		}
		child := w.readXML(p.nodes, p.name)
		if child.attribute {
			w.out.WriteString(child.declaration() + " " + child.qualifiedName() + `="` + child.value + `"`)
		} else {
			children = append(children, child)
		}
	}
	w.out.WriteString(">")
	switch {
	case x.items.Given():
		w.repeat(x, depth)
	case len(x.properties) == 0:
		w.out.WriteString(x.value)
	case depth >= w.levels:
		w.out.WriteString(sketch.More)
	}
	w.children(children, depth+1)
	w.out.WriteString("</" + x.qualifiedName() + ">")
}

func (w *xmlWriter) children(children []xmlNode, depth int) {
	for _, child := range children {
		switch {
		case w.out.Len() > xmlBytes:
			w.out.WriteString(sketch.More)
			return
		case child.text:
			w.out.WriteString(child.value)
		default:
			w.element(child, depth)
		}
	}
}

// repeat writes one of a list's items, and a sign that more may follow.
func (w *xmlWriter) repeat(list xmlNode, depth int) {
	if depth <= w.levels {
		item := w.readXML([]document.Node{list.items}, "")
		if depth == 0 {
			item.name = cmp.Or(item.name, item.component)
		}
		item.name = cmp.Or(item.name, list.name)
		item.wrapped = true
		w.element(item, depth+1)
	}
	w.out.WriteString(sketch.More)
}
