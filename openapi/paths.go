package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A pathItem is one entry of "paths". Where it is a reference, what is written
// beside the reference comes first.
type pathItem struct {
	// section is the key, at the description's top, that it is listed under.
	section string
	path    string
	layers  []document.Node

	operations []source.Operation
	warnings   []toolspec.Warning
}

func (p *pathItem) get(key string) document.Node {
	for _, layer := range p.layers {
		if n := layer.Get(key); n.Given() {
			return n
		}
	}
	return document.Node{}
}

func (p *pathItem) at(keys ...string) string {
	pointer := jsontext.Pointer("/" + p.section).AppendToken(p.path)
	for _, key := range keys {
		pointer = pointer.AppendToken(key)
	}
	return "#" + string(pointer)
}

// azurePaths is where Azure lists the operations that share a path and a method with another.
const azurePaths = "x-ms-paths"

func (d *description) list() (*source.Catalog, error) {
	catalog := &source.Catalog{Remote: source.IsRemote(d.root.Document().URL), Warnings: d.unreadSections()}
	var items []pathItem
	for _, section := range [...]string{"paths", azurePaths} {
		var err error
		items, err = d.appendItems(items, section, catalog)
		if err != nil {
			return nil, err
		}
	}
	parallel.With(catalog.Workers(), len(items), func(i int) { d.listItem(&items[i]) })
	count := 0
	for i := range items {
		count += len(items[i].operations)
	}
	catalog.Operations = make([]source.Operation, 0, count)
	for i := range items {
		catalog.Operations = append(catalog.Operations, items[i].operations...)
		catalog.Warnings = append(catalog.Warnings, items[i].warnings...)
	}
	catalog.Schemes = d.readSchemes()
	return catalog, nil
}

// appendItems appends the entries of one section, and adds its warnings to the catalog.
func (d *description) appendItems(items []pathItem, section string, catalog *source.Catalog) ([]pathItem, error) {
	paths, err := d.refs.Follow(d.root.Get(section))
	if err != nil {
		return nil, d.root.Get(section).Errorf("%s: %w", section, err)
	}
	if paths.Given() && paths.Kind() != document.Object && (paths.Kind() != document.Array || paths.Len() > 0) {
		return nil, paths.Errorf("%s must be an object, not %s", section, paths.Kind())
	}
	items = slices.Grow(items, paths.Len())
	for path, n := range paths.Written() {
		item := pathItem{section: section, path: path}
		last := paths.Get(path)
		switch {
		case !n.Given():
		case isExtension(path):
			catalog.Warnings = append(catalog.Warnings, d.unread(path, item.at(), n, countListed(n))...)
		case last != n:
			catalog.Warnings = append(catalog.Warnings, d.repeated(path, item.at(), n, last)...)
		default:
			item.layers = []document.Node{n}
			items = append(items, item)
		}
	}
	return items, nil
}

// repeated warns that an earlier entry is lost to a later one, unless they are alike.
func (d *description) repeated(what, at string, earlier, later document.Node) []toolspec.Warning {
	if earlier.JSON() == later.JSON() {
		return nil
	}
	warning := toolspec.Warning{
		Code: toolspec.RepeatedKey,
		Message: fmt.Sprintf("%s is described on line %d and again on line %d; only the later one is read",
			what, earlier.Line(), later.Line()),
	}
	return []toolspec.Warning{d.locate(at, later).Mark(warning)}
}

// An entry is an operation as its path item lists it.
type entry struct {
	method string
	keys   []string // from the path item down
	node   document.Node
}

func (d *description) listItem(item *pathItem) {
	written := item.layers[0]
	target, err := d.refs.Follow(written)
	if err == nil && target.Kind() != document.Object {
		err = fmt.Errorf("it is %s, where an object should be", target.Kind())
	}
	if err != nil {
		item.operations = append(item.operations, source.Operation{
			Subject: naming.Subject{Path: item.path},
			Locate:  func() source.Location { return d.locate(item.at(), written) },
			Build:   func() (*source.Draft, error) { return nil, err },
		})
	} else if target != written {
		item.layers = append(item.layers, target)
	}

	var entries []entry
	add := func(e entry) {
		i := slices.IndexFunc(entries, func(other entry) bool { return other.method == e.method })
		if i < 0 {
			entries = append(entries, e)
			return
		}
		warnings := d.repeated(e.method+" "+item.path, item.at(e.keys...), entries[i].node, e.node)
		item.warnings = append(item.warnings, warnings...)
		entries[i] = e
	}
	for _, layer := range slices.Backward(item.layers) {
		for key, n := range layer.Written() {
			method := fixedMethod(key)
			if method != "" && n.Given() {
				add(entry{method: method, keys: []string{key}, node: n})
			} else if isExtension(key) && isOperation(n) {
				item.warnings = append(item.warnings, d.unread(key, item.at(key), n, 1)...)
			}
		}
		for key, n := range layer.Get("additionalOperations").Members() {
			// A method's case matters, but no one means another method by "get".
			method := strings.Clone(cmp.Or(fixedMethod(key), key))
			add(entry{method: method, keys: []string{"additionalOperations", key}, node: n})
		}
	}
	for _, e := range entries {
		item.operations = append(item.operations, d.listOperation(item, e))
	}
}

func fixedMethod(key string) string {
	for _, method := range [...]string{"GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY"} {
		if len(key) == len(method) && strings.EqualFold(key, method) {
			return method
		}
	}
	return ""
}

// maxPath is twice the request line that common servers take.
const maxPath = 16 << 10

func (d *description) listOperation(item *pathItem, e entry) source.Operation {
	n, err := d.refs.Follow(e.node)
	switch {
	case err != nil:
	case n.Kind() != document.Object:
		err = fmt.Errorf("it is %s, where an object should be", n.Kind())
	case len(item.path) > maxPath:
		err = fmt.Errorf("its path is longer than %d bytes, which servers refuse", maxPath)
	case !httpguts.ValidHeaderFieldName(e.method): // A method is an HTTP token, as a header's name is.
		err = errors.New("its method is not one that HTTP can carry")
	}
	id := strings.TrimSpace(cmp.Or(e.node.Get("operationId").Text(), n.Get("operationId").Text()))
	return source.Operation{
		Subject: naming.Subject{ID: id, Method: e.method, Path: item.path},
		Tags:    texts(n.Get("tags")),
		Reads:   approvaldefaults.MethodReads(e.method) && !isConsequential(n),
		BaseURL: d.servers.of(d.ownServers(item, n)),
		Locate:  func() source.Location { return d.locate(item.at(e.keys...), e.node) },
		Build: func() (*source.Draft, error) {
			if err != nil {
				return nil, err
			}
			op, err := d.readOperation(item, e.method, n)
			if err != nil {
				return nil, err
			}
			draft := d.draft(op)
			draft.Security = d.securityOf(op)
			return draft, nil
		},
	}
}

// isConsequential reports whether an operation's author says that it needs a person's word.
// The mark cannot free anything, since a description does not decide what runs unasked.
func isConsequential(operation document.Node) bool {
	mark := operation.Get("x-openai-isConsequential")
	return mark.True() || strings.EqualFold(mark.Text(), "true")
}

// texts reads a list of strings, or a lone string as a list of one.
func texts(n document.Node) []string {
	if n.Kind() == document.String {
		return []string{n.Text()}
	}
	var list []string
	for item := range n.Items() {
		if text := item.Text(); text != "" {
			list = append(list, text)
		}
	}
	return list
}
