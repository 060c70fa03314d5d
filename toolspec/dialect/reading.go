package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/validate"
)

// A reading undoes what strict mode or Gemini made of one tool's schema. What it
// does not recognise it passes on, for the tool's own schema to judge.
//
// Its methods return mismatches: the number of signs that the model meant another
// of the alternatives. Alternatives are first tried without writing, and only the
// best is written, so no value is copied once for each level that holds it.
type reading struct {
	root *form
	// gemini is nil for strict mode.
	gemini *gemini

	out     []byte
	problem string
	trying  bool
	keys    map[*form]*keys

	// known holds the mismatches of costly tries. Without it, alternatives within
	// alternatives would take exponential time.
	known map[attempt]int
	steps int
	// remembered is the number of steps that lie behind those tries.
	remembered int
}

// An attempt is one value read as one form.
type attempt struct {
	given document.Node
	form  *form
}

const (
	// wrongType outweighs any number of mismatches inside a value of the right type.
	wrongType = 1 << 20
	// minRememberedSteps is the number of steps from which a try is remembered.
	minRememberedSteps = 64
	// maxSteps has room for the most values that inputs may hold, with a few tries of each.
	maxSteps     = 4 * validate.MaxValues
	bytesPerStep = 16
)

// read returns the tool's inputs for the model's arguments.
func (r *reading) read(arguments document.Node) ([]byte, error) {
	r.known = map[attempt]int{}
	r.keys = map[*form]*keys{}
	r.out = make([]byte, 0, arguments.Size())
	r.form(arguments, r.root)
	if r.steps > maxSteps {
		return nil, invalid("the arguments take more than the limit of work to be read; give fewer values")
	}
	if r.problem != "" {
		return nil, invalid(r.problem)
	}
	return r.out, nil
}

// spend counts one step, and the reading of a text. It reports whether the reading may go on.
func (r *reading) spend(text string) bool {
	r.steps += 1 + len(text)/bytesPerStep
	return r.steps <= maxSteps
}

func (r *reading) refuse(format string, args ...any) {
	if !r.trying && r.problem == "" {
		r.problem = fmt.Sprintf(format, args...)
	}
}

func (r *reading) write(text string) {
	if !r.trying {
		r.out = append(r.out, text...)
	}
}

func (r *reading) writeKey(key string) {
	if !r.trying {
		r.out = document.AppendKey(r.out, key)
	}
}

func (r *reading) copy(given document.Node) {
	if !r.trying {
		r.out = given.AppendJSON(r.out)
	}
}

// parseText returns a missing node for a string that is not JSON.
func (r *reading) parseText(given document.Node) document.Node {
	text := given.Text()
	r.steps += minRememberedSteps/2 + len(text)/4
	inner, _ := validate.Read(document.BytesOf(text))
	return inner
}

func (r *reading) value(given document.Node, v *value) (mismatches int) {
	options := v.options
	asText := false
	if r.gemini != nil {
		options, asText = r.gemini.split(v)
	}
	r.steps += len(v.options) / 4
	if given.Kind() == document.Null && v.nullable {
		r.write("null")
		return 0
	}
	if r.gemini != nil && given.Kind() == document.String && wideInteger(options) != nil {
		if number := r.parseText(given); number.Kind() == document.Number {
			given = number
		}
	}
	isText := given.Kind() == document.String && asText
	if isText {
		// A string that should have been quoted is taken as it was meant.
		if inner := r.parseText(given); v.takes(inner) {
			given = inner
		}
	}
	if (isText || len(options) == 0) && v.takes(given) {
		r.copy(given)
		return 0
	}
	best := r.choose(given, options)
	switch {
	case best == nil:
		r.copy(given)
		return wrongType
	case r.trying:
		return r.try(given, best)
	}
	return r.form(given, best)
}

// choose returns the first of the options with the fewest mismatches, or nil if none takes the value's type.
func (r *reading) choose(given document.Node, options []option) *form {
	const untried = -1
	var best *form
	fewest := untried
	for _, o := range options {
		if !o.takes(given) {
			continue
		}
		if best == nil {
			best = o.form
			continue
		}
		if fewest == untried {
			fewest = r.try(given, best)
		}
		if fewest == 0 {
			break
		}
		if mismatches := r.try(given, o.form); mismatches < fewest {
			best = o.form
			fewest = mismatches
		}
	}
	return best
}

// try is form without the writing.
func (r *reading) try(given document.Node, f *form) (mismatches int) {
	key := attempt{given: given, form: f}
	mismatches, known := r.known[key]
	if !r.spend("") || known {
		return mismatches
	}
	wasTrying := r.trying
	before := r.steps - r.remembered
	r.trying = true
	mismatches = r.form(given, f)
	r.trying = wasTrying
	if cost := r.steps - r.remembered - before; cost >= minRememberedSteps {
		r.known[key] = mismatches
		r.remembered += cost
	}
	return mismatches
}

// takes reports whether given has one of the value's types.
func (v *value) takes(given document.Node) bool {
	if given.Kind() == document.Missing || given.Kind() == document.Null {
		return given.Kind() == document.Null && v.nullable
	}
	return v.anything || slices.ContainsFunc(v.options, func(o option) bool { return o.takes(given) })
}

