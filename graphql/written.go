package graphql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// written holds the operations that a person wrote, which become the tools.
type written struct {
	*loader
	file      string
	fragments map[string][]*ast.FragmentDefinition
	// mu guards the fragments, which operations share and the validator writes to.
	mu sync.Mutex
}

func (l *loader) listWritten(file *source.File, limits document.Limits) ([]source.Operation, error) {
	if int64(len(file.Text)) > limits.Bytes {
		return nil, placed(file.Name, 0, limits.TooLarge())
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: file.Text})
	if err != nil {
		return nil, syntaxError(file.Name, 0, limits.Depth, err)
	}
	if l.Query != nil {
		l.Query.Fields = append(l.Query.Fields, validator.QueryIntrospectionFields()...)
	}
	w := &written{loader: l, file: file.Name, fragments: map[string][]*ast.FragmentDefinition{}}
	for _, f := range doc.Fragments {
		w.fragments[f.Name] = append(w.fragments[f.Name], f)
	}
	uses := map[string]int{}
	for _, op := range doc.Operations {
		uses[op.Name]++
	}
	operations := make([]source.Operation, len(doc.Operations))
	for i, op := range doc.Operations {
		locate := func() source.Location {
			at := document.Place(file.Name, op.Position.Line)
			return source.Location{At: at, File: file.Name, Line: op.Position.Line, Column: max(op.Position.Column, 0)}
		}
		operations[i] = operation(op.Operation, op.Name, locate, func() (*source.Draft, error) {
			switch {
			case op.Name == "":
				return nil, errors.New("it has no name to give its tool")
			case uses[op.Name] > 1:
				return nil, errors.New("another operation has the same name")
			}
			return w.draft(op)
		})
	}
	return operations, nil
}

// draft makes a document of the operation and its fragments alone, so that no
// other operation can run in its place.
func (w *written) draft(op *ast.OperationDefinition) (*source.Draft, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	doc := &ast.QueryDocument{Operations: ast.OperationList{op}}
	if !w.gather(doc, op.SelectionSet, map[string]bool{}, w.nesting) {
		return nil, tooDeep(w.nesting)
	}
	all := slices.Clone(op.SelectionSet)
	for _, f := range doc.Fragments { // The validator also compares each fragment's fields.
		all = append(all, &ast.Field{Alias: "..." + f.Name, SelectionSet: f.SelectionSet})
	}
	if err := checkEffort(all, w.nesting); err != nil {
		return nil, err
	}
	if faults := validator.ValidateWithRules(w.Schema, doc, nil); len(faults) > 0 {
		return nil, placed(w.file, lineOf(faults[0]), errors.New(faults[0].Message))
	}
	root := w.selection(op.SelectionSet, map[*ast.FragmentDefinition]*selection{})
	var fields []string
	for _, p := range root.picks {
		if !slices.Contains(fields, p.name) {
			fields = append(fields, p.name)
		}
	}
	binding := toolspec.GraphQL{
		Type:     string(op.Operation),
		Field:    strings.Join(fields, ","),
		Document: printed(doc),
		URL:      w.url,
	}
	draft := &source.Draft{Bind: bind(binding), Corrector: corrector{}}
	draft.Description = cmp.Or(prose(op.Description), leadingComment(op.Comment, op.Position))
	if draft.Description == "" {
		draft.Description = fmt.Sprintf("Runs the %s %s.", op.Operation, op.Name)
	}
	passedTo := w.argumentsByVariable(doc)
	for _, v := range op.VariableDefinitions {
		description := cmp.Or(v.Description, leadingComment(v.Comment, v.Position), passedTo[v.Variable])
		value := w.inputs.value(v.Type, description, v.DefaultValue, nil)
		draft.Inputs = append(draft.Inputs, variableInput(v.Variable, required(v.Type, v.DefaultValue), value))
	}
	source.NameInputs(draft.Inputs)
	if w.sketch {
		draft.Answer = w.sketchAnswer(root)
	}
	return draft, nil
}

// gather adds the fragments that a selection uses. It reports false if they nest past the limit.
func (w *written) gather(doc *ast.QueryDocument, set ast.SelectionSet, seen map[string]bool, limit int) bool {
	for _, s := range set {
		var inner ast.SelectionSet
		switch s := s.(type) {
		case *ast.Field:
			inner = s.SelectionSet
		case *ast.InlineFragment:
			inner = s.SelectionSet
		case *ast.FragmentSpread:
			named := w.fragments[s.Name]
			if len(named) > 0 && !seen[s.Name] {
				seen[s.Name] = true
				doc.Fragments = append(doc.Fragments, named...)
				inner = named[0].SelectionSet
			}
		}
		if limit <= 0 || !w.gather(doc, inner, seen, limit-1) {
			return false
		}
	}
	return true
}

// selection returns the shape of a validated selection set. A fragment that
// always applies is spread into it.
func (w *written) selection(set ast.SelectionSet, made map[*ast.FragmentDefinition]*selection) *selection {
	var picks []pick
	have := map[string]bool{}
	add := func(p pick) {
		key := cmp.Or(p.alias, p.name)
		if !have[key] {
			have[key] = true
			picks = append(picks, p)
		}
	}
	spread := func(on string, parent *ast.Definition, inner *selection) {
		if on != "" && on != parent.Name && parent.IsAbstractType() {
			add(pick{name: on, inner: inner})
			return
		}
		for _, p := range inner.picks {
			add(p)
		}
	}
	for _, s := range set {
		switch s := s.(type) {
		case *ast.Field:
			add(pick{alias: s.Alias, name: s.Name, typ: s.Definition.Type, inner: w.selection(s.SelectionSet, made)})
		case *ast.InlineFragment:
			spread(s.TypeCondition, s.ObjectDefinition, w.selection(s.SelectionSet, made))
		case *ast.FragmentSpread:
			if made[s.Definition] == nil {
				made[s.Definition] = w.selection(s.Definition.SelectionSet, made)
			}
			spread(s.Definition.TypeCondition, s.ObjectDefinition, made[s.Definition])
		}
	}
	return newSelection(picks...)
}

// argumentsByVariable returns the description of an argument that each variable is passed to.
func (w *written) argumentsByVariable(doc *ast.QueryDocument) map[string]string {
	described := map[string]string{}
	var events validator.Events
	events.OnField(func(_ *validator.Walker, f *ast.Field) {
		for _, a := range f.Arguments {
			if a.Value.Kind == ast.Variable && described[a.Value.Raw] == "" {
				described[a.Value.Raw] = f.Definition.Arguments.ForName(a.Name).Description
			}
		}
	})
	validator.Walk(w.Schema, doc, &events)
	return described
}

// leadingComment returns the lines of comment that stand directly above a place.
func leadingComment(group *ast.CommentGroup, below *ast.Position) string {
	if group == nil {
		return ""
	}
	var lines []string
	for _, comment := range slices.Backward(group.List) {
		if comment.Position.Line != below.Line-len(lines)-1 {
			break
		}
		lines = append(lines, strings.TrimSpace(comment.Text()))
	}
	slices.Reverse(lines)
	return prose(strings.Join(lines, "\n"))
}
