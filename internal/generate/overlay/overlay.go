// Package overlay applies OpenAPI Overlays 1.0 and 1.1 to a description.
//
// The description is never changed, nor copied as a whole until the end. Only the lists and objects that lead
// to a target are opened for editing, and each value keeps its order, its spelling and its line.
package overlay

import (
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// An action is one entry of an overlay's actions.
type action struct {
	target, update, copy document.Node
	remove               bool
	// onlyTarget says that nothing is to be done with the target. That is valid, but mostly a slip.
	onlyTarget bool
	// strict says that values of different types do not merge. Overlay 1.0 left that open, and 1.1 refuses it.
	strict bool
}

// readActions checks an overlay, and returns its actions. Its info is only for people. So is
// its extends, since the definition says which description the overlay is applied to.
func readActions(overlay *document.Document) ([]action, error) {
	root := overlay.Root()
	version := root.Get("overlay")
	if !version.Given() {
		err := errors.New(`not an overlay: it has no "overlay" version at its top`)
		return nil, &document.Error{File: overlay.Name, Err: err}
	}
	number := strings.TrimSpace(version.Text()) + "."
	strict := strings.HasPrefix(number, "1.1.")
	if !strict && !strings.HasPrefix(number, "1.0.") {
		return nil, version.Errorf("version %q is not one that Spotlight reads: Overlay 1.0 and 1.1", version.Spelled())
	}
	if err := checkKeys(root, "an overlay", "overlay", "info", "extends", "actions"); err != nil {
		return nil, err
	}
	list := root.Get("actions")
	if list.Kind() == document.Missing {
		return nil, root.Errorf("an overlay needs a list of actions")
	}
	if list.Kind() != document.Array {
		return nil, list.Errorf("actions must be a list, not %s", list.Kind())
	}
	var actions []action
	for item := range list.Items() {
		a, err := readAction(item)
		if err != nil {
			return nil, err
		}
		a.strict = strict
		actions = append(actions, a)
	}
	return actions, nil
}

func readAction(n document.Node) (action, error) {
	if n.Kind() != document.Object {
		return action{}, n.Errorf("an action must be an object, not %s", n.Kind())
	}
	if err := checkKeys(n, "an action", "target", "description", "update", "copy", "remove"); err != nil {
		return action{}, err
	}
	remove := n.Get("remove")
	removes, isBool := remove.Bool()
	a := action{target: n.Get("target"), update: n.Get("update"), copy: n.Get("copy"), remove: removes}
	a.onlyTarget = !isBool && !a.copy.Given() && a.update.Kind() == document.Missing
	switch {
	case !a.target.Given():
		return a, n.Errorf("an action needs a target")
	case remove.Kind() != document.Missing && !isBool:
		return a, remove.Errorf("remove must be true or false, not %s", remove.Kind())
	case !removes && a.update.Given() && a.copy.Given():
		return a, a.copy.Errorf("copy and update cancel each other; give each an action of its own")
	}
	return a, nil
}

// checkKeys refuses a key that is misspelt or repeated, since either would lose a change without a word.
func checkKeys(object document.Node, what string, known ...string) error {
	for key, value := range object.Written() {
		switch {
		case strings.HasPrefix(key, "x-"):
		case !slices.Contains(known, key):
			return value.Errorf("%s has no key %q; it takes %s", what, key, strings.Join(known, ", "))
		case object.Get(key) != value:
			return value.Errorf("%s is given again on line %d", key, object.Get(key).Line())
		}
	}
	return nil
}
