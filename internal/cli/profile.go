package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/render/output"
)

func profileCommand(env Env) *cobra.Command {
	commands := storedProfileCommands(env)
	commands = append(commands, checkProfileCommand(env), renderProfileCommand(env), explainProfileCommand(env))
	example := `  spotlight profile check careful.yaml
  spotlight profile explain careful.yaml execute 'git push origin main'`
	return group("profile", "Give Claude Code, Codex and Cursor one set of permissions", example, commands...)
}

// A renderedProfile is what "profile render" prints as JSON.
type renderedProfile struct {
	Files    []string          `json:"files"`
	Warnings []harness.Warning `json:"warnings"`
}

func renderProfileCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render FILE -o DIR",
		Short: "Write each harness's files, as a run would",
		Long: `Write each harness's files under DIR/claude, DIR/codex and DIR/cursor, as a run would.
A server gets a placeholder for each secret; no value is ever written.`,
	}
	out := cmd.Flags().StringP("output", "o", "", "write under this `DIR`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *out == "" {
			return errors.New("say with -o DIR where the files go")
		}
		return oneArgument("FILE")(cmd, args)
	}
	return onProfile(cmd, env, func(inv *invocation, p *harness.Profile, opts harness.Options) (err error) {
		opts.State, err = makeDir(*out)
		if err != nil {
			return err
		}
		rendering, err := p.Render(opts)
		if err != nil {
			return err
		}
		written, err := writeFiles(*out, rendering.Files)
		if err != nil {
			return err
		}
		writeProfileWarnings(inv.Err, rendering.Warnings)
		return show(inv, renderedProfile{Files: written, Warnings: rendering.Warnings}, func(s *screen) {
			for _, path := range written {
				s.line(output.OneLine(path))
			}
		})
	})
}

// readProfile reads a profile's file, or standard input for "-".
func readProfile(name string, in io.Reader) (*harness.Profile, error) {
	if name == "-" {
		name = "standard input"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }() // it was only read
		in = f
	}
	data, err := io.ReadAll(io.LimitReader(in, harness.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return harness.ParseFile(name, data)
}

// A profileAction is the work of a command that reads a profile.
type profileAction func(*invocation, *harness.Profile, harness.Options) error

// onProfile gives cmd --format and --standalone, and has it run with the profile that
// its first argument names and the options of a run. It uses no workspace.
func onProfile(cmd *cobra.Command, env Env, run profileAction) *cobra.Command {
	standalone := cmd.Flags().Bool("standalone", false,
		"for use outside spotlight run: no permission hook, and no station's tools")
	return withFormat(cmd, env, func(inv *invocation) error {
		profile, err := readProfile(inv.args[0], inv.In)
		if err != nil {
			return err
		}
		opts := harness.Options{
			Tools:     []string{"spotlight", "mcp"},
			SSEBridge: []string{"spotlight", "mcp", "--sse"},
			Hook:      []string{"spotlight", "profile", "hook"},
		}
		if *standalone {
			opts = harness.Options{}
		}
		return run(inv, profile, opts)
	})
}

// writeProfileWarnings writes each warning on a line of its own.
func writeProfileWarnings(w io.Writer, warnings []harness.Warning) {
	for _, warning := range warnings {
		label := strings.TrimSpace(string(warning.Harness) + " " + string(warning.Code))
		line := fmt.Sprintf("warning: %s: %s", label, warning.Message)
		if place := warning.Place(); place != "" {
			line += " (" + place + ")"
		}
		note(w, "", line)
	}
}

// A checkedProfile is what "profile check" prints as JSON.
type checkedProfile struct {
	Key      string            `json:"key,omitempty"`
	Secrets  []string          `json:"secrets"`
	Warnings []harness.Warning `json:"warnings"`
}

func checkProfileCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a profile, and say where a harness cannot hold it as written",
		Args:  oneArgument("FILE"),
	}
	strict := cmd.Flags().Bool("strict", false, "fail if there is any warning")
	return onProfile(cmd, env, func(inv *invocation, p *harness.Profile, opts harness.Options) error {
		rendering, err := p.Render(opts)
		if err != nil {
			return err
		}
		writeProfileWarnings(inv.Err, rendering.Warnings)
		warnings := count(len(rendering.Warnings), "warning", "warnings")
		checked := checkedProfile{Key: p.Key, Secrets: append([]string{}, p.Secrets()...), Warnings: rendering.Warnings}
		err = showSentence(inv, checked, "The profile is valid, with "+warnings+".")
		if err == nil && *strict && len(rendering.Warnings) > 0 {
			return errors.New(warnings + ", and --strict allows none")
		}
		return err
	})
}

func explainProfileCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain FILE KIND SUBJECT",
		Short: "Say which rule decides a command or a path, and what each harness will do",
		Long: `Say which rule decides a command or a path, and what each harness will do.

KIND is read, edit or execute. SUBJECT is a path, from the working directory, or a
command line in quotes. Nothing is run or opened.`,
		Example: `  spotlight profile explain careful.yaml execute 'npm test && git push'
  spotlight profile explain careful.yaml read config/.env`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 3 || strings.TrimSpace(args[2]) == "" {
				return errors.New("give FILE, KIND and SUBJECT, with a command line in quotes")
			}
			if _, err := harness.ParseKind(args[1]); err != nil {
				return fmt.Errorf("%q %w", args[1], err)
			}
			return nil
		},
	}
	return onProfile(cmd, env, func(inv *invocation, p *harness.Profile, opts harness.Options) error {
		kind, _ := harness.ParseKind(inv.args[1]) // checked with the arguments
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		home, _ := os.UserHomeDir() // without one, ~ still matches ~
		explained, err := p.Explain(kind, inv.args[2], harness.Place{Dir: dir, Home: home}, opts)
		if err != nil {
			return err
		}
		return show(inv, explained, func(s *screen) { drawExplanation(s, explained) })
	})
}

func drawExplanation(s *screen, e *harness.Explanation) {
	colours := map[harness.Verdict]colour{harness.Allow: green, harness.Ask: yellow, harness.Deny: red}
	s.line(s.paint(colours[e.Verdict], string(e.Verdict)+":") + " " + output.OneLine(e.Reason()))
	var parts, outcomes [][]string
	for _, part := range e.Parts {
		rule := part.Rule
		if rule == "" {
			rule = "none"
		} else if part.Doubt {
			rule += ", which it may match"
		}
		parts = append(parts, []string{string(part.Kind), part.Subject, string(part.Verdict), rule})
	}
	for _, outcome := range e.Harnesses {
		does := string(outcome.Verdict)
		if outcome.Inbox {
			does += " in the inbox"
		} else if outcome.Verdict == harness.Ask {
			does += " at its own prompt"
		}
		outcomes = append(outcomes, []string{string(outcome.Harness), does, outcome.Because})
	}
	s.line("")
	s.grid([]string{"KIND", "PART", "DECISION", "RULE"}, parts)
	s.line("")
	s.grid([]string{"HARNESS", "WILL", "BY"}, outcomes)
}
