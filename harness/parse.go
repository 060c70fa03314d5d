package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// MaxBytes is the size of the largest profile that [Parse] reads.
const MaxBytes = 1 << 20

// maxDepth is the deepest that a profile's lists and objects may nest.
const maxDepth = 64

// Error lists all that is wrong with a profile.
type Error struct {
	Problems []diagnostic.Diagnostic
}

func (e *Error) Error() string { return diagnostic.List("profile", e.Problems) }

// Parse reads a profile from JSON or YAML. One that is refused gives an [*Error],
// unless it is too large or too deep to be read at all.
func Parse(data []byte) (*Profile, error) {
	p, err := ParseFile("profile", data)
	if err != nil {
		return nil, err
	}
	// Text without a name, such as a request's body, is not one that a reader of warnings can look in.
	p.source = nil
	return p, nil
}

// ParseFile is [Parse] with the name of a file, which problems give.
// The profile's warnings then have their places in that file too.
func ParseFile(name string, data []byte) (*Profile, error) {
	root, err := parseDocument(name, data)
	if errors.Is(err, document.ErrLimit) {
		return nil, err
	}
	if err != nil {
		return nil, &Error{Problems: []diagnostic.Diagnostic{syntaxProblem(name, err)}}
	}
	p := &Profile{source: &source{file: name, root: root}}
	decoder := decode.Decoder{Special: decodeServerScalar}
	decoder.Decode(root, reflect.ValueOf(p).Elem(), nil)

	problems := slices.Clone(decoder.Problems)
	for _, problem := range p.problems() {
		if !decoder.Covers(problem.Path) {
			p.source.locate(&problem, p.source.nearest(problem.Path))
			problems = append(problems, problem)
		}
	}
	if len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b diagnostic.Diagnostic) int { return a.Line - b.Line })
		return nil, &Error{Problems: problems}
	}
	return p, nil
}

func parseDocument(name string, data []byte) (document.Node, error) {
	if len(data) > MaxBytes {
		return document.Node{}, fmt.Errorf("%s: %w: a profile is at most %d bytes", name, document.ErrLimit, MaxBytes)
	}
	// The profile keeps the document, which shares the memory of its bytes, and the caller may reuse data.
	text, err := document.Text(name, bytes.Clone(data))
	if err != nil {
		return document.Node{}, err
	}
	limits := document.Limits{Bytes: MaxBytes, Depth: maxDepth}
	doc, err := document.Parse(context.Background(), name, &url.URL{}, text, limits)
	if err != nil {
		return document.Node{}, err
	}
	return doc.Root(), nil
}

// syntaxProblem returns the problem of a file that cannot be read as JSON or YAML.
func syntaxProblem(name string, err error) diagnostic.Diagnostic {
	problem := diagnostic.Diagnostic{Code: diagnostic.Syntax, Message: err.Error(), File: name}
	if located, ok := errors.AsType[*document.Error](err); ok {
		problem.Message = located.Err.Error()
		problem.Line = located.Line
	}
	return problem
}

// decodeServerScalar keeps a number or a boolean in a server's settings, such as 8080, 1.10 or true, as its text.
func decodeServerScalar(n document.Node, v reflect.Value, path []string) (decoded bool) {
	if v.Kind() != reflect.String || path[0] != "mcp_servers" {
		return false
	}
	if n.Kind() != document.Number && n.Kind() != document.Bool {
		return false
	}
	v.SetString(strings.Clone(n.Text()))
	return true
}

// A source is the text of a profile, which is kept so that diagnostics can give their places in it.
type source struct {
	file string
	root document.Node
}

// nearest returns the value at path, or else the nearest one around it.
func (s *source) nearest(path []string) document.Node {
	node := s.root
	for _, key := range path {
		next := childOf(node, key)
		if !next.Given() {
			break
		}
		node = next
	}
	return node
}

// childOf returns an object's member by its key, or a list's item by its position.
func childOf(node document.Node, key string) document.Node {
	if node.Kind() != document.Array {
		return node.Get(key)
	}
	items := slices.Collect(node.Items())
	i, err := strconv.Atoi(key)
	if err != nil || i < 0 || i >= len(items) {
		return document.Node{}
	}
	return items[i]
}

func (s *source) locate(d *diagnostic.Diagnostic, node document.Node) {
	d.File = s.file
	d.Line = node.Line()
	d.Column = node.Column()
}

// locateWarning gives a warning its place in the text that the profile was read from, if there is one.
func (p *Profile) locateWarning(w *Warning) {
	if p.source == nil {
		return
	}
	node := p.source.nearest(w.Path)
	// A program may have changed the profile since, and then the text says nothing about this warning.
	ruleChanged := w.Rule != "" && strings.TrimSpace(node.Text()) != w.Rule
	if ruleChanged || node == p.source.root {
		return
	}
	p.source.locate(&w.Diagnostic, node)
}
