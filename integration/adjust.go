package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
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

	passwords *schema.Passwords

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
			path:       []string{string(g.block.kind), "tools", "adjust", key},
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

type inputSettings struct {
	as, value, description setting
	sensitive              bool
}

// apply adjusts a draft and its tool. It returns the inputs that remain, and
// where each goes, pinned ones included.
func (a *adjuster) apply(
	operation int, draft *source.Draft, tool *toolspec.Tool,
) ([]source.Input, map[string]toolspec.Place) {
	var description setting
	var changes []inputSettings
	headers := map[string]setting{}
	for _, e := range a.matched[operation] {
		a.settle(&description, tool.Name, strings.TrimSpace(e.Description), under(e.path, "description"))
		for name, value := range e.Headers {
			key := http.CanonicalHeaderKey(name)
			s := headers[key]
			// The value gets a prefix, since an empty header must not look like one that is not set.
			a.settle(&s, tool.Name, "="+value, under(e.path, "headers", name))
			headers[key] = s
		}
		if changes == nil {
			changes = make([]inputSettings, len(draft.Inputs))
		}
		a.settleInputs(e, tool.Name, draft.Inputs, changes)
	}
	if description.value != "" {
		draft.Summary = description.value
		draft.Description = ""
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
	return a.changeInputs(draft.Inputs, changes, tool)
}

func (a *adjuster) settleInputs(e *adjustment, tool string, inputs []source.Input, changes []inputSettings) {
	e.note(inputs)
	for _, name := range slices.Sorted(maps.Keys(e.Inputs)) {
		i := findInput(inputs, name)
		if i < 0 {
			continue
		}
		change := e.Inputs[name]
		path := under(e.path, "inputs", name)
		value := jsontext.Value(bytes.Clone(change.Value))
		_ = value.Compact() // The definition's check has shown that it is JSON.
		a.settle(&changes[i].as, tool, change.As, under(path, "as"))
		a.settle(&changes[i].value, tool, string(value), under(path, "value"))
		a.settle(&changes[i].description, tool, strings.TrimSpace(change.Description), under(path, "description"))
		changes[i].sensitive = changes[i].sensitive || change.Sensitive
	}
}

// note remembers the inputs that the entry could name.
func (e *adjustment) note(inputs []source.Input) {
	for _, in := range inputs {
		e.seen.LoadOrStore(in.Name, true)
	}
	for name := range e.Inputs {
		if findInput(inputs, name) >= 0 {
			e.seen.LoadOrStore(name, true)
		}
	}
}

// findInput finds an input by its name, or else by its name on the wire.
func findInput(inputs []source.Input, name string) int {
	if i := slices.IndexFunc(inputs, func(in source.Input) bool { return in.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(inputs, func(in source.Input) bool {
		return in.Place.Name == name || in.Place.In == toolspec.InHeader && strings.EqualFold(in.Place.Name, name)
	})
}

// changeInputs renames, pins and describes inputs. changes has an entry for each, or is nil.
func (a *adjuster) changeInputs(
	all []source.Input, changes []inputSettings, tool *toolspec.Tool,
) ([]source.Input, map[string]toolspec.Place) {
	inputs := all[:0]
	places := make(map[string]toolspec.Place, len(all))
	renamedBy := map[string][]string{}
	for i, in := range all {
		var change inputSettings
		if changes != nil {
			change = changes[i]
		}
		pinned := change.value.value != ""
		if in.Place.In == toolspec.InHeader && !pinned {
			if _, fixed := tool.Headers[http.CanonicalHeaderKey(in.Place.Name)]; fixed {
				continue
			}
		}
		switch {
		case change.as.value != "" && pinned:
			a.conflict(change.as.path, change.value.path, tool.Name)
		case change.as.value != "":
			in.Name = change.as.value
			renamedBy[in.Name] = change.as.path
		}
		if _, taken := places[in.Name]; taken {
			a.fail(renamedBy[in.Name], "the tool %s has another input named %q", tool.Name, in.Name)
		}
		places[in.Name] = in.Place
		if change.sensitive || pinned && a.passwords.In(in.Schema) {
			tool.Sensitive = append(tool.Sensitive, in.Name)
		}
		if pinned {
			a.pin(tool, in, change.value)
			continue
		}
		in.Schema = in.Schema.Described(change.description.value)
		inputs = append(inputs, in)
	}
	return inputs, places
}

// renaming returns the path of the entry that renames an input of the operation to name, if one does.
func (a *adjuster) renaming(operation int, name string) []string {
	for _, e := range a.matched[operation] {
		for _, key := range slices.Sorted(maps.Keys(e.Inputs)) {
			if e.Inputs[key].As == name {
				return under(e.path, "inputs", key, "as")
			}
		}
	}
	return nil
}

// pin fixes an input's value, after checking it as a call would have.
func (a *adjuster) pin(tool *toolspec.Tool, in source.Input, s setting) {
	plain := *in.Schema.Resolved()
	plain.Description = "" // Without it, tools share one checker.
	holder := inputObject([]source.Input{{Name: pinnedKey, Schema: &plain}})
	text := schema.Write(holder, schema.DefaultBytes).JSON
	check := func(value []byte) error {
		return a.set.Check(text, fmt.Appendf(nil, "{%q:%s}", pinnedKey, value))
	}

	value := json.RawMessage(s.value)
	err := check(value)
	if err != nil && !strings.ContainsAny(s.value[:1], `"[{n`) {
		// An unquoted 2024 or true is text where only text fits.
		quoted := document.AppendString(nil, s.value)
		if check(quoted) == nil {
			value = quoted
			err = nil
		}
	}
	if err != nil {
		a.fail(s.path, "does not fit the input of the tool %s: %v", tool.Name, withoutPinnedKey(err))
	}
	if tool.Pinned == nil {
		tool.Pinned = map[string]json.RawMessage{}
	}
	tool.Pinned[in.Name] = value
}

// pinnedKey is the name that a pinned value is checked under.
const pinnedKey = "value"

// withoutPinnedKey drops the path from the problems of a pinned value as a whole, since the definition gives its place.
func withoutPinnedKey(err error) error {
	invalid, ok := errors.AsType[*toolspec.InputError](err)
	if !ok {
		return err
	}
	for i, problem := range invalid.Problems {
		if len(problem.Path) == 1 {
			invalid.Problems[i].Path = nil
		}
	}
	return invalid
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
			a.fail(path, "no tool that %q matches has this input%s", e.pattern.Text, naming.Suggest(name, known))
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
		e.note(draft.Inputs)
		if findInput(draft.Inputs, name) >= 0 {
			return true
		}
		readable = true
	}
	return !readable
}
