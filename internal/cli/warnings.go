package cli

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// shownPerCode is how many warnings of one code a person is shown.
const shownPerCode = 3

// writeWarnings groups a set's warnings by code. For a bare description, from is
// its location, so that a fix can be shown as a whole definition.
func writeWarnings(w io.Writer, set *toolspec.Set, from string) error {
	s := newScreen(w)
	for rest := set.Warnings; len(rest) > 0; {
		size := slices.IndexFunc(rest, func(other toolspec.Warning) bool { return other.Code != rest[0].Code })
		if size < 0 {
			size = len(rest)
		}
		group := rest[:size]
		rest = rest[size:]

		heading := count(len(group), "warning", "warnings")
		if group[0].PassedOver {
			heading = count(len(group), "operation", "operations") + " passed over"
		}
		s.line("")
		s.line(s.paint(yellow, output.OneLine(string(group[0].Code))+":") + " " + heading)
		if group[0].Code == toolspec.TakesIntent && set.Described != nil {
			writeIntentFix(s, set, group, from)
			continue
		}
		for _, warning := range group[:min(len(group), shownPerCode)] {
			text := warning.Message
			if warning.Tool != "" {
				text = warning.Tool + ": " + text
			}
			if s.paragraph(2, "", text); warning.At != "" {
				s.paragraph(4, dim, "at "+warning.At)
			}
		}
		if more := len(group) - shownPerCode; more > 0 {
			s.paragraph(2, dim, "and "+count(more, "more", "more")+"; --format json lists them all")
		}
	}
	return s.flush()
}

// writeIntentFix prints YAML that can be pasted, so its lines are never wrapped.
func writeIntentFix(s *screen, set *toolspec.Set, group []toolspec.Warning, from string) {
	group = slices.DeleteFunc(slices.Clone(group), func(warning toolspec.Warning) bool {
		if warning.Adjust == "" { // the definition gave the input that name, and the message says where
			s.paragraph(2, "", warning.Message)
		}
		return warning.Adjust == ""
	})
	if len(group) == 0 {
		return
	}
	how := "add this to the definition:"
	if from != "" {
		how = "save this as " + set.Integration + ".spotlight.yaml and generate from that:"
	}
	s.paragraph(2, "", `Each waits for approval and has an input named "intent", which is kept for the agent's own sentence. `+
		"To offer them with their approval kept, "+how)
	lines := []string{output.OneLine(set.Described.Kind) + ":", "  tools:", "    adjust:"}
	if from != "" {
		lines = slices.Insert(lines, 1, "  url: "+yamlText(from))
		lines = slices.Insert(lines, 0, "integration: "+yamlText(set.Integration), "name: "+yamlText(set.Name))
	}
	for _, warning := range group {
		lines = append(lines, "      "+output.OneLine(warning.Adjust))
	}
	s.line("")
	for _, line := range lines {
		s.line("    " + line)
	}
	s.line("")
	s.paragraph(2, "", "Or set a tool's approval to false, or exclude it.")
}

// yamlText quotes text, which JSON's rules do for YAML too.
func yamlText(text string) string {
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return output.Printable(strings.TrimSpace(quoted.String()))
}
