// Package diff finds what changed between two versions of a tool set, and how much each change matters.
// toolspec.Diff is its front, and fills in the [Set] that it compares.
package diff

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// Sets lists the changes from one set to another: the gravest first, and then by tool.
// It fails only if a tool holds something that is not JSON.
func Sets(before, after *Set) ([]Change, error) {
	sets := newSetPair(before, after)
	pairs := pairTools(before.Tools, after.Tools)
	reports := make([]report, len(pairs))
	errs := make([]error, len(pairs))
	parallel.Each(len(pairs), func(i int) {
		errs[i] = reports[i].compareTools(pairs[i], sets)
	})
	var whole report
	errs = append(errs, whole.compareSets(before, after))
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	changes := whole.changes
	for _, r := range reports {
		changes = append(changes, r.changes...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Tool, b.Tool))
	})
	return changes, nil
}

// rank orders changes by their impact. A tool that no longer waits comes before all others.
func (c Change) rank() int {
	if c.Kind == NoLongerWaits {
		return -1
	}
	return slices.Index([]string{Sensitive, Breaking, Minor}, c.Impact)
}

// A setPair is what the comparison of one tool needs to know of the two sets.
type setPair struct {
	before, after *Set
	// waited holds the key of each operation that had a tool which waited.
	waited map[string]bool
}

func newSetPair(before, after *Set) setPair {
	waited := map[string]bool{}
	for i := range before.Tools {
		if t := &before.Tools[i]; t.Waits {
			waited[t.Address.key()] = true
		}
	}
	return setPair{before: before, after: after, waited: waited}
}

// A toolPair is two versions of a tool. One is nil if the tool was added or removed.
type toolPair struct{ old, now *Tool }

// pairTools matches tools by name, and then by operation to find those that were renamed.
func pairTools(before, after []Tool) (pairs []toolPair) {
	unmatched := map[string]*Tool{}
	for i := range before {
		unmatched[before[i].Name] = &before[i]
	}
	added := map[string][]*Tool{}
	for i := range after {
		now := &after[i]
		if old := unmatched[now.Name]; old != nil {
			pairs = append(pairs, toolPair{old: old, now: now})
			delete(unmatched, now.Name)
		} else {
			key := now.Address.key()
			added[key] = append(added[key], now)
		}
	}
	removed := map[string][]*Tool{}
	for _, old := range unmatched {
		key := old.Address.key()
		removed[key] = append(removed[key], old)
	}

	for key, tools := range removed {
		if len(tools) == 1 && len(added[key]) == 1 {
			pairs = append(pairs, toolPair{old: tools[0], now: added[key][0]})
			delete(added, key)
			continue
		}
		for _, old := range tools {
			pairs = append(pairs, toolPair{old: old})
		}
	}
	for _, tools := range added {
		for _, now := range tools {
			pairs = append(pairs, toolPair{now: now})
		}
	}
	return pairs
}

// A report gathers the changes to one tool, or to the set as a whole.
type report struct {
	tool    string
	changes []Change
}

func (r *report) add(c Change) {
	c.Tool = r.tool
	r.changes = append(r.changes, c)
}

// addIfDifferent adds c, with the two values, unless they are the same.
func (r *report) addIfDifferent(old, now string, c Change) {
	if old == now {
		return
	}
	c.Old = old
	c.New = now
	c.Replaces = true
	r.add(c)
}

func (r *report) compareSets(before, after *Set) error {
	r.addIfDifferent(before.Integration, after.Integration,
		Change{Kind: IntegrationRenamed, Impact: Breaking, Message: "has another id, and so has each tool"})
	r.addIfDifferent(before.Name, after.Name,
		Change{Kind: IntegrationRenamed, Impact: Minor, Message: "has another name"})
	if before.Types != after.Types {
		r.add(Change{Kind: DetailChanged, Impact: Minor, Field: "types", Message: "changed"})
	}
	differences, err := compareJSON(before.Rest, after.Rest)
	for _, d := range differences {
		c := Change{Kind: ConnectionChanged, Impact: Sensitive, Field: d.field(), Message: "changed"}
		c.show(d)
		r.add(c)
	}
	return err
}

