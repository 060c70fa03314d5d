package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A describedTool is all that a caller needs to know of a tool.
type describedTool struct {
	listedTool
	Endpoint    string           `json:"endpoint,omitempty"`
	Inputs      []toolspec.Input `json:"inputs"`
	InputSchema json.RawMessage  `json:"inputSchema"`
	Cut         bool             `json:"cut,omitzero"`
	// Pinned names the inputs that the definition fixes.
	Pinned []string `json:"pinned,omitempty"`
	// Security lists the ways to sign in that the description allows, and Credentials what its calls carry.
	Security    []toolspec.Requirement `json:"security,omitempty"`
	Credentials []string               `json:"credentials,omitempty"`
	Answer      string                 `json:"answer,omitempty"`
	// Learned sketches the keys and types of its real answers.
	Learned string `json:"learned,omitempty"`
	Call    string `json:"call"`
	// Rule is the caller's own, when they do not follow the team.
	Rule approvaldefaults.Rule `json:"rule,omitempty"`

	// callParts is Call in the pieces that belong on one line.
	callParts []string
	// schemes holds those that Security can name.
	schemes []toolspec.Scheme
}

func describeCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe TOOL",
		Short: "Show a tool's inputs, whether it waits, and how to call it",
		Long: `Show a tool's description and inputs, whether it waits and why, the shape of its
answer, and a call to start from. TOOL is an id, such as acme.create-issue, or a name.`,
		Example: `  spotlight tools describe delete-pet --from openapi.yaml`,
		Args:    oneArgument("TOOL"),
	}
	source := &toolSource{whole: true}
	source.answers = true
	return browsing(cmd, source, env, func(c catalogue, args []string, asJSON bool) error {
		t, err := c.find(args[0])
		if err != nil {
			return err
		}
		d, err := describeTool(t, source.learned)
		if err != nil {
			return err
		}
		d.schemes = c[0].Schemes // Whether from a source or the workspace, there is one set.
		if source.rule != approvaldefaults.Allow {
			d.Rule = source.rule
		}
		if asJSON {
			return writeIndented(env.Out, d)
		}
		return d.write(env.Out)
	})
}

func describeTool(t *toolspec.Tool, learned string) (*describedTool, error) {
	inputs, err := flaggedInputs(t)
	if err != nil {
		return nil, err
	}
	call := exampleCall(t, inputs)
	address := t.Address()
	return &describedTool{
		listedTool:  listing(t),
		Endpoint:    address.Origin + address.Base,
		Inputs:      append([]toolspec.Input{}, inputs...), // JSON shows an empty list, and not null.
		InputSchema: t.InputSchema,
		Cut:         t.Cut,
		Pinned:      slices.Sorted(maps.Keys(t.Pinned)),
		Security:    t.Security,
		Credentials: t.References(),
		Answer:      t.Answer,
		Learned:     learned,
		Call:        strings.Join(call, " "),
		callParts:   call,
	}, nil
}

// flaggedInputs lists a tool's inputs, each with the flag to show for it.
func flaggedInputs(t *toolspec.Tool) ([]toolspec.Input, error) {
	inputs, err := t.Inputs()
	for i := range inputs {
		inputs[i].Flag = flagFor(inputs[i])
	}
	return inputs, err
}

// find returns the tool of that ID or name, or says why there is none.
func (c catalogue) find(name string) (*toolspec.Tool, error) {
	t, err := toolspec.Find(c.tools(), name)
	var unknown *toolspec.UnknownToolError
	if !errors.As(err, &unknown) {
		return t, err
	}
	for _, set := range c {
		for _, w := range set.Warnings {
			if w.PassedOver && w.Tool == strings.TrimPrefix(name, set.Integration+".") && !unknown.Shared {
				return nil, fmt.Errorf("%s was passed over: %s", output.OneLine(name), output.OneLine(w.Message))
			}
		}
	}
	return nil, &exitError{status: exitUsage, cause: err}
}

func (d *describedTool) write(w io.Writer) error {
	s := newScreen(w)
	d.writeHeading(s)
	d.writeApproval(s)
	d.writeSignIn(s)
	d.writeInputs(s)
	if d.Answer != "" {
		startSection(s, "Answer")
		s.paragraph(2, "", d.Answer)
	}
	if d.Learned != "" {
		startSection(s, "Answer, as learned from real calls")
		s.paragraph(2, "", d.Learned)
	}
	d.writeCall(s)
	return s.flush()
}

func startSection(s *screen, title string) {
	s.line("")
	s.line(s.paint(bold, title))
}

func (d *describedTool) writeHeading(s *screen) {
	s.line(s.paint(bold, output.OneLine(d.ID)))
	route := d.Route
	if d.Endpoint != "" {
		route += " at " + d.Endpoint
	}
	s.paragraph(0, dim, route)
	s.line("")
	for line := range strings.Lines(d.Description) {
		s.paragraph(0, "", line)
	}
	s.line("")
}

