package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file reads operations from the tree into one model, for every version. Fields with capitals
// are the specification's own. Schemas stay nodes, and are converted only when a tool needs them.

type operation struct {
	Summary, Description string
	Deprecated           bool
	// Servers is nil unless the operation or its path names its own.
	Servers []server

	method, path string
	parameters   []*parameter
	identities   document.Set[identity] // of the parameters, in the order in which they were read
	body         *requestBody
	responses    document.Node
	produces     document.Node // Swagger 2
	security     document.Node
	warnings     []toolspec.Warning
}

type parameter struct {
	Name, In, Description          string
	Required, Deprecated           bool
	Style                          string
	Explode                        *bool
	AllowEmptyValue, AllowReserved bool

	node, schema document.Node
	examples     document.Node // the object that has its examples, if any does
	mediaType    string        // set when the parameter has content in place of a style

	once  sync.Once
	input source.Input
}

type requestBody struct {
	Description string
	Required    bool

	content []media      // in the source's order
	fields  []*parameter // Swagger 2's formData, in place of a schema
	// queryFiles are fields of the form that the description puts in the query.
	queryFiles []*parameter
	// inheritsTypes says that the media types are Swagger 2's default for the whole API.
	inheritsTypes bool
	// chosen says that a definition chose the media type, which no guess may then overrule.
	chosen bool
}

type media struct {
	mediaType  string
	node       document.Node // where its examples are
	schema     document.Node
	itemSchema document.Node // OpenAPI 3.2
	encoding   map[string]toolspec.Encoding
}

// The places for a parameter. The last two are Swagger 2's.
const (
	inPath        = "path"
	inQuery       = "query"
	inQueryString = "querystring"
	inHeader      = "header"
	inCookie      = "cookie"
	inBody        = "body"
	inFormData    = "formdata"
)

// locations holds each place for a parameter, in the order in which they keep their names.
var locations = []string{inPath, inQuery, inQueryString, inHeader, inCookie, inBody, inFormData}

// ownServers returns the servers that an operation or its path names, or nil if neither does.
func (d *description) ownServers(item *pathItem, n document.Node) []server {
	for _, list := range [...]document.Node{n.Get("servers"), item.get("servers")} {
		if named := readServerList(list); len(named) > 0 {
			return named
		}
	}
	schemes := n.Get("schemes")
	if d.swagger && hasScheme(schemes, "https") {
		return d.swaggerServer(schemes)
	}
	return nil
}

func (d *description) readOperation(item *pathItem, method string, n document.Node) (*operation, error) {
	op := &operation{method: method, path: item.path, responses: n.Get("responses")}
	op.Summary = schema.Prose(n.Get("summary"))
	op.Description = schema.Prose(n.Get("description"))
	if op.Summary == "" && op.Description == "" {
		op.Summary = schema.Prose(item.get("summary"))
		op.Description = schema.Prose(item.get("description"))
	}
	op.Deprecated = n.Get("deprecated").True()
	op.produces = d.ownOrDefault(n, "produces")
	op.security = d.ownOrDefault(n, "security")
	op.Servers = d.ownServers(item, n)
	for _, list := range [...]document.Node{item.get("parameters"), n.Get("parameters")} {
		if err := d.readParameters(op, list); err != nil {
			return nil, err
		}
	}
	d.addSkipToken(op, n)
	slices.SortStableFunc(op.parameters, func(a, b *parameter) int {
		return cmp.Compare(slices.Index(locations, a.In), slices.Index(locations, b.In))
	})
	d.takeSwaggerBody(op, n)
	if err := d.readBody(op, n.Get("requestBody")); err != nil {
		return nil, err
	}
	d.takeQueryFiles(op)
	return op, nil
}

// ownOrDefault returns what an operation says under a key, or else what the description says for all.
func (d *description) ownOrDefault(operation document.Node, key string) document.Node {
	if own := operation.Get(key); own.Given() {
		return own
	}
	return d.root.Get(key)
}

// readParameters adds a list to op. Each replaces one of the same name and location.
func (d *description) readParameters(op *operation, list document.Node) error {
	list, err := d.refs.Follow(list)
	if err != nil {
		return fmt.Errorf("its parameters: %w", err)
	}
	if list.Given() && list.Kind() != document.Array && (list.Kind() != document.Object || list.Len() > 0) {
		return fmt.Errorf("its parameters are %s, where a list should be", list.Kind())
	}
	op.identities.Grow(list.Len())
	op.parameters = slices.Grow(op.parameters, list.Len())
	for written := range list.Items() {
		p, err := d.sharedParameter(written)
		if err != nil {
			return fmt.Errorf("a parameter: %w", err)
		}
		if p.In == "" && strings.Contains(op.path, "{"+p.Name+"}") {
			p = d.readParameter(p.node, "", inPath)
		}
		known := slices.Contains(locations, p.In)
		switch {
		case p.Name == "" && p.In != inBody && p.In != inQueryString:
		case !known && p.Required:
			return fmt.Errorf("the required parameter %q is in %q, which is no part of a request", p.Name, p.In)
		case !known:
			d.drop(op, p, fmt.Sprintf("is in %q, which is no part of a request", p.In))
		default:
			id := p.identity()
			if op.identities.Add(id) {
				op.parameters = append(op.parameters, p)
			} else {
				op.parameters[op.identities.Index(id)] = p
			}
		}
	}
	return nil
}

