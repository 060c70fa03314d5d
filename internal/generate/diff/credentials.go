package diff

import (
	"maps"
	"regexp"
	"slices"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

const noLongerMasked = "is no longer masked in the journal"

// masks reports whether a journal masks an input whatever its schema says.
func (t *Tool) masks(input string) bool {
	return slices.Contains(t.Sensitive, input) || approvaldefaults.NamesCredential(input)
}

// compareMasks reports the inputs that gain or lose their mask, by a mark or by a new name.
func (r *report) compareMasks(old, now *Tool) {
	if slices.Equal(old.Sensitive, now.Sensitive) && maps.Equal(old.Places, now.Places) {
		return
	}
	names := slices.AppendSeq(slices.Clone(old.Sensitive), maps.Keys(old.Places))
	slices.Sort(names)
	for _, was := range slices.Compact(names) {
		if !old.masks(was) {
			continue
		}
		is, kept := counterpart(old, now, was)
		if kept && !now.masks(is) && !markIsNeedless(old, now, was, is) {
			r.add(Change{Kind: InputChanged, Impact: Sensitive, Input: is, Message: noLongerMasked})
		}
	}
	for _, is := range now.Sensitive {
		was, existed := counterpart(now, old, is)
		if existed && !old.masks(was) && !markIsNeedless(now, old, is, was) {
			r.add(Change{Kind: InputChanged, Impact: Minor, Input: is, Message: "is now masked in the journal"})
		}
	}
}

// counterpart returns what the other tool calls an input, which a definition may have renamed.
func counterpart(tool, other *Tool, input string) (name string, found bool) {
	if _, placed := other.Places[input]; placed || other.property(input).Given() {
		return input, true
	}
	place, placed := tool.Places[input]
	for _, name := range slices.Sorted(maps.Keys(other.Places)) {
		if placed && place == other.Places[name] {
			return name, true
		}
	}
	return "", false
}

// property returns an input's schema, if the tool has that input.
func (t *Tool) property(input string) document.Node {
	root, _ := t.parseSchema() // The comparison of inputs reports a schema that is not JSON.
	return toolschema.Property(root, input)
}

// markIsNeedless reports whether the tool without the mark masks as much by "format: password".
// The generator marks an input where a cut or a pin hides that format, at any depth.
func markIsNeedless(marked, unmarked *Tool, markedName, unmarkedName string) bool {
	schema := unmarked.property(unmarkedName)
	if _, pinned := marked.Pinned[markedName]; !pinned && !marked.Cut {
		return toolschema.NewPosition(schema).IsPassword()
	}
	return toolschema.SchemaPart(schema).HoldsPassword()
}

// mayHoldCredential reports whether the value at a path in a tool's JSON form is one that is never shown.
func (t *Tool) mayHoldCredential(path []string) bool {
	if slices.Contains(path, "headers") {
		return true
	}
	switch path[0] {
	case "pinned":
		input := path[1]
		if t.Places[input].MayHoldCredential || t.masks(input) {
			return true
		}
	case "action":
		if slices.Contains(path, "query") {
			return true
		}
	default:
		return false
	}
	return slices.ContainsFunc(path, approvaldefaults.NamesCredential)
}

// show gives a change the two values of a difference, unless all that differs in them must stay hidden.
func (c *Change) show(d difference) {
	old := withoutCredentials(d.was)
	now := withoutCredentials(d.is)
	if old != now {
		c.Old = old
		c.New = now
	}
}

// withoutCredentials returns a tool's or a set's JSON value as a change shows it: without the user
// and query of any URL, and without the text of any member that is named like a credential.
func withoutCredentials(value []byte) string {
	text := urlInJSON.ReplaceAllString(string(value), "$1$2")
	return textMember.ReplaceAllStringFunc(text, func(member string) string {
		parts := textMember.FindStringSubmatch(member)
		if !approvaldefaults.NamesCredential(parts[1]) || referenceOrURL.MatchString(parts[2]) {
			return member
		}
		return `"` + parts[1] + `":"[secret]"`
	})
}

var (
	urlInJSON      = regexp.MustCompile(`(?i)([a-z][a-z0-9+.-]*://)(?:[^/?"\\\s]*@)?([^?"\\\s]*)(?:\?[^"\\\s]*)?`)
	textMember     = regexp.MustCompile(`"([^"\\]*)":"((?:[^"\\]|\\.)*)"`)
	referenceOrURL = regexp.MustCompile(`^(secret\.|\$\{\{|https?://)`)
)
