package integration

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file applies the parts of tools.adjust that overrule the source: an input's schema, whether it is
// required, and where it goes. It does what is alike for all kinds, and a draft's Corrector does the rest.

// A correction is what the entries say of one input, or of one field inside it.
type correction struct {
	schema, required, in, description setting
}

// A fieldCorrection is the correction of a field, with the way to it from its input.
type fieldCorrection struct {
	correction
	path []string
	adds bool
}

// A target is what a key under inputs names.
type target struct {
	// input is a position among the draft's inputs, or -1.
	input int
	// field leads from the input to a field inside it. It is nil for the input itself.
	field []string
	// exists is false if the key names nothing yet.
	exists bool
}

// findTarget finds what a key names: an input, or else a field of one, as in "spec.replicas".
// A correction can also name a field of a whole body by itself.
func findTarget(inputs []source.Input, key string, change toolspec.InputAdjustment) target {
	in := change.In
	there := func(input source.Input) bool { return isAt(input, in) && hasWireName(input, key) }
	if i := slices.IndexFunc(inputs, there); i >= 0 {
		return target{input: i, exists: true}
	}
	// A variable cannot leave the path, so an entry that gives another location is about a second input.
	i := findInput(inputs, key)
	if i >= 0 && (in == "" || isAt(inputs[i], in) || inputs[i].Place.In != toolspec.InPath) {
		return target{input: i, exists: true}
	}
	for end := strings.LastIndexByte(key, '.'); end > 0; end = strings.LastIndexByte(key[:end], '.') {
		i := findInput(inputs, key[:end])
		if i < 0 || in != "" && !isAt(inputs[i], in) {
			continue
		}
		if field, exists := inputs[i].Schema.FieldPath(key[end+1:]); field != nil {
			return target{input: i, field: field, exists: exists}
		}
	}
	whole := slices.IndexFunc(inputs, func(input source.Input) bool { return input.Place.In == toolspec.InWholeBody })
	corrects := change.Schema != nil || change.Required != nil
	if whole >= 0 && corrects && (in == "" || in == toolspec.InBody) {
		if field, exists := inputs[whole].Schema.FieldPath(key); exists || len(field) > 1 {
			return target{input: whole, field: field, exists: exists}
		}
	}
	return target{input: -1}
}

// isAt reports whether an input goes to a location. Whatever travels in the request's body is in "body".
func isAt(input source.Input, in toolspec.Location) bool {
	switch input.Place.In {
	case toolspec.InWholeBody, toolspec.InVariable:
		return in == input.Place.In || in == toolspec.InBody
	case toolspec.InMCPArgument, toolspec.InMCPOthers:
		return in == toolspec.InMCPArgument || in == toolspec.InBody
	default:
		return in == input.Place.In
	}
}

// adds reports whether an entry says enough to add an input or a field that is not there.
func adds(change toolspec.InputAdjustment) bool {
	return change.In != "" && (change.Schema != nil || change.Secret != "")
}

// withNewInputs returns a draft's inputs and then those that the entries add, and counts the former. Inputs are
// added before anything else is settled, so that any entry can name them. A new whole body replaces the
// described one, but for the fields that are pinned.
func withNewInputs(inputs []source.Input, entries []*adjustment) (all []source.Input, described int) {
	all = inputs
	described = len(inputs)
	if slices.ContainsFunc(entries, (*adjustment).addsWholeBody) {
		all = slices.DeleteFunc(all, func(in source.Input) bool {
			pinned := slices.ContainsFunc(entries, func(e *adjustment) bool { return e.pins(in) })
			return in.Place.In == toolspec.InWholeBody || in.Place.In == toolspec.InBody && !pinned
		})
		described = len(all)
	}
	for _, e := range entries {
		for _, key := range slices.Sorted(maps.Keys(e.Inputs)) {
			change := e.Inputs[key]
			if !adds(change) || findTarget(all, key, change).input >= 0 {
				continue
			}
			place := toolspec.Place{In: change.In, Name: key}
			if change.In == toolspec.InWholeBody {
				place.Name = ""
			}
			all = append(all, source.Input{Name: key, Schema: &schema.Schema{}, Place: place})
			source.NameInputs(all)
		}
	}
	return all, described
}