// An identity is what two parameters share when the later replaces the earlier.
type identity struct{ name, in string }

func (p *parameter) identity() identity {
	switch p.In {
	case inBody:
		return identity{in: p.In}
	case inHeader:
		return identity{name: strings.ToLower(p.Name), in: p.In}
	}
	return identity{name: p.Name, in: p.In}
}

// readParameter reads n. A description that is given replaces n's own, and in
// stands for a location that n lacks.
func (d *description) readParameter(n document.Node, description, in string) *parameter {
	p := &parameter{node: n}
	p.Description = description
	p.In = in
	for key, value := range n.Members() {
		switch key {
		case "name":
			p.Name = strings.Clone(value.Text())
		case "in":
			p.In = cmp.Or(strings.ToLower(strings.TrimSpace(value.Text())), in)
		case "description":
			if description == "" {
				p.Description = schema.Prose(value)
			}
		case "required":
			p.Required = value.True()
		case "deprecated":
			p.Deprecated = value.True()
		case "example", "examples", "x-example", "x-examples":
			p.examples = n
		case "allowEmptyValue":
			p.AllowEmptyValue = value.True()
		case "style":
			p.Style = knownStyle(value.Text())
		case "explode":
			p.Explode = optionalBool(value)
		case "allowReserved", "x-ms-skip-url-encoding": // Azure's, for a scope that spans segments
			p.AllowReserved = p.AllowReserved || value.True()
		case "schema":
			p.schema = value
		}
	}
	content, _ := d.readContent(n.Get("content")) // If it cannot be read, the parameter takes any value.
	if len(content) > 0 {
		p.mediaType = content[0].mediaType
		p.schema = content[0].schema
		p.examples = cmp.Or(p.examples, content[0].node)
	}
	if !p.schema.Given() && p.In != inBody && (d.swagger || n.Get("type").Given()) {
		p.schema = n // Swagger 2 writes the schema's keywords on the parameter.
	}
	if d.swagger && p.Style == "" && p.isList() {
		p.Style, p.Explode = collectionStyle(n.Get("collectionFormat").Text(), p.In)
	}
	return p
}

func (p *parameter) isList() bool {
	return p.node.Get("items").Given() || p.node.Get("type").Text() == "array" || p.schema.Get("type").Text() == "array"
}

func optionalBool(n document.Node) *bool {
	if value, ok := n.Bool(); ok {
		return &value
	}
	return nil
}

func (d *description) readBody(op *operation, written document.Node) error {
	n, err := d.refs.Follow(written)
	switch {
	case err != nil:
		return fmt.Errorf("its request body: %w", err)
	case !n.Given():
		return nil
	case n.Kind() != document.Object:
		return fmt.Errorf("its request body is %s, where an object should be", n.Kind())
	}
	body := &requestBody{}
	body.Description = cmp.Or(schema.Prose(written.Get("description")), schema.Prose(n.Get("description")))
	body.Required = n.Get("required").True()
	body.content, err = d.readContent(n.Get("content"))
	if err != nil {
		return fmt.Errorf("its request body: %w", err)
	}
	if len(body.content) == 0 && (body.Required || n.Get("schema").Given()) {
		body.content = []media{{mediaType: jsonType, schema: n.Get("schema")}}
	}
	if len(body.content) > 0 {
		op.body = body
	}
	return nil
}

func (d *description) readContent(content document.Node) ([]media, error) {
	content, err := d.refs.Follow(content)
	var all []media
	for mediaType, written := range content.Members() {
		n, broken := d.refs.Follow(written)
		if broken != nil {
			err = broken
			continue
		}
		m := media{mediaType: strings.TrimSpace(mediaType), node: n, schema: n.Get("schema")}
		m.itemSchema = n.Get("itemSchema")
		for field, e := range n.Get("encoding").Members() {
			if m.encoding == nil {
				m.encoding = map[string]toolspec.Encoding{}
			}
			m.encoding[field] = toolspec.Encoding{
				ContentType: e.Get("contentType").Text(), Style: knownStyle(e.Get("style").Text()),
				Explode: optionalBool(e.Get("explode")), AllowReserved: e.Get("allowReserved").True(),
			}
		}
		all = append(all, m)
	}
	if len(all) > 0 {
		return all, nil
	}
	return nil, err
}
