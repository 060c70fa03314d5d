package action

import (
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Origin splits a URL template into its scheme and host, and the rest. It fails
// if an expression could reach the host.
func Origin(template string) (*url.URL, string, error) {
	scheme, rest, _ := strings.Cut(template, "://")
	end := strings.IndexAny(rest+"/", "/?#")
	if strings.Contains(scheme+rest[:end], "${{") {
		return nil, "", errors.New("an input cannot choose the scheme, host or port")
	}
	u, err := url.Parse(scheme + "://" + rest[:end])
	if err != nil || !urls.IsWeb(u) {
		return nil, "", errors.New("must be a whole http or https URL, such as https://api.example.com/v1")
	}
	return u, rest[end:], nil
}

// A filler fills in one request. Each template is read once, so an expression
// inside an input's value stays text.
type filler struct {
	inputs document.Node
	files  []string
	budget *wire.Budget
	err    error
}

// NewRequest fills in an action's request. A value that is exactly one
// expression keeps its type, and is left out when that input is not given.
// files names the inputs that take files.
func NewRequest(
	r *toolspec.Request, files []string, inputs document.Node, header http.Header, budget *wire.Budget,
) (*wire.Request, error) {
	f := &filler{inputs: inputs, files: files, budget: budget}
	u, rest, err := Origin(r.URL)
	if err != nil {
		return nil, err
	}
	req := &wire.Request{Method: strings.ToUpper(r.Method), URL: u, Header: header}
	rest, _, _ = strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	u.RawPath = f.path(path)
	u.Path, _ = url.PathUnescape(u.RawPath) // Each % in it starts an escape.
	u.RawQuery = f.query(query, r.Query)
	for name, text := range r.Headers {
		f.header(req.Header, name, f.parse(text))
	}
	f.body(req, r.Body)
	return req, cmp.Or(budget.Err(""), f.err)
}

func (f *filler) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *filler) parse(text string) Template {
	t, err := Parse(text)
	f.fail(err)
	return t
}

func (f *filler) text(t Template, literal, value wire.Escaper) string {
	var b strings.Builder
	for _, p := range t {
		if !f.budget.Fits(b.Len()) {
			break
		}
		piece := literal(p.Text)
		if p.Input != "" {
			piece = value(f.inputs.Get(p.Input).Spelled())
		}
		if len(t) == 1 {
			return piece
		}
		b.WriteString(piece)
	}
	return b.String()
}

func (f *filler) path(template string) string {
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		t := f.parse(segment)
		segments[i] = f.text(t, wire.Keeping(":@!$&'()*+,;="), wire.Escape)
		f.budget.Spend(len(segments[i]))
		if at := slices.IndexFunc(t, func(p Piece) bool { return p.Input != "" }); at >= 0 {
			f.fail(wire.CheckSegments(t[at].Input, segments[i]))
		}
	}
	return strings.Join(segments, "/")
}

// query fills in the URL's own query, and adds the parameters.
func (f *filler) query(template string, parameters map[string]json.RawMessage) string {
	var pairs []wire.Pair
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		style := wire.Style{Explode: true, Escape: wire.Escape, Budget: f.budget}
		value := f.tree(parameters[name])
		if value.Kind() == document.Object {
			style.Name = wire.StyleDeepObject // In this style its keys cannot stand for other parameters.
		}
		pairs = append(pairs, style.Pairs(name, value)...)
	}
	own := f.text(f.parse(template), wire.Keeping("/:@!$'()*,=?&+"), wire.Escape)
	f.budget.Spend(len(own))
	return wire.Query(own, pairs)
}

func (f *filler) header(header http.Header, name string, t Template) {
	if input, only := t.Only(); only && !f.inputs.Get(input).Given() {
		return
	}
	text := f.text(t, wire.Verbatim, wire.Verbatim)
	if !f.budget.Spend(len(text)) {
		return
	}
	for _, p := range t {
		if p.Input != "" && !httpguts.ValidHeaderFieldValue(f.inputs.Get(p.Input).Spelled()) {
			f.fail(wire.InvalidInput(p.Input, "a header cannot hold a line break or another control character"))
		}
	}
	header.Set(name, text)
}

// tree fills in a JSON template. The result is missing if it is left out.
func (f *filler) tree(template []byte) document.Node {
	if len(template) == 0 {
		return document.Node{}
	}
	n, err := wire.Parse("the action", template)
	f.fail(err)
	if err != nil || f.absent(n) {
		return document.Node{}
	}
	if input, only := f.parse(n.Text()).Only(); only {
		return f.inputs.Get(input)
	}
	filled := f.appendFilled(nil, n)
	if !f.budget.Fits(len(filled)) {
		return document.Node{}
	}
	n, err = document.ParseValue("the request", filled)
	f.fail(err)
	return n
}

func (f *filler) absent(n document.Node) bool {
	input, only := f.parse(n.Text()).Only()
	return only && f.inputs.Get(input).Kind() == document.Missing
}

func (f *filler) appendFilled(dst []byte, n document.Node) []byte {
	if !f.budget.Fits(len(dst)) {
		return dst
	}
	switch n.Kind() {
	case document.String:
		t := f.parse(n.Text())
		if input, only := t.Only(); only {
			return f.inputs.Get(input).AppendJSON(dst)
		}
		return document.AppendString(dst, f.text(t, wire.Verbatim, wire.Verbatim))
	case document.Array:
		dst = append(dst, '[')
		for item := range n.Items() {
			if !f.absent(item) {
				dst = f.appendFilled(document.AppendComma(dst), item)
			}
		}
		return append(dst, ']')
	case document.Object:
		dst = append(dst, '{')
		for key, value := range n.Members() {
			if !f.absent(value) {
				dst = f.appendFilled(document.AppendKey(dst, key), value)
			}
		}
		return append(dst, '}')
	default:
		return n.AppendJSON(dst)
	}
}

func (f *filler) body(req *wire.Request, template []byte) {
	written, _ := wire.Parse("the action", template) // The call of tree below reports a fault in it.
	if f.bodyWithFiles(req, written) {
		return
	}
	body := f.tree(template)
	if body.Kind() == document.Missing {
		return
	}
	mediaType := wire.Essence(req.Header.Get("Content-Type"))
	form := strings.HasPrefix(mediaType, "application/x-www-form-urlencoded")
	t := f.parse(written.Text())
	_, whole := t.Only()
	var text string
	inText := len(t) > 0 && !whole
	switch {
	case form && body.Kind() == document.Object:
		style := wire.Style{Name: wire.StyleDeepObject, Escape: url.QueryEscape, InBody: true, Budget: f.budget}
		var pairs []wire.Pair
		for name, value := range body.Members() {
			pairs = append(pairs, style.Pairs(name, value)...)
		}
		text = wire.Form(pairs)
	case form && inText: // Inputs are escaped, so that none can add a field.
		text = f.text(t, wire.Verbatim, url.QueryEscape)
	case inText && (strings.Contains(mediaType, "xml") || strings.Contains(mediaType, "html")):
		text = f.text(t, wire.Verbatim, html.EscapeString)
	case mediaType != "" && !strings.Contains(mediaType, "json"):
		text = body.Spelled()
	default:
		req.SetJSON("application/json", body)
		return
	}
	req.SetBody("application/json", text)
}
