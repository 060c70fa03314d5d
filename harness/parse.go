package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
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
	p := new(Profile)
	decoder := decode.Decoder{Special: decodeServerScalar}
	decoder.Decode(root, reflect.ValueOf(p).Elem(), nil)

	problems := slices.Clone(decoder.Problems)
	for _, problem := range p.problems() {
		if !decoder.Covers(problem.Path) {
			problems = append(problems, decode.Placed(problem, root))
		}
	}
	if len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b diagnostic.Diagnostic) int { return a.Line - b.Line })
		return nil, &Error{Problems: problems}
	}
	p.source = &source{root: root, asRead: p.fingerprint()}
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

// A source is the file that a profile was read from, which is kept so that warnings can give their places in it.
type source struct {
	root document.Node
	// asRead is the profile's fingerprint when it was read.
	asRead string
}

// fingerprint returns text that changes whenever something that a warning can be about does.
func (p *Profile) fingerprint() string { return compactJSON([]any{p.Permissions, p.Native}) }

// placeWarnings gives each warning its place in the file that the profile was read from.
// If a program has changed the rules or the native settings since, the file's lines would mislead, so it gives none.
func (p *Profile) placeWarnings(warnings []Warning) {
	if p.source == nil || p.fingerprint() != p.source.asRead {
		return
	}
	for i, w := range warnings {
		warnings[i].Diagnostic = decode.Placed(w.Diagnostic, p.source.root)
	}
}
