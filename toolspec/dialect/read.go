package dialect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Call is a model's call, in the tool's own terms.
type Call struct {
	// Tool is the set's own. If its Approval is not nil, the call must wait for a person.
	Tool *toolspec.Tool
	// Inputs is a JSON object that fits the tool's InputSchema, with numbers as the model wrote them.
	Inputs json.RawMessage
	// Intent is the agent's sentence for that person. It is empty for a tool that does not wait.
	Intent string
}

// Read maps the arguments of a model's call back to the tool's inputs, and checks
// them. The error is a [*toolspec.UnknownToolError] or a [*toolspec.InputError], and
// its text is fit to give the model as the call's result.
func (l *List) Read(name string, arguments json.RawMessage) (*Call, error) {
	tool, err := l.set.Find(name)
	if err != nil {
		return nil, err
	}
	if text := strings.TrimSpace(string(arguments)); text == "" || text == "null" {
		arguments = json.RawMessage("{}")
	}
	given := parseJSON(string(arguments))
	if given.Kind() != document.Object {
		return nil, misfit("the arguments must be one JSON object, with no key twice")
	}
	_, r, err := show(tool, l.format)
	if err != nil {
		return nil, err
	}
	if r != nil {
		r.known = map[visit]result{}
		mapped := r.form(given, r.root)
		if mapped.problem != "" {
			return nil, misfit(mapped.problem)
		}
		given = parseJSON(string(mapped.json))
	}
	return l.checked(tool, given)
}

// checked takes the intent out of the inputs, and checks the rest.
func (l *List) checked(tool *toolspec.Tool, given document.Node) (*Call, error) {
	if given.Kind() != document.Object {
		return nil, misfit("a property is given twice")
	}
	call := &Call{Tool: tool, Inputs: []byte("{")}
	for key, member := range given.Members() {
		if key != approvaldefaults.Intent || tool.Approval == nil {
			call.Inputs = member.AppendJSON(document.AppendKey(call.Inputs, key))
		} else if member.Kind() == document.String {
			call.Intent = strings.TrimSpace(member.Text())
		}
	}
	call.Inputs = append(call.Inputs, '}')
	problems := &toolspec.InputError{}
	if err := l.set.Check(tool.InputSchema, call.Inputs); err != nil && !errors.As(err, &problems) {
		return nil, fmt.Errorf("the input schema of %s: %w", tool.Name, err)
	}
	if tool.Approval != nil && call.Intent == "" {
		problems.Problems = append(problems.Problems, "intent: give one sentence for the person who approves this call")
	}
	if len(problems.Problems) > 0 {
		return nil, problems
	}
	return call, nil
}

func misfit(problem string) error { return &toolspec.InputError{Problems: []string{problem}} }

// parseJSON returns a missing node for what is not JSON, YAML included.
func parseJSON(text string) document.Node {
	if !jsontext.Value(text).IsValid() {
		return document.Node{}
	}
	// In a list, even a scalar is read as JSON.
	if doc, err := document.Parse(context.Background(), "JSON", nil, "["+text+"]", limits); err == nil {
		for item := range doc.Root().Items() {
			return item
		}
	}
	return document.Node{}
}

// A reading undoes what strict mode or Gemini made of one tool's schema. What it
// does not recognise it passes on, for the tool's own schema to judge.
type reading struct {
	root   *form
	gemini *gemini // nil for strict mode
	known  map[visit]result
}

type visit struct {
	given document.Node
	form  *form
}

type result struct {
	json []byte
	// misfits counts the signs that the model meant another of the alternatives.
	misfits int
	problem string
}

// wrongType outweighs any number of misfits inside a value of the right type.
const wrongType = 1 << 20

func (r *reading) value(given document.Node, v *value) result {
	options, text := v.options, false
	if r.gemini != nil {
		options, text = r.gemini.split(v)
	}
	switch {
	case given.Kind() == document.Null && v.nullable:
		return result{json: []byte("null")}
	case given.Kind() == document.String && text:
		// A string that should have been quoted is taken as it was meant.
		if inner := parseJSON(given.Text()); v.takes(inner) {
			given = inner
		}
		fallthrough
	case len(options) == 0:
		if v.takes(given) {
			return result{json: given.AppendJSON(nil)}
		}
	}
	best := result{misfits: wrongType}
	for _, o := range options {
		if !o.takes(given) {
			continue
		}
		// Without this, alternatives within alternatives would take exponential time.
		got, ok := r.known[visit{given, o.form}]
		if !ok {
			got = r.form(given, o.form)
			r.known[visit{given, o.form}] = got
		}
		if best.json == nil || got.misfits < best.misfits {
			best = got
		}
	}
	if best.json == nil {
		best.json = given.AppendJSON(nil)
	}
	return best
}

