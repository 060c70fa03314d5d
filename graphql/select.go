package graphql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxProblems is how many of a selection's faults are told.
	maxProblems = 6
	// maxListed is how many of a type's fields are named beside a wrong one.
	maxListed = 200
	// maxSelectNesting is past what any server allows.
	maxSelectNesting = 64
	// maxComparisons lets a field be repeated in some 400 fragments.
	maxComparisons = 200_000
)

// reselect returns the binding's document with text in place of its default
// selection. The document is printed from the checked tree, so none of the
// caller's text reaches it unparsed.
func reselect(binding *toolspec.GraphQL, types, input, text string) (string, error) {
	if binding.Result == "" {
		return "", inputError(input, "this tool takes no selection")
	}
	chosen, err := parseSelection(text)
	if err != nil {
		return "", inputError(input, "%v", err)
	}
	m, err := parseTypes(types, binding.Result)
	if err != nil {
		return "", fmt.Errorf("the tool set's types cannot be read; generate it again: %w", err)
	}
	if problems := m.checkSelection(chosen); len(problems) > 0 {
		invalid := &toolspec.InputError{}
		for _, message := range problems {
			problem := diagnostic.Diagnostic{Code: diagnostic.Invalid, Path: []string{input}, Message: message}
			invalid.Problems = append(invalid.Problems, problem)
		}
		return "", invalid
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: binding.Document})
	if err != nil || len(doc.Operations) != 1 {
		return "", errDocument
	}
	set := &doc.Operations[0].SelectionSet
	for name := range strings.SplitSeq(binding.Field, ".") {
		if len(*set) != 1 {
			return "", errDocument
		}
		f, ok := (*set)[0].(*ast.Field)
		if !ok || f.Name != name {
			return "", errDocument
		}
		set = &f.SelectionSet
	}
	*set = chosen.Operations[0].SelectionSet
	return printed(doc), nil
}

var errDocument = errors.New("the tool's document does not select its field; generate the tool set again")

// parseSelection reads a selection set, with or without its braces, as a query of its own.
func parseSelection(text string) (*ast.QueryDocument, error) {
	if len(text) > maxDocument {
		return nil, fmt.Errorf("must be at most %d bytes", maxDocument)
	}
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") {
		text = "{" + text + "\n}"
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: text})
	var fault *gqlerror.Error
	switch {
	case errors.As(err, &fault):
		return nil, errors.New("not a GraphQL selection set: " + syntaxMessage(fault))
	case err != nil:
		return nil, err
	case len(doc.Operations) != 1 || len(doc.Fragments) > 0:
		return nil, errors.New("must be one selection set, with no operation or fragment definition beside it")
	}
	return doc, checkEffort(doc.Operations[0].SelectionSet, maxSelectNesting)
}

// checkEffort refuses a selection that would keep the validator busy. It compares
// every two fields that share a place in the answer, once for each level above them.
func checkEffort(set ast.SelectionSet, nesting int) error {
	type place struct {
		fields int
		below  map[string]*place
	}
	comparisons := 0
	var walk func(set ast.SelectionSet, at *place, level int) error
	walk = func(set ast.SelectionSet, at *place, level int) error {
		for _, s := range set {
			var inner ast.SelectionSet
			next := at
			switch s := s.(type) {
			case *ast.InlineFragment:
				inner = s.SelectionSet
			case *ast.Field:
				if at.below[s.Alias] == nil {
					at.below[s.Alias] = &place{below: map[string]*place{}}
				}
				inner = s.SelectionSet
				next = at.below[s.Alias]
				comparisons += next.fields * level
				next.fields++
			}
			switch {
			case level > nesting:
				return tooDeep(nesting)
			case comparisons > maxComparisons:
				return fmt.Errorf("%w: it repeats the same fields too often", document.ErrLimit)
			}
			if err := walk(inner, next, level+1); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(set, &place{below: map[string]*place{}}, 1)
}

// parseTypes returns a schema whose root is the result type, so that a selection is a whole query.
func parseTypes(types, result string) (*model, error) {
	doc, err := parser.ParseSchema(&ast.Source{Name: "types", Input: types})
	if err != nil {
		return nil, err
	}
	m, err := newModel(doc)
	if err != nil {
		return nil, err
	}
	m.Query = m.Types[result]
	if m.Query == nil {
		return nil, fmt.Errorf("%s is not among them", result)
	}
	return m, nil
}

func (m *model) checkSelection(doc *ast.QueryDocument) []string {
	var lists []string
	listed := map[*ast.Definition]bool{}
	checks := rules.NewDefaultRules()
	checks.AddRule("ListFields", func(events *validator.Events, _ validator.AddErrFunc) {
		events.OnField(func(_ *validator.Walker, f *ast.Field) {
			parent := f.ObjectDefinition
			if f.Definition == nil && parent != nil && parent.IsCompositeType() && !listed[parent] {
				listed[parent] = true
				lists = append(lists, m.listChoices(parent))
			}
		})
	})
	var problems []string
	for _, fault := range validator.ValidateWithRules(m.Schema, doc, checks) {
		if len(problems) < maxProblems && !slices.Contains(problems, fault.Message) {
			problems = append(problems, fault.Message)
		}
	}
	return append(problems, lists[:min(len(lists), 2)]...)
}

// listChoices says what can be selected from a type, since the caller has no other view of the schema.
func (m *model) listChoices(def *ast.Definition) string {
	var choices []string
	for _, f := range def.Fields {
		choice := f.Name
		var needed []string
		for _, a := range f.Arguments {
			if required(a.Type, a.DefaultValue) {
				needed = append(needed, a.Name+": "+a.Type.String())
			}
		}
		if len(needed) > 0 {
			choice += "(" + strings.Join(needed, ", ") + ")"
		}
		if !m.of(f.Type).IsLeafType() {
			choice += " {…}"
		}
		choices = append(choices, choice)
	}
	if def.IsAbstractType() {
		for _, member := range m.PossibleTypes[def.Name] {
			choices = append(choices, "... on "+member.Name+" {…}")
		}
	}
	if len(choices) > maxListed {
		choices = append(choices[:maxListed], "…")
	}
	return def.Name + " has " + strings.Join(append([]string{"__typename"}, choices...), ", ")
}

// printed returns a document on one line. The formatter escapes the line breaks inside strings.
func printed(doc *ast.QueryDocument) string {
	var b strings.Builder
	formatter.NewFormatter(&b, formatter.WithIndent(""), formatter.WithoutDescription()).FormatQueryDocument(doc)
	return strings.ReplaceAll(strings.TrimSpace(b.String()), "\n", " ")
}
