package openapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// The reserved characters that a value may keep under allowReserved: those that
// cannot end its place in the URL.
const (
	pathReserved  = "/:@!$&'()*+,;="
	queryReserved = "/:@!$'()*,=?"
)

// A builder fills in one request.
type builder struct {
	*wire.Request
	check   func(schema, value []byte) error
	budget  *wire.Budget
	tool    *toolspec.Tool
	pins    document.Node
	path    map[string]value
	query   []wire.Pair
	cookies []string
	fields  []value // of the body
	whole   value
}

// A value is an input with its place.
type value struct {
	toolspec.Place
	input string
	node  document.Node
}

// newRequest builds a call's request.
func newRequest(ctx context.Context, call source.Call) (*wire.Request, error) {
	tool := call.Tool
	const noHost = "the description names no host for this call; set baseUrl in the definition"
	base, err := wire.ParseEndpoint(tool.HTTP.BaseURL, noHost)
	if err != nil {
		return nil, err
	}
	set := call.Set
	b := &builder{
		Request: &wire.Request{Method: tool.HTTP.Method, URL: base, Header: call.Header},
		check:   func(schema, value []byte) error { return set.CheckContext(ctx, schema, value) },
		budget:  wire.NewBudget(len(call.Inputs) + call.Pins.Size()),
		tool:    tool,
		pins:    call.Pins,
		path:    map[string]value{},
	}
	if tool.HTTP.Accept != "" && !fixesHeader(tool, "Accept") {
		b.Header.Set("Accept", tool.HTTP.Accept)
	}
	for _, inputs := range [...]document.Node{call.Tree, call.Pins} {
		if err := b.addAll(inputs); err != nil {
			return nil, err
		}
	}
	if len(b.cookies) > 0 {
		b.Header.Set("Cookie", strings.Join(append(b.Header.Values("Cookie"), b.cookies...), "; "))
	}
	if err := b.fillURL(); err != nil {
		return nil, err
	}
	return b.Request, b.fillBody()
}

func fixesHeader(tool *toolspec.Tool, name string) bool {
	for fixed := range tool.Headers {
		if strings.EqualFold(fixed, name) {
			return true
		}
	}
	return false
}