func (e *adjustment) addsWholeBody() bool {
	for key, change := range e.Inputs {
		if adds(change) && change.In == toolspec.InWholeBody && !strings.Contains(key, ".") {
			return true
		}
	}
	return false
}

func (e *adjustment) pins(in source.Input) bool {
	return fixes(e.Inputs[in.Name]) || fixes(e.Inputs[in.Place.Name])
}

// fixes reports whether an entry takes an input from the caller.
func fixes(change toolspec.InputAdjustment) bool { return change.Value != nil || change.Secret != "" }

// settleCorrection takes what one entry says of an input or a field.
func (a *adjuster) settleCorrection(c *correction, tool string, change toolspec.InputAdjustment, path []string) {
	a.settle(&c.schema, tool, compacted(change.Schema), under(path, "schema"))
	a.settle(&c.in, tool, string(change.In), under(path, "in"))
	a.settle(&c.description, tool, strings.TrimSpace(change.Description), under(path, "description"))
	if change.Required != nil {
		a.settle(&c.required, tool, strconv.FormatBool(*change.Required), under(path, "required"))
	}
}

// settleField takes what one entry says of a field inside an input.
func (a *adjuster) settleField(
	s *inputSettings, tool string, at target, change toolspec.InputAdjustment, path []string,
) {
	if change.As != "" || fixes(change) {
		a.fail(path, "is a field inside an input of the tool %s, and only a whole input can be renamed or pinned", tool)
	}
	i := slices.IndexFunc(s.fields, func(f fieldCorrection) bool { return slices.Equal(f.path, at.field) })
	if i < 0 {
		i = len(s.fields)
		s.fields = append(s.fields, fieldCorrection{path: at.field})
	}
	s.fields[i].adds = s.fields[i].adds || adds(change)
	a.settleCorrection(&s.fields[i].correction, tool, change, path)
}

// An inputCorrector corrects one input of one tool.
type inputCorrector struct {
	*adjuster
	tool     string
	settings *inputSettings
	// takesFiles says that the input's location can hold a file.
	takesFiles bool
}

// correctInputs adds and corrects a draft's inputs, and returns all that the entries say of each.
func (a *adjuster) correctInputs(entries []*adjustment, tool string, draft *source.Draft) []inputSettings {
	var described int
	draft.Inputs, described = withNewInputs(draft.Inputs, entries)
	changes := a.settleInputs(entries, tool, draft.Inputs)
	for i := range changes {
		in := &draft.Inputs[i]
		change := &changes[i]
		path := change.correctedAt()
		if path == nil {
			continue
		}
		c := source.Correction{Input: in, Optional: change.required.value == "false"}
		if i < described {
			c.Was = *in
		}
		if location := toolspec.Location(change.in.value); location != "" && !isAt(*in, location) {
			if in.Place.Name == "" || location == toolspec.InWholeBody {
				a.fail(change.in.path, "cannot move this input of the tool %s there; add one of another name", tool)
				continue
			}
			in.Place = toolspec.Place{In: location, Name: in.Place.Name}
		}
		r := inputCorrector{adjuster: a, tool: tool, settings: change}
		r.takesFiles = draft.Corrector != nil && draft.Corrector.TakesFiles(in.Place.In)
		r.correctInput(in)
		switch {
		case draft.Corrector != nil:
			if err := draft.Corrector.Correct(c); err != nil {
				a.fail(path, "does not suit the tool %s: %v", tool, err)
			}
		case c.Placed():
			a.fail(change.in.path, "a source of this kind takes no inputs but its own")
		}
	}
	a.joinBodyInputs(tool, draft.Inputs, changes)
	return changes
}

