package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/signature"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A describedTool is all that a caller needs to know of a tool.
type describedTool struct {
	listedTool
	Endpoint    string           `json:"endpoint,omitempty"`
	Inputs      []toolspec.Input `json:"inputs"`
	InputSchema json.RawMessage  `json:"inputSchema"`
	Cut         bool             `json:"cut,omitzero"`
	// IDSources says which tools give the ids that it requires.
	IDSources []toolspec.IDSource `json:"idSources,omitempty"`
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

	// tool is what a table's inputs are written from, with its whole schema if that is at hand.
	tool  *toolspec.Tool
	uncut json.RawMessage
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
answer, and a call to start from. TOOL is an id, such as acme.create-issue, or a name.

--format signature gives the short text that a model gets over MCP. In it, ? marks
an optional input, and … a part that --path opens.`,
		Example: `  spotlight tools describe delete-pet --from openapi.yaml
  spotlight tools describe acme.create-job --path spec.template`,
		Args: oneArgument("TOOL"),
	}
	formats := []string{"table", "signature", "json"}
	asked := cmd.Flags().String("format", "", "the `FORMAT`: table, signature or json\n"+defaultFormatHelp)
	completeFrom(cmd, "format", formats)
	path := cmd.Flags().String("path", "", "show only the input or field at this `PATH`, in full")
	source := &toolSource{whole: true}
	source.answers = true
	source.register(cmd)
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, args []string) error {
		format, err := chooseFormat(*asked, formats, isTerminal(env.Out))
		if err != nil {
			return err
		}
		if *path != "" && *asked == "json" {
			return usageError("--path shows a signature, so it cannot go with --format json")
		}
		sets, err := source.sets(cmd, args, env)
		if err != nil {
			return err
		}
		t, err := sets.find(args[0])
		if err != nil {
			return err
		}
		if format == "signature" || *path != "" {
			return writeSignature(cmd.Context(), env.Out, source, t, *path)
		}
		d, err := describeTool(t, source.learned)
		if err != nil {
			return err
		}
		d.schemes = sets[0].Schemes // Whether from a source or the workspace, there is one set.
		if source.rule != approvaldefaults.Allow {
			d.Rule = source.rule
		}
		if format == "json" {
			return writeIndented(env.Out, d)
		}
		d.uncut = source.uncut
		return d.write(env.Out)
	})
	return cmd
}

// writeSignature writes what a model is told of the tool, or of the part of its inputs at a path.
func writeSignature(ctx context.Context, w io.Writer, source *toolSource, t *toolspec.Tool, path string) error {
	entry := toolbox.Entry{Tool: t, Learned: source.learned}
	entry.Uncut = func(context.Context) (json.RawMessage, error) { return source.uncut, nil }
	if source.rule == approvaldefaults.AskMeFirst {
		entry.Asks = approvaldefaults.AskedReason
	}
	text, err := entry.Describe(ctx, path)
	if err != nil {
		return &exitError{status: exitUsage, cause: err}
	}
	for line := range strings.SplitSeq(text, "\n") {
		if _, err := fmt.Fprintln(w, output.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// signature returns the inputs, each under its flag if it has one.
func (d *describedTool) signature() (signature.Signature, error) {
	const room = 12_000 // about as much as a person will scroll through
	flags := map[string]string{}
	for _, in := range d.Inputs {
		if in.Flag != "" {
			flags[in.Name] = "--" + in.Flag
		}
	}
	flagOrName := func(name string) string { return cmp.Or(flags[name], name) }
	return signature.Of(d.tool, signature.Options{Uncut: d.uncut, Room: room, InputName: flagOrName})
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
		IDSources:   t.IDSources,
		Pinned:      slices.Sorted(maps.Keys(t.Pinned)),
		Security:    t.Security,
		Credentials: t.References(),
		Answer:      t.Answer,
		Learned:     learned,
		Call:        strings.Join(call, " "),
		tool:        t,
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
	inputs, err := d.signature()
	if err != nil {
		return err
	}
	s := newScreen(w)
	d.writeHeading(s)
	d.writeApproval(s)
	d.writeSignIn(s)
	d.writeInputs(s, inputs)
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

func (d *describedTool) writeInputs(s *screen, inputs signature.Signature) {
	startSection(s, "Inputs")
	for line := range strings.Lines(cmp.Or(inputs.Text, "None.")) {
		indent := 2 + 2*(len(line)-len(strings.TrimLeft(line, " ")))
		declaration, note, _ := strings.Cut(line, " // ")
		if strings.TrimSpace(declaration) != "" {
			s.paragraph(indent, "", declaration)
		}
		if note != "" {
			s.paragraph(indent+4, dim, note)
		}
	}
	if slices.ContainsFunc(d.Inputs, func(in toolspec.Input) bool { return in.Flag == "" }) {
		s.paragraph(2, dim, "An input that has no flag goes inside --json.")
	}
	if slices.ContainsFunc(d.Inputs, func(in toolspec.Input) bool { return in.File }) {
		s.paragraph(2, dim, "The flag of a file takes @FILE.")
	}
	if inputs.More != "" {
		s.paragraph(2, dim, "To open a part that has …, give its path: --path "+shellWord(inputs.More))
	}
	if len(d.Pinned) > 0 {
		s.paragraph(2, dim, "Fixed by the definition: "+strings.Join(d.Pinned, ", "))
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