func (b *builder) addAll(inputs document.Node) error {
	for name, n := range inputs.Members() {
		err := b.add(value{Place: b.tool.HTTP.Inputs[name], input: name, node: n})
		if err := cmp.Or(b.budget.Err(name), err); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) add(v value) error {
	switch v.In {
	case toolspec.InPath:
		b.path[v.Name] = v
	case toolspec.InBody:
		b.fields = append(b.fields, v)
	case toolspec.InWholeBody:
		b.whole = v
	case toolspec.InQuery:
		return b.addQuery(v, v.pairs(wire.Escape, queryReserved, b.budget))
	case toolspec.InQueryString:
		return b.addQueryString(v)
	case toolspec.InHeader:
		return b.addHeader(v)
	case toolspec.InCookie:
		return b.addCookies(v)
	default:
		return fmt.Errorf("the tool does not say where the input %q goes", v.input)
	}
	return nil
}

// style fills in the defaults for the value's location. reserved lists what allowReserved keeps.
func (v value) style(escape wire.Escaper, reserved string, budget *wire.Budget) wire.Style {
	name, explode := withDefaults(string(v.In), v.Style, v.Explode)
	if v.AllowReserved && reserved != "" {
		escape = wire.Keeping(reserved)
	}
	return wire.Style{Name: name, Explode: explode, Escape: escape, Budget: budget}
}

// asContent writes a value in its media type.
func asContent(mediaType string, n document.Node) string {
	if kindOf(mediaType) == toolspec.JSONBody {
		return n.JSON()
	}
	return n.Spelled()
}

func (v value) pairs(escape wire.Escaper, reserved string, budget *wire.Budget) []wire.Pair {
	if v.ContentType != "" && v.node.Given() {
		return wire.Style{Escape: escape, Budget: budget}.AppendPair(nil, v.Name, asContent(v.ContentType, v.node))
	}
	return v.style(escape, reserved, budget).Pairs(v.Name, v.node)
}

func (v value) joined(escape wire.Escaper, reserved string, budget *wire.Budget) string {
	if v.ContentType != "" {
		text := escape(asContent(v.ContentType, v.node))
		budget.Spend(len(text))
		return text
	}
	return v.style(escape, reserved, budget).Joined(v.Name, v.node)
}

// checkNames refuses an object's key that, spread out, would act as a pinned
// input, or as a parameter that the URL fixes, or change the method.
func (b *builder) checkNames(v value, pairs []wire.Pair) error {
	spread := slices.ContainsFunc(pairs, func(p wire.Pair) bool { return p.Name != v.Name })
	if _, pinned := b.tool.Pinned[v.input]; pinned || !spread {
		return nil
	}
	taken := b.takenNames(v.In)
	for i, p := range pairs {
		if p.Name == v.Name || i > 0 && p.Name == pairs[i-1].Name {
			continue
		}
		if approvaldefaults.MethodReads(b.Method) && egress.MethodOverride(p.Name) {
			return wire.InvalidInput(v.input, "%q would change the request's method", validate.ClipName(p.Name))
		}
		if slices.ContainsFunc(taken, func(name string) bool { return name != v.Name && collide(name, p.Name) }) {
			return wire.InvalidInput(v.input, "%q is pinned, and cannot be given", validate.ClipName(p.Name))
		}
	}
	return nil
}

// takenNames lists what the definition and the description fix in one part of the request.
func (b *builder) takenNames(in toolspec.Location) (names []string) {
	if in == toolspec.InQuery || in == toolspec.InQueryString {
		in = toolspec.InQuery
		for _, template := range [...]string{b.tool.HTTP.BaseURL, b.tool.HTTP.Path} {
			names = slices.AppendSeq(names, maps.Keys(fixedQuery(template)))
		}
	}
	for input := range b.tool.Pinned {
		pin := value{Place: b.tool.HTTP.Inputs[input], input: input, node: b.pins.Get(input)}
		if pin.In != in {
			continue
		}
		names = append(names, pin.Name)
		for _, p := range pin.pairs(wire.Verbatim, "", nil) {
			names = append(names, p.Name)
		}
	}
	return names
}

// collide reports whether a server may take two names for one. Many ignore
// letter case, and read a[] and a[b] as a.
func collide(a, b string) bool {
	a = strings.ToLower(a) + "["
	b = strings.ToLower(b) + "["
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func (b *builder) addQuery(v value, pairs []wire.Pair) error {
	b.query = append(b.query, pairs...)
	return b.checkNames(v, pairs)
}

func (b *builder) addQueryString(v value) error {
	text := wire.Escape(asContent(v.ContentType, v.node))
	switch {
	case !v.node.Given():
		return nil
	case kindOf(v.ContentType) == toolspec.FormBody && v.node.Kind() == document.Object:
		return b.addQuery(v, wire.Style{Explode: true, Escape: wire.Escape, Budget: b.budget}.Pairs("", v.node))
	case kindOf(v.ContentType) == toolspec.FormBody:
		text = wire.Keeping(queryReserved + "&+")(v.node.Spelled())
		given, _ := url.ParseQuery(text) // The text is escaped, so it parses.
		for name := range given {
			if err := b.checkNames(v, []wire.Pair{{Name: name}}); err != nil {
				return err
			}
		}
	}
	b.budget.Spend(len(text))
	b.URL.RawQuery = joinQuery(b.URL.RawQuery, text)
	return nil
}

func joinQuery(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "&" + second
}

func (b *builder) addHeader(v value) error {
	text := v.joined(wire.Verbatim, "", b.budget)
	switch {
	case !v.node.Given():
		return nil
	case !httpguts.ValidHeaderFieldValue(text):
		return wire.InvalidInput(v.input, "a header cannot hold a line break or another control character")
	}
	b.Header.Set(v.Name, text)
	if !strings.EqualFold(v.Name, "Cookie") {
		return nil
	}
	var cookies []wire.Pair
	for cookie := range strings.SplitSeq(text, ";") {
		if !b.budget.Spend(0) {
			break
		}
		name, _, _ := strings.Cut(cookie, "=")
		cookies = append(cookies, wire.Pair{Name: strings.TrimSpace(name)})
	}
	v.In = toolspec.InCookie
	return b.checkNames(v, cookies)
}

func (b *builder) addCookies(v value) error {
	escape := wire.Cookie
	if v.Style == wire.StyleCookie {
		escape = wire.Verbatim
	}
	pairs := v.pairs(escape, "", b.budget)
	for _, p := range pairs {
		if !httpguts.ValidHeaderFieldValue(p.Value) || strings.Contains(p.Value, ";") {
			return wire.InvalidInput(v.input, "a cookie cannot hold a semicolon or a control character")
		}
		b.cookies = append(b.cookies, wire.Keeping("!#$&'*+^`|[]")(p.Name)+"="+p.Value)
	}
	return b.checkNames(v, pairs)
}