func (r *report) compareTools(pair toolPair, sets setPair) error {
	old := pair.old
	now := pair.now
	r.tool = cmp.Or(now, old).Name
	if old == nil {
		r.added(now, sets.waited[now.Address.key()])
		return nil
	}
	if now == nil {
		r.removed(old, sets.after.PassedOver[old.Name])
		return nil
	}
	r.compareApprovals(old, now, sets)
	r.compareConditions(old, now)
	r.addIfDifferent(old.Name, now.Name, Change{Kind: ToolRenamed, Impact: Breaking, Message: "renamed"})
	r.compareAddresses(old.Address, now.Address)
	if c, differs := rewording("", old.Description, now.Description); differs {
		r.add(c)
	}
	r.compareMasks(old, now)
	r.compareAnswers(old, now)
	if err := r.compareInputs(old, now); err != nil {
		return err
	}
	return r.compareRest(old, now)
}

func (r *report) added(t *Tool, operationWaited bool) {
	c := Change{Kind: ToolAdded, Impact: Sensitive, New: t.Address.Operation}
	switch {
	case t.Unless != "":
		c.Message = "added, and runs without asking under a condition"
		c.New += " waits unless " + t.Condition
	case t.Waits:
		c.Impact = Minor
		c.Message = "added, and waits"
	case operationWaited:
		c.Message = "added, and runs without asking, though its operation used to wait"
	case t.writesUnasked():
		c.Message = "added, and may change data without asking"
	case t.mayActUnasked():
		c.Message = "added, and runs without asking, though it looks like a write"
	default:
		c.Impact = Minor
		c.Message = "added, and runs without asking"
	}
	r.add(c)
}

func (r *report) removed(t *Tool, passedOver bool) {
	c := Change{Kind: ToolRemoved, Impact: Breaking, Message: "removed", Old: t.Address.Operation}
	if passedOver {
		c.Message = "removed, because it is now passed over"
	}
	r.add(c)
}

func (r *report) compareApprovals(old, now *Tool, sets setPair) {
	// A default reason holds the integration's name, whose change is reported once for the set.
	bothGive := func(reason func(name string) string) bool {
		return old.Because == reason(sets.before.Name) && now.Because == reason(sets.after.Name)
	}
	switch {
	case !old.Waits && !now.Waits:
		if old.ReadOnly && !now.ReadOnly {
			const message = "used to only read, and may now change data without asking"
			r.add(Change{Kind: OperationChanged, Impact: Sensitive, Message: message})
		}
	case !now.Waits:
		r.add(Change{Kind: NoLongerWaits, Impact: Sensitive, Message: "used to wait, and now runs without asking"})
	case !old.Waits:
		r.add(Change{Kind: NowWaits, Impact: Minor, Message: "now waits", New: now.Because})
	case !bothGive(approvaldefaults.DefaultReason) && !bothGive(approvaldefaults.DoubtReason):
		r.addIfDifferent(old.Because, now.Because,
			Change{Kind: ReasonChanged, Impact: Minor, Message: "waits for another reason"})
	}
}

// compareConditions takes any new or changed condition for sensitive, since a looser one can look like a stricter.
func (r *report) compareConditions(old, now *Tool) {
	c := Change{Kind: ConditionChanged, Impact: Sensitive, Old: old.Condition, New: now.Condition}
	switch {
	case old.Unless == now.Unless, !now.Waits:
		return
	case now.Unless == "":
		c.Impact = Minor
		c.Message = "has lost its condition, and always waits"
	case old.Unless == "":
		c.Message = "now runs without asking under a condition"
	default:
		c.Message = "runs without asking under another condition"
	}
	r.add(c)
}
