package graphql

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// SelectedCredential returns the first field of a call's own selection that may hold a
// credential, as Type.field, or "" if there is none. Aliases and fragments hide nothing.
// What the tool's default selection returns anyway does not count.
//
// types is [toolspec.Set.Types], and the selection is one that [RequestBody] has taken.
func SelectedCredential(binding *toolspec.GraphQL, types, selection string) (string, error) {
	if strings.TrimSpace(selection) == "" {
		return "", nil
	}
	chosen, err := parseSelection(selection)
	if err != nil {
		return "", inputError("", "the selection: %v", err)
	}
	set := chosen.Operations[0].SelectionSet
	if !mayNameCredential(set, types) {
		return "", nil
	}
	m, err := parseTypes(types, binding.Result)
	if err != nil {
		return "", fmt.Errorf("the tool set's types cannot be read; generate it again: %w", err)
	}
	byDefault, err := defaultPaths(binding)
	if err != nil {
		return "", err
	}
	validator.Walk(m.Schema, chosen, &validator.Events{}) // which gives each field its definition
	s := newSelector(m)
	for path, f := range fieldsOf(set) {
		if f.Definition == nil || f.ObjectDefinition == nil || byDefault[binding.Field+"."+path] {
			continue
		}
		if def := m.of(f.Definition.Type); def != nil && s.isCredential(f.ObjectDefinition, s.wordsOf(f.Name), def) {
			return f.ObjectDefinition.Name + "." + f.Name, nil
		}
	}
	return "", nil
}

// mayNameCredential spares most selections the parsing of the types.
func mayNameCredential(set ast.SelectionSet, types string) bool {
	for _, f := range fieldsOf(set) {
		words := strings.Split(naming.Kebab(f.Name), "-")
		last := words[len(words)-1]
		if mentionsCredential(words) || holdsAnything(last) || holdsSettings(last) ||
			slices.Contains(words, "session") {
			return true
		}
	}
	for line := range strings.Lines(types) {
		name, isScalar := strings.CutPrefix(line, "scalar ")
		if isScalar && mentionsCredential(strings.Split(naming.Kebab(name), "-")) {
			return true
		}
	}
	return false
}

// defaultPaths returns the path of each field in the tool's own document.
func defaultPaths(binding *toolspec.GraphQL) (map[string]bool, error) {
	paths := map[string]bool{}
	if binding.Type == string(ast.Query) {
		return paths, nil // its default holds no credential
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: binding.Document})
	if err != nil || len(doc.Operations) != 1 {
		return nil, errDocument
	}
	for path := range fieldsOf(doc.Operations[0].SelectionSet) {
		paths[path] = true
	}
	return paths, nil
}

// fieldsOf yields each field of a selection with its path, which joins names, and not aliases, by dots.
func fieldsOf(set ast.SelectionSet) iter.Seq2[string, *ast.Field] {
	return func(yield func(string, *ast.Field) bool) { yieldFields(set, "", yield) }
}

func yieldFields(set ast.SelectionSet, above string, yield func(string, *ast.Field) bool) bool {
	for _, s := range set {
		switch s := s.(type) {
		case *ast.InlineFragment:
			if !yieldFields(s.SelectionSet, above, yield) {
				return false
			}
		case *ast.Field:
			if !yield(above+s.Name, s) || !yieldFields(s.SelectionSet, above+s.Name+".", yield) {
				return false
			}
		}
	}
	return true
}
