package graphql

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

func (sourceKind) ReadQuery(body []byte) (*source.Query, error) {
	doc, err := parser.ParseQuery(&ast.Source{Input: string(rawjson.Text(rawjson.Get(body, "query")))})
	if err != nil || len(doc.Operations) != 1 {
		return nil, errDocument
	}
	r := queryReader{
		query:     &source.Query{Aliases: map[string][]string{}, Variables: rawjson.Get(body, "variables")},
		fragments: doc.Fragments,
		seen:      map[string]bool{},
	}
	r.read(doc.Operations[0].SelectionSet, []string{"data"})
	return r.query, nil
}

// A queryReader notes the aliases of an operation, and where its variables go.
type queryReader struct {
	query     *source.Query
	fragments ast.FragmentDefinitionList
	// seen holds the fragments that have been read. Reading each once bounds the work.
	seen map[string]bool
}

func (r *queryReader) read(set ast.SelectionSet, path []string) {
	for _, s := range set {
		switch s := s.(type) {
		case *ast.Field:
			r.readField(s, append(path, s.Alias))
		case *ast.InlineFragment:
			r.read(s.SelectionSet, path)
		case *ast.FragmentSpread:
			if fragment := r.fragments.ForName(s.Name); fragment != nil && !r.seen[s.Name] {
				r.seen[s.Name] = true
				r.read(fragment.SelectionSet, path)
			}
		}
	}
}

func (r *queryReader) readField(f *ast.Field, path []string) {
	if names := r.query.Aliases[f.Alias]; f.Alias != f.Name && !slices.Contains(names, f.Name) {
		r.query.Aliases[f.Alias] = append(names, f.Name)
	}
	if len(f.Arguments) > 0 {
		arguments := map[string]string{}
		for _, a := range f.Arguments {
			noteVariables(arguments, a.Name, a.Value)
		}
		r.query.Fields = append(r.query.Fields, source.QueryField{Path: slices.Clone(path), Arguments: arguments})
	}
	r.read(f.SelectionSet, path)
}

// noteVariables names a variable inside an object after its own field, as in page: {after: $cursor}.
func noteVariables(arguments map[string]string, name string, value *ast.Value) {
	if value.Kind == ast.Variable {
		arguments[value.Raw] = name
	}
	for _, child := range value.Children {
		noteVariables(arguments, child.Name, child.Value)
	}
}
