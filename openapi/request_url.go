package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/route"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
)

// fillURL appends the path to the base. The host is never parsed again, so no input can change it.
func (b *builder) fillURL() error {
	b.fillOmittedPathInputs()
	var path pathWriter
	var query strings.Builder
	var quotes quoting
	key := route.Braced(b.tool.HTTP.Path, func(v route.Variable) bool { return b.path[v.Name].In != "" })
	for p := range pathPieces("/" + strings.TrimPrefix(key, "/")) {
		v, given := b.path[p.text]
		quotes.read(p)
		switch {
		case p.inQuery && p.variable && !given:
			query.WriteString(unfilled)
		case p.inQuery && p.variable:
			text := quotes.around(wire.Escape)(v.node.Spelled())
			b.budget.Spend(len(text))
			query.WriteString(text)
		case p.inQuery:
			query.WriteString(wire.Keeping(queryReserved + "&+")(p.text))
		case p.variable && !v.node.Given():
			return wire.InvalidInput(cmp.Or(v.input, p.text), "is part of the path, so it needs a value")
		case p.variable:
			if err := path.writeInput(v, v.joined(quotes.around(v.pathEscaper()), "", b.budget)); err != nil {
				return err
			}
		default:
			if err := path.writeLiteral(p.text); err != nil {
				return err
			}
		}
		if err := b.budget.Err(v.input); err != nil {
			return err
		}
	}
	if err := path.end(); err != nil {
		return err
	}
	b.URL.RawPath = strings.TrimSuffix(b.URL.EscapedPath(), "/") + path.String()
	b.URL.Path, _ = url.PathUnescape(b.URL.RawPath) // Each % in it starts an escape.
	b.fillQuery(query.String())
	return nil
}

func (v value) pathEscaper() wire.Escaper {
	switch {
	case v.AllowReserved:
		return wire.Keeping(pathReserved)
	case v.Slashes:
		return wire.KeepingSlashes
	}
	return wire.Escape
}

// A quoting follows a path's key, to tell when a variable stands in one of OData's strings: search(q='{q}').
type quoting struct{ inCall, inString bool }

func (q *quoting) read(p piece) {
	if p.variable {
		return
	}
	plain, err := url.PathUnescape(p.text) // A key may have its quotes and brackets escaped already.
	if err != nil {
		plain = p.text
	}
	for _, c := range plain {
		switch {
		case c == '\'' && (q.inCall || p.inQuery):
			q.inString = !q.inString
		case !q.inString && (c == '(' || c == ')'):
			q.inCall = c == '('
		}
	}
}

// around doubles the quotes of a value in a string, since a lone one would end it.
func (q *quoting) around(escape wire.Escaper) wire.Escaper {
	if !q.inString {
		return escape
	}
	return func(text string) string {
		return strings.NewReplacer("'", "''", "%27", "%27%27").Replace(escape(text))
	}
}

// unfilled marks a variable, in a path's own query, that no path input fills.
const unfilled = "\x00"

// overloadMark is what TypeSpec adds to a key to tell apart the operations of one path. No server reads it.
const overloadMark = "_overload"

// fillQuery writes the query that the operation's path has, and then the parameters.
func (b *builder) fillQuery(ofPath string) {
	for pair := range strings.SplitSeq(ofPath, "&") {
		// A pair that is unfilled, or that has no value, may be a query parameter, which is written with the others.
		name, text, _ := strings.Cut(pair, "=")
		isParameter := strings.Contains(pair, unfilled) || text == "" && b.hasQuery(name)
		if !isParameter && name != overloadMark {
			b.URL.RawQuery = joinQuery(b.URL.RawQuery, pair)
		}
	}
	b.URL.RawQuery = wire.Query(b.URL.RawQuery, b.query)
}

func (b *builder) hasQuery(name string) bool {
	return slices.ContainsFunc(b.query, func(p wire.Pair) bool { return p.Name == name })
}

// A pathWriter writes an escaped path, and checks each segment that an input has a part in.
type pathWriter struct {
	text strings.Builder
	// segmentStart is where the last segment starts, and input names the input in it, if there is one.
	segmentStart int
	input        string
	// mayBeEmpty says that each input in the last segment may be empty.
	mayBeEmpty bool
	// emptyEnd is where the last empty segment ends.
	emptyEnd int
}

func (w *pathWriter) writeInput(v value, escaped string) error {
	isEmpty := v.node.Kind() == document.String && escaped == ""
	w.mayBeEmpty = v.AllowEmpty && isEmpty && (w.mayBeEmpty || w.input == "")
	w.input = v.input
	w.text.WriteString(escaped)
	if v.Slashes || v.AllowReserved {
		return wire.CheckClimbing(v.input, escaped)
	}
	return nil
}

// String returns the path. If an empty value stood before its final slash, that is not doubled.
func (w *pathWriter) String() string {
	path := w.text.String()
	if w.emptyEnd > 0 && w.emptyEnd == len(path)-len("/") {
		return path[:w.emptyEnd]
	}
	return path
}

func (w *pathWriter) writeLiteral(literal string) error {
	for i, part := range strings.Split(literal, "/") {
		if i > 0 {
			if err := w.endSegment(); err != nil {
				return err
			}
			w.text.WriteByte('/')
			w.segmentStart = w.text.Len()
		}
		w.text.WriteString(wire.Keeping(pathReserved)(part))
	}
	return nil
}

// end checks the last segment. A value that keeps its slashes may end in one there, as a folder's name does.
func (w *pathWriter) end() error {
	folder, isFolder := strings.CutSuffix(w.text.String()[w.segmentStart:], "/")
	if isFolder && w.input != "" {
		return wire.CheckSegments(w.input, folder)
	}
	return w.endSegment()
}

func (w *pathWriter) endSegment() error {
	input := w.input
	w.input = ""
	if input == "" {
		return nil
	}
	segment := w.text.String()[w.segmentStart:]
	if segment == "" && w.mayBeEmpty {
		w.emptyEnd = w.segmentStart
		return nil
	}
	return wire.CheckSegments(input, segment)
}
