package overlay

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// An Unused target is one whose action changed nothing, although it seems meant to.
type Unused struct {
	Target document.Node
	// Reason ends a sentence about the target.
	Reason string
}

// Apply returns the description with each overlay applied in turn.
func Apply(
	ctx context.Context, description *document.Document, overlays []*document.Document, limits document.Limits,
) (result *document.Document, unused []Unused, err error) {
	nodes := description.Nodes()
	for _, overlay := range overlays {
		nodes += overlay.Nodes()
	}
	e := &editor{root: &entry{value: value{written: description.Root()}}, limits: limits}
	e.selector = newSelector(e.root, newMeter(ctx, nodes, limits))
	for _, overlay := range overlays {
		actions, err := readActions(overlay)
		if err != nil {
			return nil, nil, err
		}
		for _, a := range actions {
			matched, err := e.apply(a)
			if ctx.Err() != nil {
				return nil, nil, ctx.Err()
			}
			if err != nil {
				return nil, nil, err
			}
			if !matched {
				unused = append(unused, Unused{Target: a.target, Reason: "matches nothing"})
			} else if a.onlyTarget {
				unused = append(unused, Unused{Target: a.target, Reason: "has no update, copy or remove"})
			}
		}
	}
	builder := document.NewBuilder(description, int(e.added.nodes))
	e.root.write(builder)
	return builder.Document(), unused, nil
}

// An editor applies actions to one description.
type editor struct {
	*selector
	root   *entry
	limits document.Limits
	// added is all that updates and copies have brought in.
	added extent
}

// apply carries out an action, and reports whether its target matched.
func (e *editor) apply(a action) (matched bool, err error) {
	targets, err := e.find(a.target)
	if err != nil || len(targets) == 0 {
		return false, err
	}
	switch {
	case a.remove:
		err = e.remove(a, targets)
	case a.copy.Given():
		err = e.copy(a, targets)
	case a.update.Kind() != document.Missing:
		err = e.update(a, targets, value{written: a.update})
	}
	return true, err
}

func (e *editor) remove(a action, targets []*entry) error {
	var parents document.Set[*entry]
	for _, target := range targets {
		if target.parent == nil {
			return a.target.Errorf("the whole description cannot be removed")
		}
		target.removed = true
		parents.Add(target.parent)
	}
	for _, parent := range parents.List() {
		e.meter.spend(len(parent.opened.entries))
		parent.opened.dropRemoved()
	}
	return nil
}

func (e *editor) copy(a action, targets []*entry) error {
	sources, err := e.find(a.copy)
	if err != nil {
		return err
	}
	if len(sources) != 1 {
		return a.copy.Errorf("copy must match one value, and it matches %d", len(sources))
	}
	// A target may be inside the source, or the source inside a target.
	return e.update(a, targets, sources[0].clone(nil).value)
}

// update merges a value into each target.
func (e *editor) update(a action, targets []*entry, change value) error {
	size := change.measure()
	for _, target := range targets {
		if a.strict && !alike(target.kind(), targets[0].kind()) {
			return a.target.Errorf("the target matches both %s and %s, which cannot take one change",
				targets[0].kind(), target.kind())
		}
		appends := target.kind() == document.Array && change.kind() != document.Array
		err := e.makeRoom(target, size, appends)
		switch {
		case err != nil:
		case appends:
			target.add(document.Node{}, change)
		case !alike(target.kind(), change.kind()):
			err = incompatible(target, change)
		default:
			err = merge(target, change, a.strict)
		}
		if err != nil {
			return a.target.Errorf("%w", err)
		}
	}
	return nil
}

// nodeBytes is about what a key or value takes in memory, apart from its text.
const nodeBytes = 32

// makeRoom holds a change to the limits. Each copy can double the description, so a few lines could fill the memory.
func (e *editor) makeRoom(target *entry, size extent, appends bool) error {
	e.added.nodes += size.nodes
	e.added.bytes += size.bytes
	if e.added.bytes+e.added.nodes*nodeBytes > e.limits.Bytes/4 {
		return fmt.Errorf("%w: the overlays add more than a quarter of the size limit of %s",
			document.ErrLimit, document.ByteSize(e.limits.Bytes))
	}
	depth := target.depth() + size.height
	if appends {
		depth++
	}
	if depth > e.limits.Depth {
		return fmt.Errorf("%w: the result is nested deeper than the nesting limit of %d",
			document.ErrLimit, e.limits.Depth)
	}
	return nil
}

// merge joins objects by their keys and lists end to end, and replaces anything else.
func merge(target *entry, change value, strict bool) error {
	switch {
	case !alike(target.kind(), change.kind()) && (strict || change.kind() == document.Null):
		return incompatible(target, change)
	case target.kind() != change.kind() || change.kind() < document.Array:
		target.replace(change)
		return nil
	}
	for child := range change.children() {
		existing := target.open().members[child.name()]
		if existing == nil {
			target.add(child.key, child.value)
		} else if err := merge(existing, child.value, strict); err != nil {
			return err
		}
	}
	return nil
}

// alike reports whether two kinds are both objects, both lists or both primitives.
func alike(a, b document.Kind) bool { return a == b || a < document.Array && b < document.Array }

func incompatible(target *entry, change value) error {
	return fmt.Errorf("%s is %s, and %s cannot be merged into it; to replace it, remove it in an earlier action",
		target.path(), target.kind(), change.kind())
}
