package signature

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// A field is one line of a signature: an input, or a member of an object.
type field struct {
	// name is the field's step in a path, and label is what is written before its type.
	name, label, path string
	optional          bool
	kinds             []kind
	note              string
	// usual is its default as JSON, and example is a value that shows its format.
	usual, example string
	// source names the tools that give its value, if it is an id of which they are known.
	source string
	// objects lists the objects among its kinds, and among their items.
	objects []*object
}

// These are the names of the fields that stand for no one property.
const (
	anyKey = "*" // the values of a map
	oneOf  = ""  // the alternatives of an object, beside its members
)

// A kind is one of the types that a value may have. Just one of its first four fields is set.
type kind struct {
	word   string
	values []string
	// items has one entry for a list, and one for each place of a tuple.
	items  [][]kind
	object *object
	// limits holds those that are worth telling unasked, and allLimits every one.
	limits, allLimits []string
}

// An object gets its fields only when they are asked for, since a schema can hold itself.
type object struct {
	*reader
	form toolschema.Form
	path string
	// number tells it from the other objects that its field may be, counting from 1. It is 0 if there are none.
	number int

	fields []*field
	rules  []string
	isRead bool

	// detail is set for an object that is written with its fields.
	detail *detail
	// sameAs is the path of an object that is written already, and has the same schema.
	sameAs string
}

// A reader makes the fields of one signature.
type reader struct {
	hidesNull bool
	// sources names, by an id's path, the tools that give it.
	sources map[string]string
	// entered holds the definitions whose kinds are being read, and steps counts the forms of the current field.
	entered []document.Node
	steps   int
}

// maxSteps bounds the forms that make up one field's type. Alternatives of alternatives can multiply.
const maxSteps = 2000

// read returns the object's fields.
func (o *object) read() []*field {
	if o.isRead {
		return o.fields
	}
	o.addMembers(o.form.Members())
	if others := o.form.Others(); others.Given() {
		o.add(&field{name: anyKey, label: "[key]"}, others)
	}
	o.rules = objectRules(o.form)
	for _, choices := range o.form.Choices() {
		o.addChoices(choices)
	}
	return o.fields
}

func (o *object) addMembers(members []toolschema.Member) {
	o.isRead = true
	for _, member := range members {
		label := member.Name
		if label == "" || strings.ContainsFunc(label, needsQuotes) {
			label = strconv.Quote(label)
		}
		o.add(&field{name: member.Name, label: label, optional: !member.Required}, member.Form)
	}
}

func needsQuotes(r rune) bool { return r <= ' ' || strings.ContainsRune(`:?,{}"`, r) }

// addChoices adds alternatives that hold beside the object's members. Most only say which of those are needed.
func (o *object) addChoices(choices []toolschema.Form) {
	addsFields := func(choice toolschema.Form) bool { return choice.Definition().Given() }
	if slices.ContainsFunc(choices, addsFields) {
		o.add(&field{name: oneOf, label: "and one of"}, choices...)
	} else if needs := neededByOne(choices); needs != "" {
		o.rules = append(o.rules, needs)
	}
}

// add completes a field whose value has any one of the forms, and makes it the object's.
func (o *object) add(f *field, forms ...toolschema.Form) {
	f.path = o.path
	if f.name != oneOf {
		f.path = strings.TrimPrefix(o.path+"."+f.name, ".")
	}
	f.source = o.sources[f.path]
	o.steps = 0
	for _, form := range forms {
		f.kinds = appendKinds(f.kinds, o.kinds(f, form))
	}
	if o.hidesNull && f.optional {
		f.kinds = withoutNull(f.kinds)
	}
	if f.name == oneOf {
		f.note = ""
	} else {
		f.annotate(forms[0])
	}
	for i, inner := range f.objects {
		inner.path = f.path
		if len(f.objects) > 1 || f.name == oneOf {
			inner.number = i + 1
			inner.path += "#" + strconv.Itoa(inner.number)
		}
	}
	o.fields = append(o.fields, f)
}

// annotate takes what is said of the field itself, in place of what is said of its alternatives or its items.
func (f *field) annotate(form toolschema.Form) {
	if own := form.Keyword("description").Text(); own != "" {
		f.note = own
	}
	if form.Keyword("deprecated").True() && !strings.Contains(strings.ToLower(f.note), "deprecated") {
		f.note = "Deprecated. " + f.note
	}
	if usual := form.Keyword("default"); usual.Given() {
		f.usual = usual.JSON()
	}
	for example := range form.Keyword("examples").Items() {
		f.example = example.JSON()
	}
}

