package integration

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An adjuster applies tools.adjust to many tools at once, and notes the entries'
// faults, which show only beside the source.
type adjuster struct {
	*generator
	entries []*adjustment
	matched map[int][]*adjustment // by operation

	passwords *schema.Finder

	mu       sync.Mutex
	problems map[string]Problem // by path; of several tools with one fault, the first by name is reported
}

// An adjustment is one entry of tools.adjust.
type adjustment struct {
	toolspec.Adjustment
	pattern naming.Pattern
	path    []string
	seen    sync.Map // the names of the matched tools' inputs
}

func (g *generator) newAdjuster() *adjuster {
	a := &adjuster{generator: g, matched: map[int][]*adjustment{}, problems: map[string]Problem{}}
	a.passwords = newPasswordFinder()
	for _, key := range slices.Sorted(maps.Keys(g.block.rules.Adjust)) {
		e := &adjustment{
			Adjustment: g.block.rules.Adjust[key],
			pattern:    naming.ParsePattern(key),
			path:       g.adjustPath(key),
		}
		found := g.index.Find(e.pattern)
		if len(found) == 0 {
			g.warnOfKey("adjust", key, g.unmatchedWarning("adjust", e.pattern))
			continue
		}
		a.entries = append(a.entries, e)
		for _, i := range found {
			a.matched[i] = append(a.matched[i], e)
		}
	}
	return a
}

func (a *adjuster) fail(path []string, format string, args ...any) {
	p := a.def.problem(path, format, args...)
	key := diagnostic.JoinPath(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	earlier, failed := a.problems[key]
	if !failed || p.Message < earlier.Message {
		a.problems[key] = p
	}
}

// A setting is one thing that entries may set, with the entry that did.
type setting struct {
	value string
	path  []string
}

// settle takes an entry's value. Entries have no order, so a second value is a fault.
func (a *adjuster) settle(s *setting, tool, value string, path []string) {
	switch {
	case value == "" || value == s.value:
	case s.value != "":
		a.conflict(path, s.path, tool)
	default:
		*s = setting{value: value, path: path}
	}
}

// conflict notes that two entries cannot both hold for a tool.
func (a *adjuster) conflict(path, other []string, tool string) {
	a.fail(path, "conflicts with %s for the tool %s", diagnostic.JoinPath(other[2:]), tool)
}

// apply adjusts a draft and its tool. It returns the inputs that remain, and
// where each goes, pinned ones included.
func (a *adjuster) apply(
	operation int, draft *source.Draft, tool *toolspec.Tool,
) ([]source.Input, map[string]toolspec.Place) {
	a.applyMediaType(operation, tool.Name, draft)
	a.applyToAnswer(operation, tool)
	var name, description setting
	headers := map[string]setting{}
	for _, e := range a.matched[operation] {
		a.settle(&name, tool.Name, e.Name, under(e.path, "name"))
		a.settle(&description, tool.Name, strings.TrimSpace(e.Description), under(e.path, "description"))
		tool.Keywords = append(tool.Keywords, e.Keywords...)
		for name, value := range e.Headers {
			key := http.CanonicalHeaderKey(name)
			s := headers[key]
			// The value gets a prefix, since an empty header must not look like one that is not set.
			a.settle(&s, tool.Name, "="+value, under(e.path, "headers", name))
			headers[key] = s
		}
	}
	slices.Sort(tool.Keywords)
	tool.Keywords = slices.Compact(tool.Keywords)
	if description.value != "" {
		draft.Summary = description.value
		draft.Description = ""
		draft.Reworded = true
	}
	if len(a.block.headers)+len(headers) > 0 {
		tool.Headers = map[string]string{}
		for name, value := range a.block.headers {
			tool.Headers[http.CanonicalHeaderKey(name)] = value
		}
		for name, s := range headers {
			tool.Headers[name] = s.value[1:]
		}
	}
	var changes []inputSettings
	if entries := a.matched[operation]; len(entries) > 0 {
		changes = a.correctInputs(entries, tool.Name, draft)
		a.checkMediaTypeIsUsed(operation, tool.Name, draft.Inputs)
		warnOfUnfilledSecrets(entries, draft)
	}
	a.checkContentType(tool, draft, headers["Content-Type"])
	return a.changeInputs(draft.Inputs, changes, tool)
}

// finish returns the problems, with one for each input that no matched tool has.
func (a *adjuster) finish() []Problem {
	for _, e := range a.entries {
		for name := range e.Inputs {
			_, seen := e.seen.Load(name)
			if seen || a.anyHas(e, name) {
				continue
			}
			var known []string
			for input := range e.seen.Range {
				known = append(known, input.(string))
			}
			path := under(e.path, "inputs", name)
			hint := naming.Suggest(name, known)
			if change := e.Inputs[name]; hint == "" && (change.In != "" || change.Schema != nil) {
				hint = "; to add it, give both in and schema"
			}
			a.fail(path, "no tool that %q matches has this input%s", e.pattern.Text, hint)
		}
	}
	return slices.Collect(maps.Values(a.problems))
}

// anyHas looks among the operations that were left out too, so that a filter
// cannot make a sound definition wrong. One that cannot be read may have the input.
func (a *adjuster) anyHas(e *adjustment, name string) bool {
	readable := false
	for _, i := range a.supported(e.pattern) {
		draft, err := a.operations[i].Build()
		if err != nil {
			continue
		}
		a.applyMediaType(i, a.candidates[i].Final, draft)
		inputs, _ := withNewInputs(draft.Inputs, a.matched[i])
		e.note(inputs)
		if _, seen := e.seen.Load(name); seen {
			return true
		}
		readable = true
	}
	return !readable
}
