package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func hooksCommand(streams Streams) *cobra.Command {
	return group("hooks", "Post each call to a URL, signed", `  spotlight hooks set audit --on tool.used --url https://audit.example/calls < secret.txt`,
		setHookCommand(streams),
		onWorkspace(&cobra.Command{Use: "list", Short: "List hooks, and how each is keeping up", Args: cobra.NoArgs}, streams, listHooks),
		onWorkspace(&cobra.Command{Use: "remove KEY", Short: "Remove a hook, with the events that it has yet to take", Args: oneArgument("KEY")}, streams,
			func(v *view) error { return showRemoved(v, "the hook", v.RemoveHook(v.ctx, v.args[0])) }),
		&cobra.Command{Use: "deliver", Short: "Post due events and finish slow listings, as the embedded workspace does in the background", Args: cobra.NoArgs,
			RunE: running(func(cmd *cobra.Command, _ []string) error { return workspace.FromEnvironment().CatchUp(cmd.Context()) })})
}

func setHookCommand(streams Streams) *cobra.Command {
	var hook api.NewHook
	cmd := &cobra.Command{
		Use: "set KEY --url URL", Short: "Make or replace a hook", Args: oneArgument("KEY"),
		Long: `Make or replace a hook. Its signing secret is read from standard input, and can
never be read back. Make one with: echo "whsec_$(openssl rand -base64 32)"

The event tool.using is a call that is about to be sent, and tool.used one that
has been. A PATTERN is as a station takes it, and also matches tools added later.`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&hook.URL, "url", "", "post to this `URL`, over HTTPS or on loopback")
	flags.StringVar((*string)(&hook.On), "on", string(api.ToolUsed), "the `EVENT`: tool.using or tool.used")
	flags.StringArrayVar(&hook.Match.Tools, "tool", nil, "only calls of tools that match this `PATTERN`; can be repeated")
	return onWorkspace(cmd, streams, func(v *view) (err error) {
		// Before the secret is asked for.
		if _, err := api.ParseHookURL(hook.URL); err != nil {
			return usageError("--url %w", err)
		} else if err := api.CheckEvent(string(hook.On)); err != nil {
			return usageError("--on %w", err)
		}
		if hook.Secret, err = readSecret(v); err != nil {
			return err
		}
		set, err := v.PutHook(v.ctx, v.args[0], hook, false)
		if err != nil {
			return err
		}
		for _, pattern := range set.Unmatched {
			note(v.Err, yellow, fmt.Sprintf("warning: no tool matches %q yet", pattern))
		}
		return show(v, set, func(s *screen) {
			s.paragraph(0, "", fmt.Sprintf("The hook %s posts %s of %s to %s.", set.Key, set.On, watched(set), set.Origin))
		})
	})
}

func watched(hook *api.Hook) string {
	if len(hook.Match.Tools) == 0 {
		return "every tool"
	}
	return someOf(hook.Match.Tools, 3)
}

func listHooks(v *view) error {
	hooks, err := v.Hooks(v.ctx)
	if err != nil {
		return err
	}
	return show(v, hooks, func(s *screen) {
		if len(hooks) == 0 {
			s.line("No hook is set; spotlight hooks set KEY --url URL sets one.")
			return
		}
		var rows [][]string
		for _, h := range hooks {
			d := h.Delivery
			rows = append(rows, []string{h.Key, string(h.On), watched(&h), h.Origin, strconv.Itoa(d.Delivered), strconv.Itoa(d.Pending), strconv.Itoa(d.Dropped)})
		}
		s.grid([]string{"HOOK", "ON", "TOOLS", "TO", "DELIVERED", "PENDING", "DROPPED"}, rows)
		for _, h := range hooks {
			if d := h.Delivery; d.Stopped {
				s.paragraph(0, red, fmt.Sprintf("%s is stopped until it is set again: %s.", h.Key, d.Problem))
			} else if d.Problem != "" {
				s.paragraph(0, yellow, fmt.Sprintf("%s has failed since %s, and is due again at %s: %s.", h.Key, clock(d.FailingSince), clock(d.RetryAt), d.Problem))
			}
		}
	})
}