// kinds returns the types of a form that is part of f.
func (r *reader) kinds(f *field, form toolschema.Form) (kinds []kind) {
	r.steps++
	definition := form.Definition()
	if r.steps > maxSteps || definition.Given() && slices.Contains(r.entered, definition) {
		return []kind{{word: "any"}}
	}
	r.entered = append(r.entered, definition)
	defer func() { r.entered = r.entered[:len(r.entered)-1] }()

	if values := form.Values(); len(values) > 0 {
		return []kind{{values: spell(values)}}
	}
	if f.note == "" {
		f.note = form.Keyword("description").Text()
	}
	types := form.Types()
	if lists := form.Choices(); len(lists) > 0 && (len(types) == 0 || saysAll(lists[0], form)) {
		return r.alternatives(f, lists[0])
	}
	for _, name := range types {
		kinds = append(kinds, r.kind(f, form, name))
	}
	if kinds == nil {
		k := f.limited(form, "string")
		k.word = "any"
		return []kind{k}
	}
	return kinds
}

func (r *reader) alternatives(f *field, choices []toolschema.Form) (kinds []kind) {
	note := f.note
	objects := len(f.objects)
	for _, choice := range choices {
		more := r.kinds(f, choice)
		// Where the values are numbers, only their descriptions tell which to give.
		if meaning := choice.Keyword("description").Text(); meaning != "" && len(more[0].values) == 1 {
			more[0].values[0] += " (" + Brief(meaning, longestMeaning) + ")"
		}
		kinds = appendKinds(kinds, more)
	}
	if len(f.objects) > objects+1 {
		f.note = note // What is said of the first object is not true of the others.
	}
	return kinds
}

// saysAll reports whether the alternatives leave nothing for the form around them to say but its type.
func saysAll(choices []toolschema.Form, form toolschema.Form) bool {
	saysLittle := func(choice toolschema.Form) bool { return len(choice.Values()) == 0 && choice.Types() == nil }
	isBare := len(form.Members()) == 0 && !form.Others().Given() && !form.Items().Given()
	return isBare && !slices.ContainsFunc(choices, saysLittle)
}

// kind returns what a form says of its values of one JSON type.
func (r *reader) kind(f *field, form toolschema.Form, name string) kind {
	k := f.limited(form, name)
	switch {
	case name == "array":
		places := form.Tuple()
		if places == nil {
			places = []toolschema.Form{form.Items()}
		}
		for _, place := range places {
			k.items = append(k.items, r.kinds(f, place))
		}
	case name == "object" && (form.Definition().Given() || len(form.Required()) > 0):
		k.object = &object{reader: r, form: form}
		f.objects = append(f.objects, k.object)
	default:
		k.word = name
	}
	return k
}

// limited returns a kind that has only the limits of a form's values of one JSON type.
func (f *field) limited(form toolschema.Form, jsonType string) kind {
	told := usefulLimits
	if f.isCopied() && jsonType != "array" {
		told = onlyFormat
	}
	return kind{limits: limits(form, jsonType, told), allLimits: limits(form, jsonType, everyLimit)}
}

// isCopied reports whether the value can only come from an answer, unlike a name, which a caller may make up.
func (f *field) isCopied() bool {
	return f.source != "" && strings.HasSuffix(strings.ToLower(f.name), "id")
}

// appendKinds joins the listed values of alternatives that follow each other, and drops a word that is there already.
func appendKinds(kinds, more []kind) []kind {
	for _, k := range more {
		isSame := func(other kind) bool { return other.word == k.word && slices.Equal(other.allLimits, k.allLimits) }
		switch last := len(kinds) - 1; {
		case k.word != "" && slices.ContainsFunc(kinds, isSame):
		case k.values != nil && last >= 0 && kinds[last].values != nil:
			kinds[last].values = append(kinds[last].values, k.values...)
		default:
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// withoutNull drops null from the types and the values, where it is not the only one.
func withoutNull(kinds []kind) []kind {
	for i, k := range kinds {
		if len(k.values) > 1 {
			kinds[i].values = slices.DeleteFunc(k.values, func(value string) bool { return value == "null" })
		}
	}
	if len(kinds) == 1 {
		return kinds
	}
	return slices.DeleteFunc(kinds, func(k kind) bool { return k.word == "null" })
}

func spell(values []document.Node) []string {
	spelled := make([]string, len(values))
	for i, value := range values {
		spelled[i] = value.JSON()
	}
	return spelled
}