// correctedAt returns the place in the definition of an input's correction, or nil if it has none.
func (s *inputSettings) correctedAt() []string {
	settings := []setting{s.in, s.schema, s.required}
	for _, f := range s.fields {
		settings = append(settings, f.schema, f.required, f.description)
	}
	for _, set := range settings {
		if set.path != nil {
			return set.path[:len(set.path)-1]
		}
	}
	return nil
}

func (r inputCorrector) correctInput(in *source.Input) {
	own := r.settings.correction
	own.description = setting{} // An input is described last, so that the kind sees the source's own words.
	whole := r.corrected(schema.Field{Schema: in.Schema, Required: in.Required}, own, r.takesFiles)
	in.Schema = whole.Schema
	in.Required = whole.Required

	// A field's correction comes after that of the object around it, which may replace that object.
	fields := slices.SortedFunc(slices.Values(r.settings.fields), func(a, b fieldCorrection) int {
		return slices.Compare(a.path, b.path)
	})
	for _, f := range fields {
		isPart := r.takesFiles && in.Place.In == toolspec.InWholeBody && len(f.path) == 1
		change := func(old schema.Field) schema.Field { return r.corrected(old, f.correction, isPart) }
		in.Schema = in.Schema.Edited(schema.FieldEdit{Path: f.path, Adds: f.adds, Change: change})
	}
}

// corrected returns an input or a field with a correction applied.
func (r inputCorrector) corrected(field schema.Field, c correction, takesFiles bool) schema.Field {
	if c.required.value != "" {
		field.Required = c.required.value == "true"
	}
	if c.schema.value != "" {
		old := cmp.Or(field.Schema, &schema.Schema{})
		field.Schema = r.newSchema(c.schema, old.Resolved().Description, takesFiles)
		// A correction of a password's type must not put it in the journal.
		if r.passwords.In(old) && !r.passwords.In(field.Schema) {
			r.settings.sensitive = true
		}
	}
	field.Schema = field.Schema.Described(c.description.value).Verbatim(c.description.value)
	return field
}

// newSchema reads a correction's schema, which keeps the source's description unless it has its own.
func (r inputCorrector) newSchema(s setting, description string, takesFiles bool) *schema.Schema {
	plain, _ := readSchema(s.value, false, &r.size.schemas) // The definition's check has passed it.
	description = cmp.Or(plain.Resolved().Description, description)
	if takesFiles {
		withFiles, _ := readSchema(s.value, true, &r.size.schemas)
		return withFiles.Described(description)
	}
	if plain.AsksForFile() {
		r.fail(s.path, "is a file, which the tool %s cannot send there; "+
			"a file is a whole body, or a field of one whose mediaType is multipart/form-data", r.tool)
	}
	return plain.Described(description)
}

// joinBodyInputs checks the inputs that were put beside a body which is one input. They become its fields,
// so a call may leave that input out if it asks for nothing itself.
func (a *adjuster) joinBodyInputs(tool string, inputs []source.Input, changes []inputSettings) {
	at := slices.IndexFunc(inputs, func(in source.Input) bool { return in.Place.In == toolspec.InWholeBody })
	if at < 0 {
		return
	}
	whole := &inputs[at]
	object := whole.Schema.Resolved()
	for i, in := range inputs {
		path := changes[i].in.path
		if path == nil {
			path = changes[at].in.path
		}
		switch {
		case i == at || !isAt(in, toolspec.InBody):
		case in.Place.In == toolspec.InWholeBody:
			a.fail(path, "the tool %s has a whole body already, in %s", tool, whole.Name)
		case object.Types != 0 && object.Types&schema.Object == 0:
			a.fail(path, "the body of the tool %s is no object; for a field of its items, write %s.%s",
				tool, whole.Name, in.Place.Name)
		case slices.ContainsFunc(object.Fields(), func(p schema.Property) bool { return p.Name == in.Place.Name }):
			a.fail(path, "the tool %s has this field already; to correct it, write %s.%s",
				tool, whole.Name, in.Place.Name)
		case object.Required == nil && object.AnyOf == nil && changes[at].required.value == "":
			whole.Required = false
		}
	}
}