func (d *describedTool) writeApproval(s *screen) {
	switch {
	case d.Rule == approvaldefaults.Block:
		s.paragraph(0, red, "Blocked by the person whose account it uses.")
	case d.Approval.Condition() != "" && d.Rule != approvaldefaults.AskMeFirst:
		s.paragraph(0, yellow, "Waits for approval unless "+d.Approval.Condition()+": "+d.Approval.Because)
	case d.Approval != nil:
		s.paragraph(0, yellow, "Waits for approval: "+d.Approval.Because)
	case d.Rule == approvaldefaults.AskMeFirst:
		s.paragraph(0, yellow, "Waits for approval: "+approvaldefaults.AskedReason)
	default:
		s.paragraph(0, green, "Runs without asking.")
	}
}

func (d *describedTool) writeSignIn(s *screen) {
	if len(d.Security) > 0 {
		s.paragraph(0, dim, "Needs: "+requirementText(d.Security, d.schemes)+".")
	}
	if len(d.Credentials) > 0 {
		s.paragraph(0, dim, "Signs in with: "+strings.Join(d.Credentials, ", ")+".")
	}
}

// writeInputs shows the required inputs first, and fields to as many levels as stay within shownFields.
func (d *describedTool) writeInputs(s *screen) {
	startSection(s, "Inputs")
	if len(d.Inputs) == 0 {
		s.line("  None.")
	}
	deepest := 2
	for deepest > 0 && countFields(d.Inputs, deepest) > shownFields {
		deepest--
	}
	for _, required := range []bool{true, false} {
		for _, in := range d.Inputs {
			if in.Required == required {
				writeInput(s, in, 0, deepest)
			}
		}
	}
	if countFields(d.Inputs, deepest+1) > countFields(d.Inputs, deepest) {
		s.paragraph(2, dim, "Deeper fields are in --format json.")
	}
	if len(d.Pinned) > 0 {
		s.paragraph(2, dim, "Fixed by the definition: "+strings.Join(d.Pinned, ", "))
	}
	if d.Cut {
		s.paragraph(2, dim, "The schema lost deep detail to fit its size limit.")
	}
}

// writeCall breaks the command into lines that fit the screen, as a shell continues them.
func (d *describedTool) writeCall(s *screen) {
	startSection(s, "Call")
	line := "  " + d.callParts[0]
	for _, part := range d.callParts[1:] {
		if columns(line)+columns(part)+len("  \\") > s.width {
			s.line(line + ` \`)
			line = "   "
		}
		line += " " + part
	}
	s.line(line)
}

// shownFields is about as many fields as a person will scroll through.
const shownFields = 150

// countFields counts the fields of inputs to a depth, and stops soon after shownFields.
func countFields(inputs []toolspec.Input, depth int) (n int) {
	for _, in := range inputs {
		if depth > 0 && n <= shownFields && !in.File {
			fields := in.Fields()
			n += len(fields) + countFields(fields, depth-1)
		}
	}
	return n
}

// writeInput shows an input, and the fields of an object down to deepest.
func writeInput(s *screen, in toolspec.Input, depth, deepest int) {
	indent := 2 + 4*depth
	label := in.Name
	if in.Flag != "" {
		label = "--" + in.Flag
	}
	facts := strings.Join(inputFacts(in, depth), ", ")
	s.line(pad("", indent) + s.paint(bold, output.OneLine(label)) + "  " + s.paint(dim, output.OneLine(facts)))
	if in.Description != "" && depth < 2 {
		s.paragraph(indent+4, "", in.Description)
	}
	if len(in.Enum) > 0 {
		s.paragraph(indent+4, "", "One of: "+enumText(in.Enum))
	}
	if depth < deepest && !in.File {
		for _, field := range in.Fields() {
			writeInput(s, field, depth+1, deepest)
		}
	}
}

// inputFacts returns what is said of an input beside its name.
func inputFacts(in toolspec.Input, depth int) []string {
	facts := []string{in.Type()}
	if in.Required {
		facts = append(facts, "required")
	}
	if in.Default != nil {
		facts = append(facts, "default "+string(in.Default))
	}
	if in.Flag == "" && depth == 0 {
		facts = append(facts, "inside --json")
	}
	return facts
}

// enumText lists the first values of an enum, and counts the rest.
func enumText(enum []json.RawMessage) string {
	const shownValues = 20
	var values []string
	for _, value := range enum[:min(len(enum), shownValues)] {
		values = append(values, string(value))
	}
	if more := len(enum) - shownValues; more > 0 {
		values = append(values, "and "+count(more, "more", "more"))
	}
	return strings.Join(values, ", ")
}
