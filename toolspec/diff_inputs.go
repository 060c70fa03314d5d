package toolspec

import (
	"bytes"
	"errors"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

func (r *report) inputs(old, now *Tool) error {
	if bytes.Equal(old.InputSchema, now.InputSchema) {
		return nil
	}
	a, errA := old.schemaRoot()
	b, errB := now.schemaRoot()
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	d := &inputDiff{
		schemaPair: newSchemaPair(a, b, old.Cut || now.Cut),
		tool:       now,
		unasked:    now.mayActUnasked(),
		visited:    newVisits(),
	}
	if d.sameInAll().schemas(a, b) {
		return nil
	}
	root := &comparison{inputDiff: d, old: Input{schemas: []document.Node{a}}, now: Input{schemas: []document.Node{b}}}
	d.visited.enter(d.roots)
	root.rules("", root.old, root.now)
	root.fields()
	// Breadth first, so that a shared or recursive object is told under its shortest name.
	for i := 0; i < len(d.queue); i++ {
		d.queue[i].compare()
	}

	changes := root.appendChanges(nil)
	unexplained := len(changes) == 0 && !d.sameButForWording().schemas(a, b)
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
	// visited holds the objects whose fields were compared, so that a shared or recursive one is told once.
	visited *visits
	queue   []*comparison
}

// widening is the impact of a change that lets a call say something new. On a write that
// runs unasked it is sensitive: whoever freed the tool did not know that it could do this.
func (d *inputDiff) widening(otherwise Impact) Impact {
	if d.unasked {
		return Sensitive
	}
	return otherwise
}

// A comparison gathers the changes to one input or field. That of the whole schema has no name.
type comparison struct {
	*inputDiff
	name     string
	top      bool
	old, now Input
	// masked says that a journal masks it, or what holds it, whatever its schema says.
	masked bool

	changes []Change
	inner   []*comparison
	// differs says that a change is to be told, if only as "has another schema".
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

func (c *comparison) add(kind ChangeKind, impact Impact, message string) {
	c.record(Change{Kind: kind, Impact: impact, Message: message})
}

func (c *comparison) record(change Change) {
	change.Input = c.name
	if c.name == "" {
		change.Field = "inputSchema"
	}
	c.changes = append(c.changes, change)
}

// tell reports a change to the input, if was and is differ.
func (c *comparison) tell(breaks bool, message, was, is string) {
	change := Change{Kind: InputChanged, Impact: Minor, Message: message, Old: was, New: is}
	if breaks {
		change.Impact = Breaking
	}
	if was != is {
		c.record(change)
	}
}

// field starts the comparison of something inside the input.
func (c *comparison) field(name string, old, now Input) *comparison {
	inner := &comparison{inputDiff: c.inputDiff, name: fieldName(c.name, name), top: c.name == "", old: old, now: now}
	inner.masked = c.masked || approvaldefaults.NamesCredential(name) || inner.top && c.tool.masks(name)
	c.inner = append(c.inner, inner)
	return inner
}

func (c *comparison) fields() {
	before := c.old.Fields()
	left := map[string]Input{}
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
			c.field(in.Name, in, Input{}).add(InputRemoved, Breaking, "went away")
		}
	}
}

func (c *comparison) compare() {
	old, now := c.old, c.now
	switch {
	case now.Required && !old.Required:
		c.add(InputRequired, Breaking, "became required")
	case old.Required && !now.Required:
		c.add(InputChanged, Minor, "became optional")
	case now.requiredBy > old.requiredBy && len(now.schemas) == len(old.schemas):
		c.add(InputRequired, Breaking, "became required in one of the alternatives")
	}
	if slices.EqualFunc(old.schemas, now.schemas, c.sameInAll().schemas) {
		return
	}
	if !c.cut || c.top {
		c.values()
		c.differs = !slices.EqualFunc(old.schemas, now.schemas, c.sameButForWording().schemas)
	}
	objects := nodePair{old.object(), now.object()}
	switch {
	case c.cut && (!objects[0].Get("properties").Given() || !objects[1].Get("properties").Given()):
	case !objects[1].Given():
	case !objects[0].Given() && len(old.Types) == 0: // it took anything, so none of its fields is new
	case !objects[0].Given():
		if c.unasked && c.enter(nodePair{{}, objects[1]}) {
			c.fields()
		}
	case c.enter(objects):
		c.fields()
	}
}

// enter reports whether to compare what two schemas hold. Where the walk has no visits
// left for a pair that differs, the change is taken to be as grave as it could be.
func (c *comparison) enter(pair nodePair) bool {
	if c.visited.enter(pair) {
		return true
	}
	if !c.visited.pairs[pair] && !c.sameInRules().schemas(pair[0], pair[1]) {
		c.add(InputChanged, c.widening(Breaking), "takes another of the schema's types")
	}
	return false
}
