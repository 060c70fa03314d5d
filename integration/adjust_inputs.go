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

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// inputSettings holds what all the entries that match a tool say of one of its inputs.
type inputSettings struct {
	correction
	fields            []fieldCorrection
	as, value, secret setting
	sensitive         bool
}

// settleInputs returns what the entries say of each input.
func (a *adjuster) settleInputs(entries []*adjustment, tool string, inputs []source.Input) []inputSettings {
	changes := make([]inputSettings, len(inputs))
	for _, e := range entries {
		e.note(inputs)
		for _, name := range slices.Sorted(maps.Keys(e.Inputs)) {
			change := e.Inputs[name]
			at := findTarget(inputs, name, change)
			if at.input < 0 || !at.exists && !adds(change) {
				continue
			}
			s := &changes[at.input]
			path := under(e.path, "inputs", name)
			s.sensitive = s.sensitive || change.Sensitive
			if at.field != nil {
				a.settleField(s, tool, at, change, path)
				continue
			}
			a.settle(&s.as, tool, change.As, under(path, "as"))
			a.settle(&s.value, tool, compacted(change.Value), under(path, "value"))
			a.settle(&s.secret, tool, change.Secret, under(path, "secret"))
			a.settleCorrection(&s.correction, tool, change, path)
		}
	}
	return changes
}

// compacted returns JSON of the definition without its spaces, so that two entries which agree compare equal.
func compacted(written json.RawMessage) string {
	value := jsontext.Value(bytes.Clone(written))
	_ = value.Compact() // The definition's check has shown that it is JSON, if it is given.
	return string(value)
}

// note remembers the inputs that the entry could name.
func (e *adjustment) note(inputs []source.Input) {
	for _, in := range inputs {
		e.seen.LoadOrStore(in.Name, true)
	}
	for name, change := range e.Inputs {
		if adds(change) || findTarget(inputs, name, change).exists {
			e.seen.LoadOrStore(name, true)
		}
	}
}

// findInput finds an input by its name, or else by its name on the wire.
func findInput(inputs []source.Input, name string) int {
	if i := slices.IndexFunc(inputs, func(in source.Input) bool { return in.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(inputs, func(in source.Input) bool { return hasWireName(in, name) })
}

func hasWireName(in source.Input, name string) bool {
	return in.Place.Name == name || in.Place.In == toolspec.InHeader && strings.EqualFold(in.Place.Name, name)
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
		pin := change.value
		if change.secret.value != "" {
			pin = change.secret
		}
		pinned := pin.value != ""
		if in.Place.In == toolspec.InHeader && !pinned {
			if _, fixed := tool.Headers[http.CanonicalHeaderKey(in.Place.Name)]; fixed {
				continue
			}
		}
		switch {
		case change.secret.value != "" && change.value.value != "":
			a.conflict(change.secret.path, change.value.path, tool.Name)
		case change.as.value != "" && pinned:
			a.conflict(change.as.path, pin.path, tool.Name)
		case change.as.value != "":
			in.Name = change.as.value
			renamedBy[in.Name] = change.as.path
		}
		if _, taken := places[in.Name]; taken {
			a.fail(renamedBy[in.Name], "the tool %s has another input named %q", tool.Name, in.Name)
		}
		places[in.Name] = in.Place
		if change.secret.value != "" {
			a.pinToSecret(tool, in, change.secret)
			continue
		}
		if change.sensitive || pinned && a.passwords.In(in.Schema) {
			tool.Sensitive = append(tool.Sensitive, in.Name)
		}
		if pinned {
			a.pin(tool, in, change.value)
			continue
		}
		in.Schema = in.Schema.Described(change.description.value).Verbatim(change.description.value)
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
