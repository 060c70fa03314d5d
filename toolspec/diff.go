package toolspec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// Change is one difference between two sets.
type Change struct {
	// Tool is the tool's name, the new one if it has two. It is empty for a change to the whole set.
	Tool   string     `json:"tool,omitempty"`
	Kind   ChangeKind `json:"kind"`
	Impact Impact     `json:"impact"`
	// Input names the input concerned, with a dot before each field of it.
	Input string `json:"input,omitempty"`
	// Field names the part concerned, by its keys in the set's JSON form.
	Field string `json:"field,omitempty"`
	// Message says what happened. It holds no text from either set.
	Message string `json:"message"`
	// Old and New are what changed, where that can be shown. A header's value, a URL's
	// user and query, and the value of a sensitive input may be credentials and never are.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// Impact is how much a Change matters.
type Impact string

// The impacts, the gravest first.
const (
	// Sensitive changes what can happen without a person, or what a call really does.
	Sensitive Impact = "sensitive"
	// Breaking can make a call that used to work fail.
	Breaking Impact = "breaking"
	// Minor is any other change.
	Minor Impact = "minor"
)

// ChangeKind is the kind of a Change. Kinds are stable.
type ChangeKind string

// The kinds. docs/review.md explains each.
const (
	NoLongerWaits      ChangeKind = "no-longer-waits"
	NowWaits           ChangeKind = "now-waits"
	ReasonChanged      ChangeKind = "reason-changed"
	OperationChanged   ChangeKind = "operation-changed"
	HostChanged        ChangeKind = "host-changed"
	RequestChanged     ChangeKind = "request-changed"
	ToolAdded          ChangeKind = "added"
	ToolRemoved        ChangeKind = "removed"
	ToolRenamed        ChangeKind = "renamed"
	InputAdded         ChangeKind = "input-added"
	InputRemoved       ChangeKind = "input-removed"
	InputRequired      ChangeKind = "input-required"
	InputChanged       ChangeKind = "input-changed"
	DescriptionChanged ChangeKind = "description-changed"
	DetailChanged      ChangeKind = "detail-changed"
	ConnectionChanged  ChangeKind = "connection-changed"
	IntegrationRenamed ChangeKind = "integration-renamed"
)

// Diff lists what changed from one set to another: the gravest first, and then by
// tool. Tools are matched by name, and then by operation to find those that were
// renamed. Warnings, answers, overlaps and the order of inputs are not compared.
// It fails only if a tool holds something that is not JSON.
func Diff(before, after *Set) ([]Change, error) {
	pairs := pairTools(before.Tools, after.Tools)
	reports, errs := make([]report, len(pairs)+1), make([]error, len(pairs)+1)
	waited := map[string]bool{}
	for i := range before.Tools {
		if t := &before.Tools[i]; t.Approval != nil {
			waited[t.Address().key()] = true
		}
	}
	passedOver := map[string]bool{}
	for _, w := range after.Warnings {
		passedOver[w.Tool] = passedOver[w.Tool] || w.PassedOver
	}
	parallel.Each(len(pairs), func(i int) {
		r, old, now := &reports[i], pairs[i][0], pairs[i][1]
		switch r.tool = cmp.Or(now, old).Name; {
		case old == nil:
			r.added(now, waited[now.Address().key()])
		case now == nil && passedOver[old.Name]:
			r.add(Change{Kind: ToolRemoved, Impact: Breaking, Message: "removed, because it is now passed over", Old: old.Address().Operation})
		case now == nil:
			r.add(Change{Kind: ToolRemoved, Impact: Breaking, Message: "removed", Old: old.Address().Operation})
		default:
			r.approval(old, now, before.Name, after.Name)
			errs[i] = r.compare(old, now)
		}
	})
	errs[len(pairs)] = reports[len(pairs)].sets(before, after)
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, r := range reports {
		changes = append(changes, r.changes...)
	}
	rank := func(c Change) int {
		if c.Kind == NoLongerWaits {
			return -1
		}
		return slices.Index([]Impact{Sensitive, Breaking, Minor}, c.Impact)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Tool, b.Tool)) })
	return changes, nil
}

// WritesUnasked reports whether the tool may change data, and runs without asking anyone.
func (t *Tool) WritesUnasked() bool { return t.Approval == nil && !t.ReadOnly }

