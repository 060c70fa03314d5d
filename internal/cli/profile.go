package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/render/output"
)

func profileCommand(streams Streams) *cobra.Command {
	return group("profile", "Give Claude Code, Codex and Cursor one set of permissions", `  spotlight profile check careful.yaml
  spotlight profile explain careful.yaml execute 'git push origin main'`,
		append(storedProfileCommands(streams), checkProfileCommand(streams), renderProfileCommand(streams), explainProfileCommand(streams))...)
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

// onProfile gives cmd --format and --standalone, and has it run with the profile that
// its first argument names and the options of a run. It uses no workspace.
func onProfile(cmd *cobra.Command, streams Streams, run func(*view, *harness.Profile, harness.Options) error) *cobra.Command {
	standalone := cmd.Flags().Bool("standalone", false, "for use outside spotlight run: no permission hook, and no station's tools")
	return withView(cmd, streams, func(v *view) error {
		profile, err := readProfile(v.args[0], v.In)
		if err != nil {
			return err
		}
		opts := harness.Options{Tools: []string{"spotlight", "mcp"}, Hook: []string{"spotlight", "profile", "hook"}}
		if *standalone {
			opts = harness.Options{}
		}
		return run(v, profile, opts)
	})
}

// writeProfileWarnings writes each warning on a line of its own.
func writeProfileWarnings(w io.Writer, warnings []harness.Warning) {
	for _, warning := range warnings {
		label := strings.TrimSpace(string(warning.Harness) + " " + string(warning.Code))
		note(w, "", fmt.Sprintf("warning: %s: %s", label, warning.Message))
	}
}

func checkProfileCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a profile, and say where a harness cannot hold it as written",
		Args:  oneArgument("FILE"),
	}
	strict := cmd.Flags().Bool("strict", false, "fail if there is any warning")
	return onProfile(cmd, streams, func(v *view, p *harness.Profile, opts harness.Options) error {
		rendering, err := p.Render(opts)
		if err != nil {
			return err
		}
		writeProfileWarnings(v.Err, rendering.Warnings)
		warnings := count(len(rendering.Warnings), "warning", "warnings")
		err = show(v, struct {
			Key      string            `json:"key,omitempty"`
			Secrets  []string          `json:"secrets"`
			Warnings []harness.Warning `json:"warnings"`
		}{p.Key, append([]string{}, p.Secrets()...), rendering.Warnings}, func(s *screen) {
			s.paragraph(0, "", "The profile is valid, with "+warnings+".")
		})
		if err == nil && *strict && len(rendering.Warnings) > 0 {
			return errors.New(warnings + ", and --strict allows none")
		}
		return err
	})
}

func renderProfileCommand(streams Streams) *cobra.Command {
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
	return onProfile(cmd, streams, func(v *view, p *harness.Profile, opts harness.Options) (err error) {
		if err = os.MkdirAll(*out, 0o777); err == nil {
			opts.State, err = filepath.Abs(*out)
		}
		if err == nil {
			opts.State, err = filepath.EvalSymlinks(opts.State)
		}
		if err != nil {
			return err
		}
		rendering, err := p.Render(opts)
		if err != nil {
			return err
		}
		var written []string
		for _, name := range slices.Sorted(maps.Keys(rendering.Files)) {
			path := filepath.Join(*out, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := writeTo(path, nil, func(w io.Writer) error { _, err := w.Write(rendering.Files[name]); return err }); err != nil {
				return err
			}
			written = append(written, path)
		}
		writeProfileWarnings(v.Err, rendering.Warnings)
		return show(v, struct {
			Files    []string          `json:"files"`
			Warnings []harness.Warning `json:"warnings"`
		}{written, rendering.Warnings}, func(s *screen) {
			for _, path := range written {
				s.line(output.OneLine(path))
			}
		})
	})
}

func explainProfileCommand(streams Streams) *cobra.Command {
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
	return onProfile(cmd, streams, func(v *view, p *harness.Profile, opts harness.Options) error {
		kind, _ := harness.ParseKind(v.args[1]) // checked with the arguments
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		home, _ := os.UserHomeDir() // without one, ~ still matches ~
		explained, err := p.Explain(kind, v.args[2], harness.Place{Dir: dir, Home: home}, opts)
		if err != nil {
			return err
		}
		return show(v, explained, func(s *screen) { drawExplanation(s, explained) })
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