func (f *form) takes(given document.Node) bool {
	typesOfKind := [...]schema.Types{
		document.Bool:   schema.Boolean,
		document.Number: schema.Number | schema.Integer,
		document.String: schema.String,
		document.Array:  schema.Array,
		document.Object: schema.Object,
	}
	return f.kind&typesOfKind[given.Kind()] != 0
}

func (r *reading) form(given document.Node, f *form) (mismatches int) {
	if f.kind < schema.Object {
		return r.scalar(given, f)
	}
	if g := r.gemini; g != nil {
		g.path = append(g.path, f)
		defer func() { g.path = g.path[:len(g.path)-1] }()
	}
	if f.expand().kind == schema.Object {
		return r.object(given, f)
	}
	r.write("[")
	comma := ""
	for item := range given.Items() {
		if !r.spend("") {
			break
		}
		r.write(comma)
		comma = ","
		mismatches += min(r.value(item, f.items), 1)
	}
	r.write("]")
	return mismatches
}

func (r *reading) scalar(given document.Node, f *form) (mismatches int) {
	// Gemini holds every number as a double.
	isDouble := f.kind == schema.Integer && r.gemini != nil
	if f.enum == nil && !isDouble {
		r.copy(given)
		return 0
	}
	text := given.JSON()
	if isDouble {
		text = strings.TrimSuffix(text, ".0")
	}
	r.write(text)
	if !r.trying || f.enum == nil { // Only a try needs the mismatches.
		return 0
	}
	r.spend(text)
	r.steps += len(f.enum) / 8
	if slices.Contains(f.enum, text) {
		return 0
	}
	return 1
}

func (r *reading) object(given document.Node, f *form) (mismatches int) {
	shown := r.keysOf(f)
	var nulls document.Set[string]
	if r.gemini == nil && shown.extra != "" {
		nulls = r.readNulls(given.Get(shown.extra), shown)
	}
	absent := shown.expected
	r.write("{")
	for key, member := range given.Members() {
		if !r.spend(key) {
			break
		}
		field, known := shown.fields[key]
		if known && r.expects(field) {
			absent--
		}
		isNull := member.Kind() == document.Null
		switch {
		case key == shown.extra && key != "":
			if r.gemini != nil && !isNull {
				r.writeOthers(member, key)
			}
		case !known:
			r.writeKey(key)
			r.copy(member)
			mismatches++
		case nulls.Has(key) && !isNull:
			r.refuse("%s: it has a value, and is in %s too", key, shown.extra)
		case isNull && !field.required && !nulls.Has(key) && (r.gemini == nil || !field.value.nullable):
			// This null stands for a field that is left out.
		default:
			r.writeKey(field.name)
			mismatches += min(r.value(member, field.value), 1)
		}
	}
	for _, name := range nulls.List() {
		if !r.trying && given.Get(name).Kind() == document.Missing {
			r.writeKey(name)
			r.write("null")
		}
	}
	r.write("}")
	return mismatches + absent
}

// keys are an object's keys as the model was shown them.
type keys struct {
	fields map[string]field
	// extra is the one key that was added, if any: for strict mode's nulls, or Gemini's other members.
	extra string
	// expected counts the fields that the model must give.
	expected int
}

// expects reports whether the model was told to give the field. Strict mode requires them all.
func (r *reading) expects(f field) bool { return f.required || r.gemini == nil }

func (r *reading) keysOf(f *form) *keys {
	if known := r.keys[f]; known != nil {
		return known
	}
	shown := &keys{fields: make(map[string]field, len(f.fields))}
	for i, field := range f.fields {
		key := field.name
		if r.gemini != nil {
			key = r.gemini.keysOf(f)[i]
		}
		shown.fields[key] = field
		if r.expects(field) {
			shown.expected++
		}
	}
	if r.gemini != nil && f.open {
		shown.extra = r.gemini.keysOf(f)[len(f.fields)]
	}
	if r.gemini == nil && slices.ContainsFunc(f.fields, field.clearable) {
		shown.extra = f.unusedKey(nullsKey)
	}
	r.keys[f] = shown
	return shown
}

// readNulls returns the fields that a list names.
func (r *reading) readNulls(list document.Node, shown *keys) (nulls document.Set[string]) {
	if list.Given() && list.Kind() != document.Array {
		r.refuse("%s: must be a list of names", shown.extra)
	}
	for item := range list.Items() {
		name := item.Text()
		r.spend(name)
		if field, known := shown.fields[name]; !known || !field.clearable() {
			if !r.trying {
				r.refuse("%s: %s is not a field that can be cleared", shown.extra, validate.ClipName(item.JSON()))
			}
			break
		}
		nulls.Add(name)
	}
	return nulls
}

// writeOthers writes the members of an object, which may be given as text.
func (r *reading) writeOthers(others document.Node, key string) {
	if r.trying {
		return
	}
	if others.Kind() == document.String {
		others = r.parseText(others)
	}
	if others.Kind() != document.Object {
		r.refuse("%s: must be an object, written as JSON text", key)
	}
	for name, member := range others.Members() {
		r.writeKey(name)
		r.copy(member)
	}
}