// takes reports whether given has one of the value's types.
func (v *value) takes(given document.Node) bool {
	if given.Kind() == document.Missing || given.Kind() == document.Null {
		return given.Kind() == document.Null && v.nullable
	}
	return v.anything || slices.ContainsFunc(v.options, func(o option) bool { return o.takes(given) })
}

func (f *form) takes(given document.Node) bool {
	return f.kind&[...]schema.Types{
		document.Bool: schema.Boolean, document.Number: schema.Number | schema.Integer, document.String: schema.String,
		document.Array: schema.Array, document.Object: schema.Object,
	}[given.Kind()] != 0
}

func (r *reading) form(given document.Node, f *form) result {
	if f.kind < schema.Object {
		got := result{json: given.AppendJSON(nil)}
		if whole, ok := strings.CutSuffix(string(got.json), ".0"); ok && f.kind == schema.Integer && r.gemini != nil {
			got.json = []byte(whole) // Gemini holds every number as a double
		}
		if f.enum != nil && !slices.Contains(f.enum, string(got.json)) {
			got.misfits = 1
		}
		return got
	}
	if g := r.gemini; g != nil {
		g.path = append(g.path, f)
		defer func() { g.path = g.path[:len(g.path)-1] }()
	}
	if f.expand().kind == schema.Object {
		return r.object(given, f)
	}
	got := result{json: []byte("[")}
	for item := range given.Items() {
		got.json = document.AppendComma(got.json)
		got.take(r.value(item, f.items))
	}
	got.json = append(got.json, ']')
	return got
}

// take appends an inner value.
func (got *result) take(inner result) {
	got.json, got.misfits = append(got.json, inner.json...), got.misfits+min(inner.misfits, 1)
	if got.problem == "" {
		got.problem = inner.problem
	}
}

func (r *reading) object(given document.Node, f *form) result {
	fields, spare := r.keys(f)
	got := result{json: []byte("{")}
	nulls := map[string]bool{}
	if r.gemini == nil && spare != "" {
		got.problem = readNulls(given.Get(spare), fields, nulls)
	}
	for key, member := range given.Members() {
		field, known := fields[key]
		delete(fields, key)
		switch isNull := member.Kind() == document.Null; {
		case key == spare && spare != "":
			if r.gemini != nil && !isNull {
				got.takeOthers(member, key)
			}
		case !known:
			got.json, got.misfits = member.AppendJSON(document.AppendKey(got.json, key)), got.misfits+1
		case nulls[key] && !isNull:
			got.problem = fmt.Sprintf("%s: it has a value, and is in %s too", key, spare)
		case isNull && !field.required && !nulls[key] && (r.gemini == nil || !field.value.nullable):
		default:
			got.json = document.AppendKey(got.json, field.name)
			got.take(r.value(member, field.value))
		}
	}
	for _, field := range f.fields {
		if nulls[field.name] && given.Get(field.name).Kind() == document.Missing {
			got.json = append(document.AppendKey(got.json, field.name), "null"...)
		}
	}
	for _, absent := range fields {
		if absent.required || r.gemini == nil {
			got.misfits++
		}
	}
	got.json = append(got.json, '}')
	return got
}

// keys returns an object's fields by the keys that the model was shown, and the one
// key that was added, if any: for strict mode's nulls, or Gemini's other members.
func (r *reading) keys(f *form) (fields map[string]field, spare string) {
	fields = make(map[string]field, len(f.fields))
	if r.gemini == nil {
		for _, field := range f.fields {
			fields[field.name] = field
		}
		if slices.ContainsFunc(f.fields, field.clearable) {
			spare = f.spareKey(nullsKey)
		}
		return fields, spare
	}
	for i, key := range r.gemini.keysOf(f) {
		if i == len(f.fields) {
			return fields, key
		}
		fields[key] = f.fields[i]
	}
	return fields, ""
}

// readNulls notes the fields that a list names, and returns what is wrong with it.
func readNulls(list document.Node, fields map[string]field, nulls map[string]bool) string {
	if list.Given() && list.Kind() != document.Array {
		return list.Key() + ": must be a list of names"
	}
	for item := range list.Items() {
		if field, known := fields[item.Text()]; !known || !field.clearable() {
			return fmt.Sprintf("%s: %s is not a field that can be cleared", list.Key(), item.AppendJSON(nil))
		}
		nulls[item.Text()] = true
	}
	return ""
}

// takeOthers appends the members of an object, which may be written as text.
func (got *result) takeOthers(others document.Node, key string) {
	if others.Kind() == document.String {
		others = parseJSON(others.Text())
	}
	if others.Kind() != document.Object {
		got.problem = key + ": must be an object, written as JSON text"
	}
	for name, member := range others.Members() {
		got.json = member.AppendJSON(document.AppendKey(got.json, name))
	}
}
