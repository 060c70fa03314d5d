package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// shownPerCode is how many warnings of one code a person is shown.
const shownPerCode = 3

// A bareSource is a description that was given without a definition, with its overlays.
type bareSource struct {
	location string
	overlays []string
}

// writeWarnings groups a set's warnings by code. from is nil, unless the set
// is a bare description's, for which a fix is shown as a whole definition.
func writeWarnings(w io.Writer, set *toolspec.Set, from *bareSource) error {
	s := newScreen(w)
	for _, group := range groupByCode(set.Warnings) {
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
			drawWarning(s, warning)
		}
		if more := len(group) - shownPerCode; more > 0 {
			s.paragraph(2, dim, "and "+count(more, "more", "more")+"; --format json lists them all")
		}
	}
	return s.flush()
}

// groupByCode splits sorted warnings into runs that have one code.
func groupByCode(warnings []toolspec.Warning) [][]toolspec.Warning {
	var groups [][]toolspec.Warning
	for i, warning := range warnings {
		if i == 0 || warning.Code != warnings[i-1].Code {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], warning)
	}
	return groups
}

func drawWarning(s *screen, warning toolspec.Warning) {
	text := warning.Message
	if warning.Tool != "" {
		text = warning.Tool + ": " + text
	}
	s.paragraph(2, "", text)
	if place := placeOf(warning); place != "" {
		// The line is not wrapped, so that an editor or a terminal can follow file:line.
		s.line(pad("", 4) + s.paint(dim, "at "+output.OneLine(place)))
	}
}

// placeOf gives a warning's file and line, then its reference in the description, as far as each is known.
func placeOf(warning toolspec.Warning) string {
	switch {
	case warning.Line == 0:
		return cmp.Or(warning.At, warning.File)
	case warning.At == "":
		return warning.Place()
	}
	return warning.Place() + " (" + warning.At + ")"
}

// writeIntentFix prints YAML that can be pasted, so its lines are never wrapped.
func writeIntentFix(s *screen, set *toolspec.Set, group []toolspec.Warning, from *bareSource) {
	var adjustments []string
	for _, warning := range group {
		if warning.Adjust == "" {
			// The definition itself gave the input that name, and the message says where.
			s.paragraph(2, "", warning.Message)
			continue
		}
		adjustment := warning.Adjust
		if warning.Line > 0 {
			adjustment += " # " + warning.Place()
		}
		adjustments = append(adjustments, "      "+output.OneLine(adjustment))
	}
	if len(adjustments) == 0 {
		return
	}

	how := "add this to the definition:"
	sourceKey := output.OneLine(set.Described.Kind) + ":"
	lines := []string{sourceKey}
	if from != nil {
		how = "save this as " + set.Integration + ".spotlight.yaml and generate from that:"
		lines = []string{
			"integration: " + yamlText(set.Integration),
			"name: " + yamlText(set.Name),
			sourceKey,
			"  url: " + yamlText(shownLocation(from.location)),
		}
		if len(from.overlays) > 0 {
			lines = append(lines, "  overlays:")
		}
		for _, overlay := range from.overlays {
			lines = append(lines, "    - "+yamlText(shownLocation(overlay)))
		}
	}
	lines = append(lines, "  tools:", "    adjust:")
	lines = append(lines, adjustments...)

	s.paragraph(2, "", `Each waits for approval and has an input named "intent", `+
		"which is kept for the agent's own sentence. To offer them with their approval kept, "+how)
	s.line("")
	for _, line := range lines {
		s.line("    " + line)
	}
	s.line("")
	s.paragraph(2, "", "Or set a tool's approval to false, or exclude it.")
}

// yamlText quotes text as a JSON string, which is also valid YAML.
func yamlText(text string) string {
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return output.Printable(strings.TrimSpace(quoted.String()))
}
