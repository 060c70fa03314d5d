package document

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Resolver follows references. It is safe for concurrent use if Load is.
type Resolver struct {
	// Root is the description's first file.
	Root *Document
	// Load returns the document at a URL, the same one each time. When it is
	// nil, only references within a document resolve.
	Load func(from *Document, target *url.URL) (*Document, error)
	// IDs turns on JSON Schema's $id, which moves the base of the references under it.
	IDs bool

	local sync.Map // a reference within Root -> Node
}

// maxHops bounds a chain of references that only lead to references.
const maxHops = 500

// Follow returns n, or what it refers to if it is a reference.
func (r *Resolver) Follow(n Node) (Node, error) {
	for range maxHops {
		ref := n.Get("$ref")
		if ref.Kind() != String {
			return n, nil
		}
		var err error
		if n, err = r.Resolve(ref); err != nil {
			return Node{}, err
		}
	}
	return Node{}, fmt.Errorf("its references lead only to each other, or through more than %d others", maxHops)
}

// Resolve returns the node that ref, the value of a $ref, names.
func (r *Resolver) Resolve(ref Node) (Node, error) {
	text := strings.TrimSpace(ref.Text())
	// Nearly all references are of this kind, and each is made many times.
	cacheable := ref.doc == r.Root && (!r.IDs || len(ref.doc.scoped().resources) == 0)
	if cacheable {
		if target, ok := r.local.Load(text); ok {
			return target.(Node), nil
		}
	}
	target, err := r.resolve(ref, text)
	if err == nil && !target.Given() {
		err = errors.New("nothing is there")
	}
	if err != nil {
		// A URL's query and user may hold a token, and this message is stored.
		if u, bad := url.Parse(text); bad == nil && (u.RawQuery != "" || u.User != nil) {
			u.RawQuery = ""
			u.User = nil
			text = u.String()
		}
		return Node{}, fmt.Errorf("cannot follow $ref %q: %w", text, err)
	}
	if cacheable {
		r.local.Store(text, target)
	}
	return target, nil
}

func (r *Resolver) resolve(ref Node, text string) (Node, error) {
	address, fragment, _ := strings.Cut(text, "#")
	doc := ref.doc
	if r.IDs {
		if n := doc.scoped().lookUp(ref, address, fragment); n.Given() {
			return n, nil
		}
	}
	if address != "" {
		if r.Load == nil {
			return Node{}, errors.New("it leads to another document")
		}
		target, err := Join(doc.URL, address)
		if err != nil {
			return Node{}, err
		}
		// The file that wrote the reference decides where it may lead, and that may be an overlay.
		if doc, err = r.Load(ref.Origin().doc, target); err != nil {
			return Node{}, err
		}
	}
	return doc.Root().fragment(fragment), nil
}

// RefersElsewhere reports whether any reference in the document, used or not, could lead to another.
func (d *Document) RefersElsewhere() bool {
	for i, c := range d.cells {
		if c.flags&isKey == 0 || d.cells[i+1].kind != String {
			continue
		}
		key := d.textAt(uint32(i))
		if key != "$ref" && key != "$dynamicRef" {
			continue
		}
		if !strings.HasPrefix(strings.TrimSpace(d.textAt(uint32(i+1))), "#") {
			return true
		}
	}
	return false
}

// fragment finds a JSON Pointer or an anchor within the resource n.
func (n Node) fragment(fragment string) Node {
	// People write "50%" and "a%20b" alike without escaping them.
	if !strings.Contains(fragment, "%") {
		return n.pointerOrAnchor(fragment)
	}
	if plain, err := url.PathUnescape(fragment); err == nil {
		if found := n.pointerOrAnchor(plain); found.Given() {
			return found
		}
	}
	return n.pointerOrAnchor(fragment)
}

func (n Node) pointerOrAnchor(fragment string) Node {
	if fragment == "" || fragment[0] == '/' {
		return n.find(fragment)
	}
	if strings.Contains(fragment, "/") { // "#components/schemas/Pet"
		return n.find("/" + fragment)
	}
	return n.doc.scoped().anchor(n, fragment)
}

// Join resolves address against base, which may be a bare relative path.
func Join(base *url.URL, address string) (*url.URL, error) {
	address = strings.ReplaceAll(address, `\`, "/")
	u, err := url.Parse(address)
	switch {
	case err != nil && strings.Contains(address, "://"):
		return nil, errors.New("it is not a valid URL")
	case err != nil: // a file name with a stray % or :
		u = &url.URL{Path: address}
	}
	switch {
	case base == nil:
		return u, nil
	case base.Scheme != "" || u.Scheme != "" || u.Host != "":
		return base.ResolveReference(u), nil
	case path.IsAbs(u.Path):
		return &url.URL{Path: path.Clean(u.Path)}, nil
	}
	return &url.URL{Path: path.Join(path.Dir(base.Path), u.Path)}, nil
}

// At names a node's place as a reference from the root document, so that it
// does not depend on where the description is kept.
func (r *Resolver) At(n Node) string {
	return r.Relative(n.doc.URL) + "#" + n.Pointer()
}

// Relative names a document as the root document would refer to it.
func (r *Resolver) Relative(u *url.URL) string {
	root := r.Root.URL
	if u == root || u == nil || root == nil {
		return ""
	}
	if u.Host == root.Host {
		if relative, err := filepath.Rel(path.Dir(root.Path), u.Path); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
