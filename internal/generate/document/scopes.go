package document

import (
	"net/url"
	"sort"
	"strings"
)

// scopes holds a document's $id resources and anchors.
type scopes struct {
	resources []resource // in document order
	byID      map[string]Node
	anchors   map[string][]Node
}

type resource struct {
	node   Node
	id     *url.URL
	parent int // the resource around this one, or -1
}

func (d *Document) scoped() *scopes {
	d.scopesOnce.Do(func() {
		d.scopes = scopes{byID: map[string]Node{}, anchors: map[string][]Node{}}
		hasAnchor := strings.Contains(d.text, "nchor") // $anchor or $dynamicAnchor
		if hasAnchor || strings.Contains(d.text, "$id") || strings.Contains(d.text, "$self") {
			d.scopes.collect(d.Root(), -1)
		}
	})
	return &d.scopes
}

func (s *scopes) collect(n Node, parent int) {
	for item := range n.Items() {
		s.collect(item, parent)
	}
	if n.Kind() != Object {
		return
	}
	id := n.Get("$id")
	if n.i == 0 && !id.Given() {
		id = n.Get("$self") // OpenAPI 3.2
	}
	if name, isAnchor := strings.CutPrefix(id.Text(), "#"); isAnchor { // draft 7
		s.anchors[name] = append(s.anchors[name], n)
	} else if u, err := Join(s.base(n.doc, parent), name); err == nil && id.Kind() == String {
		u.Fragment = ""
		s.byID[u.String()] = n
		s.resources = append(s.resources, resource{node: n, id: u, parent: parent})
		parent = len(s.resources) - 1
	}
	for key, value := range n.Written() {
		if (key == "$anchor" || key == "$dynamicAnchor") && value.Kind() == String {
			s.anchors[value.Text()] = append(s.anchors[value.Text()], n)
		} else if value.Kind() >= Array {
			s.collect(value, parent)
		}
	}
}

func (s *scopes) base(d *Document, resource int) *url.URL {
	if resource < 0 {
		return d.URL
	}
	return s.resources[resource].id
}

func (n Node) contains(inner Node) bool { return n.i <= inner.i && inner.i < n.doc.next(n.i) }

// lookUp resolves a reference by the $id in force at ref. It finds nothing when
// there is none, or when the author meant the document, as many do.
func (s *scopes) lookUp(ref Node, address, fragment string) Node {
	if len(s.resources) == 0 {
		return Node{}
	}
	at := sort.Search(len(s.resources), func(i int) bool { return s.resources[i].node.i > ref.i }) - 1
	for at >= 0 && !s.resources[at].node.contains(ref) {
		at = s.resources[at].parent
	}
	var target Node
	if address == "" && at >= 0 {
		target = s.resources[at].node
	} else if u, err := Join(s.base(ref.doc, at), address); err == nil && address != "" {
		target = s.byID[u.String()]
	}
	if !target.Given() {
		return Node{}
	}
	return target.fragment(fragment)
}

func (s *scopes) anchor(within Node, name string) Node {
	for _, n := range s.anchors[name] {
		if within.contains(n) {
			return n
		}
	}
	return Node{}
}
