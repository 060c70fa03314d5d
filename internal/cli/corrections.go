package cli

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A correctableError is a refusal of inputs that a definition could overrule.
type correctableError struct {
	error
	correction *integration.Correction
}

func (e *correctableError) Unwrap() error { return e.error }

// withCorrection adds to a refusal of a call's inputs the correction that would allow them, if there is one.
// A refusal in which the workspace masked a secret gets none, since the correction would spell it out.
func withCorrection(err error, tool *toolspec.Tool, inputs json.RawMessage) error {
	if api.CodeOf(err) != api.InvalidInput {
		return err
	}
	isMasked := func(problem diagnostic.Diagnostic) bool { return strings.Contains(problem.String(), redact.Mask) }
	if strings.Contains(err.Error(), redact.Mask) || slices.ContainsFunc(api.AsProblem(err).Inputs, isMasked) {
		return err
	}
	return &correctableError{error: err, correction: integration.SuggestCorrection(tool, inputs)}
}

// withFlagCorrection adds to the refusal of an unknown flag the correction that would make it an input.
func withFlagCorrection(err error, tool *toolspec.Tool, flag string, value json.RawMessage) error {
	correction := integration.SuggestCorrection(tool, api.Object{{Name: flag, Value: value}}.JSON())
	if correction != nil {
		maps.DeleteFunc(correction.Inputs, func(key string, _ toolspec.InputAdjustment) bool { return key != flag })
	}
	return &correctableError{error: err, correction: correction}
}

// mostCorrections is how many inputs a hint corrects. A call with more faults than that is simply wrong.
const mostCorrections = 10

// correctionHint returns lines that can be pasted into a definition, or "". An agent in a run gets none,
// since it cannot apply them, and should correct its call.
func correctionHint(err error) string {
	refused, ok := errors.AsType[*correctableError](err)
	if !ok || refused.correction == nil || os.Getenv("SPOTLIGHT_RUN") != "" {
		return ""
	}
	c := refused.correction
	if len(c.Inputs) == 0 || len(c.Inputs) > mostCorrections {
		return ""
	}
	lines := []string{
		"", // This ends the line before it.
		"If the call is right and the API's description is wrong, add this to the definition and apply it again:",
		"",
		"  " + string(c.Kind) + ":",
		"    tools:",
		"      adjust:",
		"        " + yamlWord(c.Tool) + ":",
		"          inputs:",
	}
	for _, key := range slices.Sorted(maps.Keys(c.Inputs)) {
		lines = append(lines, "            "+yamlWord(key)+": "+flowYAML(c.Inputs[key]))
	}
	return strings.Join(lines, "\n")
}

// flowYAML writes a suggested adjustment on one line.
func flowYAML(change toolspec.InputAdjustment) string {
	var members []string
	if change.In != "" {
		members = append(members, "in: "+string(change.In))
	}
	if change.Required != nil && !*change.Required {
		members = append(members, "required: false")
	}
	if change.Schema != nil {
		members = append(members, "schema: "+flowValue(change.Schema))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// flowValue writes JSON as YAML, without the quotes that it does not need.
func flowValue(value json.RawMessage) string {
	var text string
	var items []json.RawMessage
	var words []string
	switch {
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		return yamlWord(text)
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			words = append(words, flowValue(item))
		}
		return "[" + strings.Join(words, ", ") + "]"
	case value[0] == '{':
		object, _ := api.ParseObject(value) // The library wrote it.
		for _, member := range object {
			words = append(words, yamlWord(member.Name)+": "+flowValue(member.Value))
		}
		return "{" + strings.Join(words, ", ") + "}"
	}
	return output.OneLine(string(value))
}

// yamlWord is yamlText without quotes, for a plain word that no version of YAML reads as anything but text.
func yamlWord(text string) string {
	special := []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
	startsWithLetter := text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
	if naming.Legal(text) && startsWithLetter && !slices.Contains(special, strings.ToLower(text)) {
		return text
	}
	return yamlText(text)
}
