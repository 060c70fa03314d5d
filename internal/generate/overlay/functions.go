package overlay

import (
	"regexp"
	"regexp/syntax"

	"github.com/theory/jsonpath/registry"
	"github.com/theory/jsonpath/spec"
)

// functions returns RFC 9535's functions, changed so that the meter counts their work. The library's own
// match also anchors only the ends of a pattern such as a|b, and compiles it again for each value.
func (s *selector) functions() *registry.Registry {
	all := registry.New()
	replace := func(name string, evaluate spec.Evaluator) {
		standard := *all.Get(name)
		validate := func(args []spec.FuncExprArg) error {
			if err := standard.Validate(args); err != nil {
				return err
			}
			holdBackQueries(args)
			return nil
		}
		*all.Get(name) = *spec.Extension(name, standard.ReturnType(), validate, evaluate)
	}
	length := *all.Get("length")
	replace("length", func(args []spec.PathValue) spec.PathValue {
		text, _ := textOf(args[0])
		s.meter.spend(len(text) / bytesPerStep)
		return length.Evaluate(args)
	})
	replace("count", s.count)
	replace("value", s.onlyValue)
	replace("match", func(args []spec.PathValue) spec.PathValue { return s.matches(args, true) })
	replace("search", func(args []spec.PathValue) spec.PathValue { return s.matches(args, false) })
	return all
}

// A heldQuery is a function's argument that may match many values.
type heldQuery struct{ query *spec.PathQuery }

// holdBackQueries turns each such argument into a literal, so that the function gets the query to walk.
func holdBackQueries(args []spec.FuncExprArg) {
	for i, arg := range args {
		if query, ok := arg.(*spec.PathQuery); ok {
			args[i] = spec.Literal(heldQuery{query: query})
		}
	}
}

// heldIn returns the query that an argument holds back, or nil if the argument is one value or none.
func heldIn(arg spec.PathValue) *spec.PathQuery {
	held, _ := valueOf(arg).(heldQuery)
	return held.query
}

func valueOf(arg spec.PathValue) any {
	if v, ok := arg.(*spec.ValueType); ok {
		return v.Value()
	}
	return nil
}

func textOf(arg spec.PathValue) (string, bool) {
	text, ok := valueOf(arg).(string)
	return text, ok
}

func (s *selector) count(args []spec.PathValue) spec.PathValue {
	query := heldIn(args[0])
	if query == nil {
		return spec.Value(len(spec.NodesFrom(args[0])))
	}
	count := 0
	s.walkQuery(query, s.current, func(value) bool {
		count++
		return true
	})
	return spec.Value(count)
}

func (s *selector) onlyValue(args []spec.PathValue) spec.PathValue {
	query := heldIn(args[0])
	if query == nil {
		return args[0]
	}
	var found []value
	s.walkQuery(query, s.current, func(v value) bool {
		found = append(found, v)
		return len(found) < 2
	})
	if len(found) != 1 {
		return nil
	}
	plain := s.plainOf(found[0])
	s.meter.spend(plain.nodes + plain.textSteps)
	return spec.Value(plain.value)
}

// A pattern is a compiled regular expression. Its size is the most work that one byte of text can cause.
type pattern struct {
	*regexp.Regexp
	size int
}

// matches is the function match, or search if not whole. Neither holds for a pattern that is not valid.
func (s *selector) matches(args []spec.PathValue, whole bool) spec.PathValue {
	text, isText := textOf(args[0])
	expression, isExpression := textOf(args[1])
	if !isText || !isExpression || len(expression) > maxQueryBytes {
		return spec.LogicalFalse
	}
	p, known := s.patterns[expression]
	if !known {
		p = s.compile(expression)
		s.patterns[expression] = p
	}
	if p == nil || !s.meter.spend(len(text)*p.size/4) {
		return spec.LogicalFalse
	}
	if !whole {
		return spec.Logical(p.MatchString(text))
	}
	at := p.FindStringIndex(text)
	return spec.Logical(at != nil && at[0] == 0 && at[1] == len(text))
}

// compile returns nil for an expression that is not valid.
func (s *selector) compile(expression string) *pattern {
	s.meter.spend(len(expression) * stepsToKeep)
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	narrowDots(tree)
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || !s.meter.spend(len(program.Inst)*stepsToKeep) {
		return nil
	}
	compiled, err := regexp.Compile(tree.String())
	if err != nil {
		return nil
	}
	compiled.Longest() // So that a match of the whole text is found, if there is one.
	return &pattern{Regexp: compiled, size: len(program.Inst)}
}

// narrowDots keeps a dot from matching a carriage return, as RFC 9485 has it.
func narrowDots(tree *syntax.Regexp) {
	if tree.Op == syntax.OpAnyCharNotNL {
		tree.Op = syntax.OpCharClass
		tree.Rune = []rune{0, '\n' - 1, '\n' + 1, '\r' - 1, '\r' + 1, '\U0010FFFF'}
	}
	for _, sub := range tree.Sub {
		narrowDots(sub)
	}
}