// mayActUnasked is WritesUnasked, but also counts a read that looks like a write, and that a
// definition has freed. A set does not record which those are, so the tool is judged again.
func (t *Tool) mayActUnasked() bool {
	if t.Approval != nil || !t.ReadOnly || t.Does != "" {
		return t.WritesUnasked()
	}
	read := approvaldefaults.Read{ID: t.Name, Summary: t.Description, Vouched: t.MCP != nil}
	if t.HTTP != nil {
		read.Path = t.HTTP.Path
	}
	return approvaldefaults.LooksLikeAWrite(read)
}

// pairTools gives each tool its counterpart, or nil.
func pairTools(before, after []Tool) (pairs [][2]*Tool) {
	gone := map[string]*Tool{}
	for i := range before {
		gone[before[i].Name] = &before[i]
	}
	unpaired := map[string][2][]*Tool{}
	note := func(side int, t *Tool) {
		key := t.Address().key()
		sides := unpaired[key]
		sides[side] = append(sides[side], t)
		unpaired[key] = sides
	}
	for i := range after {
		if t := &after[i]; gone[t.Name] != nil {
			pairs = append(pairs, [2]*Tool{gone[t.Name], t})
			delete(gone, t.Name)
		} else {
			note(1, t)
		}
	}
	for _, t := range gone {
		note(0, t)
	}
	for _, sides := range unpaired {
		if len(sides[0]) == 1 && len(sides[1]) == 1 {
			pairs = append(pairs, [2]*Tool{sides[0][0], sides[1][0]})
			continue
		}
		for side, tools := range sides {
			for _, t := range tools {
				var alone [2]*Tool
				alone[side] = t
				pairs = append(pairs, alone)
			}
		}
	}
	return pairs
}

// A report gathers the changes to one tool.
type report struct {
	tool    string
	changes []Change
}

func (r *report) add(c Change) {
	c.Tool = r.tool
	r.changes = append(r.changes, c)
}

// differ adds c if its Old and New are not the same.
func (r *report) differ(c Change) {
	if c.Old != c.New {
		r.add(c)
	}
}

func (r *report) added(t *Tool, operationWaited bool) {
	c := Change{Kind: ToolAdded, Impact: Minor, Message: "added, and runs without asking", New: t.Address().Operation}
	switch {
	case t.Approval != nil:
		c.Message = "added, and waits"
	case operationWaited:
		c.Impact, c.Message = Sensitive, "added, and runs without asking, though its operation used to wait"
	case t.WritesUnasked():
		c.Impact, c.Message = Sensitive, "added, and may change data without asking"
	case t.mayActUnasked():
		c.Impact = Sensitive
		c.Message = "added, and runs without asking, though it looks like a write"
	}
	r.add(c)
}

// approval takes the integrations' names, which the default reason holds.
func (r *report) approval(old, now *Tool, oldName, newName string) {
	switch a, b := old.Approval, now.Approval; {
	case a == nil && b == nil:
		if !old.WritesUnasked() && now.WritesUnasked() {
			r.add(Change{Kind: OperationChanged, Impact: Sensitive, Message: "used to only read, and may now change data without asking"})
		}
	case b == nil:
		r.add(Change{Kind: NoLongerWaits, Impact: Sensitive, Message: "used to wait, and now runs without asking"})
	case a == nil:
		r.add(Change{Kind: NowWaits, Impact: Minor, Message: "now waits", New: b.Because})
	case a.Because == approvaldefaults.DefaultReason(oldName) && b.Because == approvaldefaults.DefaultReason(newName):
	case a.Because == approvaldefaults.DoubtReason(oldName) && b.Because == approvaldefaults.DoubtReason(newName):
	default:
		r.differ(Change{Kind: ReasonChanged, Impact: Minor, Message: "waits for another reason", Old: a.Because, New: b.Because})
	}
}

func (r *report) compare(old, now *Tool) error {
	r.differ(Change{Kind: ToolRenamed, Impact: Breaking, Message: "renamed", Old: old.Name, New: now.Name})
	r.address(old.Address(), now.Address())
	if c, differs := rewording("", old.Description, now.Description); differs {
		r.add(c)
	}
	r.masking(old, now)
	if err := r.inputs(old, now); err != nil {
		return err
	}
	return r.rest(old, now)
}
