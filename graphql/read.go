package graphql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// readSchema returns the schema's definitions, and the name that stands for them in errors.
func readSchema(
	ctx context.Context, s *Settings, r *source.Reader, places *sourceMap,
) (string, *ast.SchemaDocument, error) {
	switch {
	case s.Document != "":
		file := r.Inline("graphql.document", s.Document)
		doc, err := readFile(ctx, r, file, places)
		return file.Name, doc, err
	case len(s.Files) == 0:
		return introspect(ctx, s, r)
	}
	all := &ast.SchemaDocument{}
	for _, location := range s.Files {
		file, err := r.Read(ctx, location)
		if err != nil {
			return "", nil, err
		}
		if len(s.Files) > 1 && strings.TrimSpace(file.Text) == "" {
			continue
		}
		doc, err := readFile(ctx, r, file, places)
		if err != nil {
			return "", nil, err
		}
		all.Merge(doc)
	}
	return "graphql.files", all, nil
}

// readFile reads SDL or an introspection result.
func readFile(
	ctx context.Context, r *source.Reader, file *source.File, places *sourceMap,
) (*ast.SchemaDocument, error) {
	if int64(len(file.Text)) > r.Limits.Bytes {
		return nil, placed(file.Name, 0, r.Limits.TooLarge())
	}
	if err := document.CheckNotMarkup(file.Name, file.Text); err != nil {
		return nil, err
	}
	if strings.TrimSpace(file.Text)[0] != '{' {
		return parseSDL(ctx, file, r.Limits.Depth, places)
	}
	tree, err := r.Parse(ctx, file)
	if err != nil {
		return nil, err
	}
	doc, err := readIntrospection(tree.Root(), r.Limits.Depth)
	return doc, placed(file.Name, 0, err)
}

// pieceBytes is about how much SDL one core parses at a time.
const pieceBytes = 32 << 10

// parseSDL parses a large text in pieces, which uses every core and lets it stop
// between them. A piece ends after a brace at the start of a line. If that brace
// closes no definition, the piece does not parse, and the rest is parsed whole.
func parseSDL(ctx context.Context, file *source.File, nesting int, places *sourceMap) (*ast.SchemaDocument, error) {
	texts := splitSDL(file.Text)
	parsed := make([]*ast.SchemaDocument, len(texts))
	parallel.Each(len(texts), func(i int) {
		if ctx.Err() == nil {
			parsed[i], _ = parsePiece(texts[i], nesting) // A fault is met again below.
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	all := &ast.SchemaDocument{}
	offset := 0
	for i, doc := range parsed {
		if doc == nil {
			break
		}
		all.Merge(doc)
		places.add(file, texts[i])
		offset += len(texts[i].Input)
	}
	if offset == len(file.Text) {
		return all, nil
	}

	rest := &ast.Source{Input: file.Text[offset:]}
	doc, err := parsePiece(rest, nesting)
	if err != nil {
		rest.Input = modernised(rest.Input)
		doc, err = parsePiece(rest, nesting)
	}
	if err != nil {
		return nil, syntaxError(file.Name, strings.Count(file.Text[:offset], "\n"), nesting, err)
	}
	all.Merge(doc)
	places.add(file, rest)
	return all, nil
}

// splitSDL cuts a text into pieces of about pieceBytes, each after a brace at the start of a line.
func splitSDL(text string) []*ast.Source {
	const boundary = "\n}"
	var pieces []*ast.Source
	for len(text) > pieceBytes {
		i := strings.Index(text[pieceBytes:], boundary)
		if i < 0 {
			break
		}
		end := pieceBytes + i + len(boundary)
		pieces = append(pieces, &ast.Source{Input: text[:end]})
		text = text[end:]
	}
	return append(pieces, &ast.Source{Input: text})
}

func parsePiece(text *ast.Source, nesting int) (*ast.SchemaDocument, error) {
	doc, err := parser.ParseSchema(text)
	if err != nil {
		return nil, err
	}
	for _, def := range slices.Concat(doc.Definitions, doc.Extensions) {
		for _, f := range def.Fields {
			deep := func(a *ast.ArgumentDefinition) bool { return nestsPast(nesting, a.Type, a.DefaultValue) }
			if nestsPast(nesting, f.Type, f.DefaultValue) || slices.ContainsFunc(f.Arguments, deep) {
				return nil, placed("", f.Position.Line, tooDeep(nesting))
			}
		}
	}
	return doc, nil
}

// nestsPast reports whether a type or a value, either of which may be nil, has more levels than limit.
func nestsPast(limit int, t *ast.Type, v *ast.Value) bool {
	switch {
	case limit < 0:
		return true
	case t != nil && t.Elem != nil && nestsPast(limit-1, t.Elem, nil):
		return true
	}
	deep := func(c *ast.ChildValue) bool { return nestsPast(limit-1, nil, c.Value) }
	return v != nil && slices.ContainsFunc(v.Children, deep)
}

// nestingMessage is how gqlparser words its own limit, which keeps it within the stack.
const nestingMessage = "exceeded maximum nesting depth of "

// syntaxError places a parser's error in a text that starts after so many lines.
func syntaxError(name string, skipped, nesting int, err error) error {
	if own, ok := errors.AsType[*document.Error](err); ok {
		return placed(name, skipped+own.Line, own.Err)
	}
	var e *gqlerror.Error
	if !errors.As(err, &e) {
		return placed(name, 0, err)
	}
	if passed, ok := strings.CutPrefix(e.Message, nestingMessage); ok {
		limit, _ := strconv.Atoi(passed) // The parser's own limit may be met first.
		return placed(name, skipped+lineOf(e), tooDeep(min(limit, nesting)))
	}
	return placed(name, skipped+lineOf(e), errors.New("not valid GraphQL: "+syntaxMessage(e)))
}

// syntaxMessage spells out the parser's word for text that is no token.
func syntaxMessage(e *gqlerror.Error) string {
	return strings.Replace(e.Message, "<Invalid>", "a stray character, or a string or number that is not well formed", 1)
}

func tooDeep(limit int) error {
	return fmt.Errorf("%w: nested deeper than the nesting limit of %d", document.ErrLimit, limit)
}

func lineOf(e *gqlerror.Error) int {
	if len(e.Locations) == 0 {
		return 0
	}
	return e.Locations[0].Line
}

// placed gives an error, if there is one, its file and line.
func placed(name string, line int, err error) error {
	if err == nil {
		return nil
	}
	return &document.Error{File: name, Line: line, Err: err}
}
