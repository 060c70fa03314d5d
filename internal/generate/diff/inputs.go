package diff

import (
	"bytes"
	"errors"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

func (r *report) compareInputs(old, now *Tool) error {
	if bytes.Equal(old.InputSchema, now.InputSchema) {
		return nil
	}
	was, oldErr := old.parseSchema()
	is, newErr := now.parseSchema()
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	d := &inputDiff{
		schemaPair: newSchemaPair(was, is, old.Cut || now.Cut),
		tool:       now,
		unasked:    now.mayActUnasked(),
		visited:    newVisits(),
	}
	if d.sameInAll().schemas(was, is) {
		return nil
	}
	root := &comparison{
		inputDiff: d,
		old:       toolschema.Field{Value: toolschema.ValueOf(was)},
		now:       toolschema.Field{Value: toolschema.ValueOf(is)},
	}
	d.visited.enter(d.roots)
	root.compareRules("", root.old.Value, root.now.Value)
	root.compareFields()
	// The walk goes breadth first, so that a shared or recursive object is reported under its shortest name.
	for i := 0; i < len(d.queue); i++ {
		d.queue[i].compare()
	}

	changes := root.appendChanges(nil)
	unexplained := len(changes) == 0 && !d.sameButForWording().schemas(was, is)
	changes = append(changes, d.otherRewordings("inputSchema")...)
	if unexplained || len(changes) == 0 {
		changes = append(changes, Change{Kind: InputChanged, Impact: Minor, Field: "inputSchema", Message: "changed"})
	}
	for _, c := range changes {
		r.add(c)
	}
	return nil
}

// An inputDiff compares the inputs of two versions of a tool.
type inputDiff struct {
	*schemaPair
	// tool is the new version.
	tool *Tool
	// unasked says that it may change data, and does not wait.
	unasked bool
	// visited holds the objects whose fields were compared, so that a shared or recursive one is reported once.
	visited *visits
	queue   []*comparison
}

// widening is the impact of a change that lets a call say something new. On a write that
// runs unasked it is sensitive: whoever freed the tool did not know that it could do this.
func (d *inputDiff) widening(otherwise string) string {
	if d.unasked {
		return Sensitive
	}
	return otherwise
}

// A comparison gathers the changes to one input or field. That of the whole schema has no name.
type comparison struct {
	*inputDiff
	name string
	// top says that it is one of the tool's own inputs, and not a field.
	top      bool
	old, now toolschema.Field
	// masked says that a journal masks it, or what holds it, whatever its schema says.
	masked bool

	changes []Change
	inner   []*comparison
	// differs says that a change is to be reported, if only as "has another schema".
	differs bool
}

// appendChanges adds its own changes, and then those of what is inside it.
func (c *comparison) appendChanges(changes []Change) []Change {
	before := len(changes)
	changes = append(changes, c.changes...)
	for _, inner := range c.inner {
		changes = inner.appendChanges(changes)
	}
	if c.differs && len(changes) == before {
		other := Change{Kind: InputChanged, Impact: Minor, Input: c.name, Message: "has another schema"}
		changes = append(changes, other)
	}
	return changes
}

func (c *comparison) add(kind, impact, message string) {
	c.record(Change{Kind: kind, Impact: impact, Message: message})
}

func (c *comparison) record(change Change) {
	change.Input = c.name
	if c.name == "" {
		change.Field = "inputSchema"
	}
	c.changes = append(c.changes, change)
}

// addIfDifferent reports a change to the input, unless was and is are the same.
func (c *comparison) addIfDifferent(breaks bool, message, was, is string) {
	change := Change{Kind: InputChanged, Impact: Minor, Message: message, Old: was, New: is, Replaces: true}
	if breaks {
		change.Impact = Breaking
	}
	if was != is {
		c.record(change)
	}
}

// field starts the comparison of something inside the input.
func (c *comparison) field(name string, old, now toolschema.Field) *comparison {
	inner := &comparison{inputDiff: c.inputDiff, name: fieldName(c.name, name), top: c.name == "", old: old, now: now}
	inner.masked = c.masked || approvaldefaults.NamesCredential(name) || inner.top && c.tool.masks(name)
	c.inner = append(c.inner, inner)
	return inner
}

func (c *comparison) compareFields() {
	before := c.old.Fields()
	left := map[string]toolschema.Field{}
	for _, in := range before {
		left[in.Name] = in
	}
	for _, in := range c.now.Fields() {
		was, existed := left[in.Name]
		delete(left, in.Name)
		field := c.field(in.Name, was, in)
		switch {
		case existed:
			c.queue = append(c.queue, field)
		case in.Required:
			field.record(Change{
				Kind:    InputRequired,
				Impact:  c.widening(Breaking),
				Message: "is new, and required",
				New:     in.Description,
			})
		default:
			field.record(Change{Kind: InputAdded, Impact: c.widening(Minor), Message: "is new", New: in.Description})
		}
	}
	for _, in := range before {
		if _, gone := left[in.Name]; gone {
			c.field(in.Name, in, toolschema.Field{}).add(InputRemoved, Breaking, "went away")
		}
	}
}

func (c *comparison) compare() {
	c.compareRequired()
	if c.hasSameSchemas(c.sameInAll()) {
		return
	}
	if !c.cut || c.top {
		c.compareValues()
		c.differs = !c.hasSameSchemas(c.sameButForWording())
	}
	if c.shouldCompareFields() {
		c.compareFields()
	}
}

func (c *comparison) hasSameSchemas(same *equality) bool {
	return slices.EqualFunc(c.old.Schemas(), c.now.Schemas(), same.schemas)
}

func (c *comparison) compareRequired() {
	switch {
	case c.now.Required && !c.old.Required:
		c.add(InputRequired, Breaking, "became required")
	case c.old.Required && !c.now.Required:
		c.add(InputChanged, Minor, "became optional")
	case c.now.RequiredBy > c.old.RequiredBy && len(c.now.Schemas()) == len(c.old.Schemas()):
		c.add(InputRequired, Breaking, "became required in one of the alternatives")
	}
}

// shouldCompareFields reports whether the input has fields whose changes are still to be found.
func (c *comparison) shouldCompareFields() bool {
	objects := nodePair{old: c.old.Object(), now: c.now.Object()}
	bothListFields := toolschema.DeclaresProperties(objects.old) && toolschema.DeclaresProperties(objects.now)
	switch {
	case c.cut && !bothListFields, !objects.now.Given():
		return false
	case objects.old.Given():
		return c.enter(objects)
	case len(c.old.Types) == 0:
		// It took anything, so none of its fields is new.
		return false
	}
	// It now takes an object too, whose fields matter only where no person sees the call.
	return c.unasked && c.enter(objects)
}

// enter reports whether to compare what two schemas hold. Where the walk has no visits
// left for a pair that differs, the change is taken to be as grave as it could be.
func (c *comparison) enter(pair nodePair) bool {
	if c.visited.enter(pair) {
		return true
	}
	if !c.visited.pairs[pair] && !c.sameInRules().schemas(pair.old, pair.now) {
		c.add(InputChanged, c.widening(Breaking), "takes another of the schema's types")
	}
	return false
}
